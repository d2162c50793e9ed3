//! What the commands do. The command line calls these; they call formats, the engine and devices.

pub mod bench;
pub mod commit;
pub mod compare;
pub mod demo;
pub mod doctor;
pub mod fleet;
pub mod node;
pub mod open;
pub mod probe;
pub mod provenance;
pub mod report;
pub mod train;
pub mod verify;
