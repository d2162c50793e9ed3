//! `crucible demo`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Not written yet
#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> Result<ExitCode> {
    bail!("demo is not written yet")
}
