//! A training run, in three steps, of which only the last says anything:
//!
//! 1. [`Checked::new`] checks the flags and the outputs, takes the state's lock and reads the inputs;
//! 2. [`Run::start`] checks that the island fits, builds it on a device and opens `gens.tsv`;
//! 3. [`Run::finish`] evolves, exports, examines and saves, and tells of each as an [`Event`].
//!
//! The fleet's planner takes any line that starts with `#` for success, so whatever can be refused
//! is refused in the first two.

mod checked;
mod event;
mod job;
mod room;
mod rows;
mod run;
mod saver;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use crate::device::Device;
use crate::formats::record::Training;
pub use checked::Checked;
pub use event::{Event, Opening};
pub use job::{Inherited, Inputs, Job, Outputs};
pub use run::Run;
pub use saver::lock_of;

/// Does `job` without printing. `watch` sees the work so far after each generation, and may stop it.
pub fn run_quietly(
    job: Job,
    device: &Device,
    watch: &mut dyn FnMut(&Training) -> ControlFlow<()>,
) -> Result<Training> {
    let stop = AtomicBool::new(false);
    let (run, _) = Run::start(Checked::new(job)?, device)?;
    run.finish(&stop, &mut |event| {
        if let Event::Evolved(_, training) | Event::Rehearsed(_, training) = event
            && watch(training).is_break()
        {
            stop.store(true, Ordering::Relaxed);
        }
    })
}
