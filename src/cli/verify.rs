//! `crucible verify`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, anyhow, ensure};

use super::train::{DeviceFlags, Printer};
use crate::console::Usage;
use crate::device::Device;
use crate::formats::record::{Record, Training, Work};
use crate::work::verify::{self, Condition};
use crate::work::{compare, open, probe, provenance};

const NAMES: [&str; 2] = ["the record", "this run"];

/// Do a record's work again on this machine, and check every digest
///
/// The outputs that are still on disk are checked too. No file is written.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A record, as --record writes
    record: PathBuf,
    /// Run only the first N generations
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    gens: Option<u32>,
    /// A folder in which to look for inputs that have moved; may be repeated
    #[arg(long, value_name = "FOLDER")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    machine: DeviceFlags,
}

/// What a second run showed.
struct Check {
    /// What was found equal.
    agreed: String,
    faults: Vec<anyhow::Error>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let record = Record::read(&arguments.record)?;
    let name = arguments.record.display();
    let mut check = verify::check_arithmetic(&record, &arguments.record)
        .and_then(|()| match &record.work {
            Work::Train(training) => check_training(&record, training, &arguments),
            Work::Probe(_) | Work::BurnProbe(_) => check_probe(&record, &arguments),
        })
        .with_context(|| format!("cannot verify {name}"))?;
    check.faults.extend(record.check_result().err());
    if check.faults.is_empty() {
        say!("verified: {}", check.agreed);
        return Ok(ExitCode::SUCCESS);
    }
    for fault in check.faults {
        note!("crucible: {name} does not verify: {fault:#}");
    }
    Ok(ExitCode::FAILURE)
}

fn check_training(record: &Record, recorded: &Training, arguments: &Arguments) -> Result<Check> {
    let job = verify::job(
        recorded,
        arguments.gens,
        &arguments.record,
        &arguments.inputs,
    )?;
    let mut faults = Vec::new();
    for output in &recorded.outputs {
        let name = output.description();
        match verify::condition(output, recorded) {
            Condition::Intact => say!("{name} is intact"),
            Condition::Absent => say!("{name} is not here"),
            Condition::Superseded => say!("{name} has been replaced by a later run's"),
            Condition::Changed(fault) => faults.push(fault),
        }
    }
    let device = open::device(arguments.machine.device, arguments.machine.threads)?;
    let progress = Printer::start(job.gens)?;
    let repeated = verify::repeat(job, recorded, &device, || progress.advance());
    progress.finish(&AtomicBool::new(false));
    let repeated = shown_beside(record, &device, Work::Train(repeated?));
    let agreed = match compare::shared_parts([&record.work, &repeated.work]) {
        Ok(parts) => {
            ensure!(
                !parts.is_empty(),
                "it holds no generation or output to check"
            );
            compare::summary(&parts)
        }
        Err(part) => {
            faults.push(anyhow!(
                "{part} is the first that differs when it is run again; \
                 if `crucible probe` passes here, the record is wrong"
            ));
            String::new()
        }
    };
    Ok(Check { agreed, faults })
}

fn check_probe(record: &Record, arguments: &Arguments) -> Result<Check> {
    ensure!(
        arguments.gens.is_none(),
        Usage("a probe has no generations; leave --gens out".to_owned())
    );
    let device = open::device(arguments.machine.device, arguments.machine.threads)?;
    let probe = probe::run(&device, |line| say!("{line}"))?;
    probe::check(&probe)?;
    let repeated = shown_beside(record, &device, Work::Probe(probe));
    let verdict = compare::judge([record, &repeated], NAMES);
    let faults = (!verdict.agrees()).then(|| anyhow!("{verdict}"));
    Ok(Check {
        agreed: verdict.to_string(),
        faults: faults.into_iter().collect(),
    })
}

/// The second run's record, after printing where its origin differs from the first's.
fn shown_beside(record: &Record, device: &Device, work: Work) -> Record {
    let repeated = provenance::record(device, work);
    for line in compare::origins_side_by_side([record, &repeated], NAMES) {
        say!("{line}");
    }
    repeated
}
