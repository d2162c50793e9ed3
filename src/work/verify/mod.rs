//! Does a record's work again and checks it, writing no file.

mod advice;
mod files;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

pub use advice::check_arithmetic;
pub use files::{Condition, condition};

use super::train::{self, Job};
use crate::device::Device;
use crate::formats::record::{Role, Training};

/// Outputs are digested on their way here, so they take no room and can overwrite nothing.
const NOWHERE: &str = "/dev/null";

/// The job that repeats `recorded`, or only its first `gens` generations. Inputs that have moved
/// are sought around `record` and in `folders`.
pub fn job(
    recorded: &Training,
    gens: Option<u32>,
    record: &Path,
    folders: &[PathBuf],
) -> Result<Job> {
    let gens = gens.map_or(recorded.completed, |gens| gens.min(recorded.completed));
    let mut job = Job::new(recorded.settings.clone(), gens);
    job.exam_eps = recorded.exam_eps;
    job.bench = recorded.bench;
    for input in &recorded.inputs {
        let path = files::find_input(input, recorded, record, folders)?;
        match input.role {
            Role::Load => job.inputs.load = Some(path),
            Role::Import => job.inputs.import.push(path),
            Role::Migrate => job.inputs.migrate.push(path),
            Role::Ladder => job.inputs.ladder.push(path),
            Role::Export | Role::Exam | Role::Save | Role::Out => {}
        }
    }
    if gens == recorded.completed {
        let if_recorded = |role| recorded.output(role).map(|_| PathBuf::from(NOWHERE));
        job.outputs.export = if_recorded(Role::Export);
        job.outputs.exam = if_recorded(Role::Exam);
        job.outputs.save = if_recorded(Role::Save);
    }
    // These are the record's settings, not the user's flags, so this is no usage error.
    job.check()
        .map_err(|fault| anyhow!("it is damaged: {fault}"))?;
    Ok(job)
}

/// Runs `job` until it ends or a generation differs from `recorded`, calling `progress` after each.
pub fn repeat(
    job: Job,
    recorded: &Training,
    device: &Device,
    progress: impl Fn(),
) -> Result<Training> {
    let repeated = train::run_quietly(job, device, &mut |so_far| {
        progress();
        let newest = so_far.generations.len().saturating_sub(1);
        if so_far.generations.get(newest) == recorded.generations.get(newest) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    ensure!(
        repeated.first_generation == recorded.first_generation,
        "it is damaged: the first generation is {}, not {}",
        repeated.first_generation,
        recorded.first_generation
    );
    Ok(repeated)
}
