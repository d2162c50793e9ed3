//! Everything that can be checked and read before there is a device.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::event::{Resumed, Unusable};
use super::job::Job;
use super::room::{self, HostMemory};
use super::saver::Saver;
use crate::console::Usage;
use crate::engine::ARITHMETIC_VERSION;
use crate::formats::atomic::{self, Destination};
use crate::formats::champion;
use crate::formats::record::{self, FileDigest, Role, Skipped, Training};
use crate::formats::state::{self, GENERATION_MAX, Header, Snapshot};

/// A job whose outputs can be written, with its inputs in memory and its state's lock held.
pub struct Checked {
    pub(super) job: Job,
    pub(super) saver: Saver,
    pub(super) host: HostMemory,
    pub(super) loaded: Option<(Resumed, Snapshot)>,
    pub(super) imports: Vec<Vec<f32>>,
    pub(super) migrants: Vec<Vec<f32>>,
    pub(super) rungs: Vec<Vec<f32>>,
    pub(super) unusable: Vec<Unusable>,
    pub(super) training: Training,
}

impl Checked {
    pub fn new(mut job: Job) -> Result<Self> {
        job.check()?;
        check_outputs(&job)?;
        // The lock comes before the load, or another run could save in between.
        let saver = Saver::reserve(&job)?;
        let host = HostMemory::measure();
        let mut training = Training {
            arithmetic: ARITHMETIC_VERSION,
            gens: job.gens,
            exam_eps: job.exam_eps,
            bench: job.bench,
            ..Training::default()
        };
        let loaded = match job.inputs.load.clone() {
            Some(path) => Some(load(path, &mut job, host, &mut training)?),
            None => None,
        };
        training.settings = job.settings.clone();
        let mut unusable = Vec::new();
        let mut read = |role, paths| read_champions(role, paths, &mut training, &mut unusable);
        Ok(Self {
            imports: read(Role::Import, &job.inputs.import),
            migrants: read(Role::Migrate, &job.inputs.migrate),
            rungs: read(Role::Ladder, &job.inputs.ladder),
            job,
            saver,
            host,
            loaded,
            unusable,
            training,
        })
    }
}

/// Each output must be writable, and must not be a file that the run needs for something else.
fn check_outputs(job: &Job) -> Result<()> {
    let beside = job.outputs.save.as_deref().filter(|_| job.recorded);
    let beside = beside.map(|state| [record::beside(state), record::before(state)]);
    let mut claims: Vec<(&str, &Path)> = job.outputs.named().collect();
    claims.extend(
        beside
            .iter()
            .flatten()
            .map(|path| ("what goes beside --save", path.as_path())),
    );
    claims.extend(job.inputs.load.as_deref().map(|path| ("--load", path)));
    for (flag, paths) in [
        ("--import", &job.inputs.import),
        ("--migrate", &job.inputs.migrate),
        ("--ladder", &job.inputs.ladder),
    ] {
        claims.extend(paths.iter().map(|path| (flag, path.as_path())));
    }
    let files: Vec<_> = claims
        .iter()
        .map(|(_, path)| Destination::of(path).ok())
        .collect();
    for (index, (flag, path)) in job.outputs.named().enumerate() {
        let is_file = matches!(files[index], Some(Destination::File(_)));
        for (&(other, _), other_file) in claims.iter().zip(&files).skip(index + 1) {
            // An input is read before anything is written, so a newer one of its kind may replace it.
            let may_share = matches!(
                (flag, other),
                ("--save", "--load")
                    | ("--export", "--import" | "--migrate" | "--ladder")
                    | ("--record", "what goes beside --save")
            );
            ensure!(
                !is_file || may_share || *other_file != files[index],
                Usage(format!(
                    "{flag} and {other} both name {}; give each a file of its own",
                    path.display()
                ))
            );
        }
    }
    job.outputs
        .named()
        .try_for_each(|(_, path)| atomic::check(path))
}

/// Reads the state, and settles the settings that depend on it.
fn load(
    path: PathBuf,
    job: &mut Job,
    host: HostMemory,
    training: &mut Training,
) -> Result<(Resumed, Snapshot)> {
    let reader = state::Reader::open(&path)?;
    let (header, trailer, bytes) = (
        reader.header.clone(),
        reader.trailer.clone(),
        reader.bytes(),
    );
    inherit(job, &header)
        .and_then(|()| room::check_load(host, &header, &job.settings))
        .with_context(|| state::failure(&path))?;
    job.settings.check().map_err(Usage)?;
    let (snapshot, digest) = reader.snapshot(&job.settings)?;
    training.first_generation = snapshot.generation;
    training
        .inputs
        .push(FileDigest::new(Role::Load, &path, bytes, digest));
    Ok((
        Resumed {
            path,
            header,
            trailer,
        },
        snapshot,
    ))
}

fn inherit(job: &mut Job, header: &Header) -> Result<()> {
    let settings = &mut job.settings;
    for (flag, setting, is_inherited, stored) in [
        ("--pop", &mut settings.pop, job.inherited.pop, header.pop),
        ("--cap", &mut settings.cap, job.inherited.cap, header.cap),
    ] {
        ensure!(
            is_inherited || *setting == stored,
            "it was saved with {flag} {stored}, not {setting}; leave {flag} out"
        );
        *setting = stored;
    }
    if job.inherited.hidden {
        settings.hidden = header.shape.playable_width();
    }
    ensure!(
        job.gens <= GENERATION_MAX - header.generation,
        "it is at generation {} and no state counts past {GENERATION_MAX}; use a smaller --gens",
        header.generation
    );
    Ok(())
}

/// The usable nets among `paths`, widened to the run's shape.
fn read_champions(
    role: Role,
    paths: &[PathBuf],
    training: &mut Training,
    unusable: &mut Vec<Unusable>,
) -> Vec<Vec<f32>> {
    let shape = training.settings.shape();
    let mut nets = Vec::new();
    for path in paths {
        match champion::read_bare(path).and_then(|net| Ok((net.widened(shape)?, net))) {
            Ok((wide, stored)) => {
                let bytes = champion::bytes(&stored.weights);
                training
                    .inputs
                    .push(FileDigest::of_bytes(role, path, bytes));
                nets.push(wide.weights);
            }
            Err(cause) => {
                training.skipped.push(Skipped {
                    role,
                    path: path.display().to_string(),
                });
                unusable.push(Unusable {
                    role,
                    path: path.clone(),
                    cause,
                });
            }
        }
    }
    nets
}
