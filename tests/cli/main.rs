//! Runs the real program and checks what it prints and writes.
// clippy excuses these only inside `#[test]` functions, not in their helpers.
#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod bench;
mod common;
mod doctor;
mod fleet;
mod node;
mod record;
mod report;
mod train;
