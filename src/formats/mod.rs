//! Everything that crucible reads from or writes to a file. Nothing here knows of a device.

pub mod atomic;
mod binary;
pub mod champion;
pub mod digest;
pub mod exam;
pub mod fleet;
pub mod gens;
pub mod net;
pub mod record;
pub mod settings;
pub mod state;
#[cfg(test)]
pub mod testing;
pub mod text;
