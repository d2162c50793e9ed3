//! `crucible chart`.

use std::process::ExitCode;

use anyhow::{Result, bail};

/// Not written yet
#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> Result<ExitCode> {
    bail!("chart is not written yet")
}
