//! Runs the real program and checks what it prints and writes.

mod common;
mod doctor;
mod fleet;
mod node;
mod record;
mod report;
mod train;
