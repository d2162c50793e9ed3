//! Setting up an Ubuntu node. [`plan`] turns facts into steps and touches nothing; [`apply`] carries
//! the steps out on a [`Node`].
//!
//! Every step can be repeated, so a run that was interrupted is finished by running again.

mod apply;
mod driver;
mod journal;
mod live;
mod plan;
mod step;

pub use apply::{Ending, apply};
pub use journal::LOG;
pub use live::ThisMachine;
pub use plan::{Plan, Wishes, plan};

#[cfg(test)]
mod tests;
