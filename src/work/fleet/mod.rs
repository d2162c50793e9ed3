//! Islands across machines.
//!
//! The `controller` goes round by round. It fixes each island's `assignment` from the finished
//! rounds, has one of the `engines` run them on the `hosts` that passed the probe, checks what
//! comes back, and lets the `protocol` promote a champion. Where and how often a segment ran never
//! enters an assignment, which is why it cannot change a result.

mod assignment;
mod controller;
mod dispatch;
mod engines;
mod folder;
mod history;
mod hosts;
mod node;
pub mod protocol;
pub mod status;

use std::time::Duration;

pub use self::controller::run;
pub use self::engines::EngineChoice;
pub use self::node::{Node, devices};
use crate::formats::fleet::Folder;
use crate::formats::fleet::plan::Plan;
use crate::formats::fleet::segment::TIME_FORMAT;

/// The name by which GNU parallel, and so `--hosts`, knows this machine.
pub const LOCAL_HOST: &str = ":";

/// What `crucible fleet` was asked to do.
#[derive(Clone, Debug)]
pub struct Request {
    pub folder: Folder,
    pub plan: Plan,
    /// The round after which to stop, counted from the fleet's start.
    pub rounds: u32,
    pub engine: EngineChoice,
    /// Empty for the engine's default.
    pub hosts: Vec<String>,
    pub node: Node,
    /// A try that takes longer has hung.
    pub timeout: Duration,
}

/// The local time, as `lineage.tsv` has it.
fn now() -> String {
    jiff::ZonedDateTime::now().strftime(TIME_FORMAT).to_string()
}
