//! Evolution on a device: the only part of the program that knows the kernels of `kernels/evolve`.
//! It launches them and reads a few numbers back; it holds none of the game's rules.

mod arena;
mod contests;
mod footprint;
mod island;
mod kernels;
mod nets;
mod ranking;
mod replay;
mod results;
#[cfg(test)]
mod tests;

pub use footprint::Footprint;
pub use island::Island;
pub use replay::{Replay, TankView, replay};
pub use results::{Exam, Generation, Outcomes, Play};

/// Raised whenever a change to `kernels/` changes any result's bits.
pub const ARITHMETIC_VERSION: u32 = 1;
pub const RUNGS_MAX: usize = 1024;
/// With `RUNGS_MAX`, this keeps the tasks of an exam countable in 32 bits.
pub const EXAM_DUELS_MAX: u32 = 1 << 20;
