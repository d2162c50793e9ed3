//! `crucible probe`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::train::DeviceFlags;
use crate::console::Usage;
use crate::formats::atomic;
use crate::formats::record::{Record, Work};
use crate::work::{open, probe, provenance};

/// Check that this node computes correctly
///
/// Runs a vector add, a matrix product, 200 Adam steps and a few generations with each brain, and
/// holds each to a digest that ships with the program. Exits 1 if any is wrong.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Save the result, with the toolchain that made it
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Compare the result with a saved one, as `crucible compare` does
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    machine: DeviceFlags,
    /// Write the digests found, for shipping in place of the present ones
    #[arg(long, value_name = "FILE", hide = true, conflicts_with_all = ["record", "against"])]
    write_expected: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut saved = None;
    if let Some(path) = &arguments.against {
        let (record, name) = (Record::read(path)?, path.display().to_string());
        ensure!(
            record.work.training().is_none(),
            Usage(format!(
                "{name} is a record of training; check it with `crucible verify`"
            ))
        );
        saved = Some((record, name));
    }
    arguments.record.as_deref().map_or(Ok(()), atomic::check)?;
    let device = open::device(arguments.machine.device, arguments.machine.threads)?;

    let result = probe::run(&device, |line| say!("{line}"))?;
    if let Some(path) = &arguments.write_expected {
        probe::expected::write(path, &result.stages)?;
        say!(
            "wrote {}; build again to ship these digests",
            path.display()
        );
        return Ok(ExitCode::SUCCESS);
    }
    let passed = probe::check(&result);
    if passed.is_ok() {
        say!("probe passed");
    }
    let record = provenance::record(&device, Work::Probe(result));
    if let Some(path) = &arguments.record {
        record.write(path)?;
    }
    let code = saved.map_or(ExitCode::SUCCESS, |(saved, name)| {
        super::compare::show([&saved, &record], [&name, "this run"])
    });
    passed.map(|()| code)
}
