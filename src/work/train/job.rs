//! What a training run is asked to do, and the checks of it that open no file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::console::Usage;
use crate::engine::{EXAM_DUELS_MAX, RUNGS_MAX};
use crate::formats::settings::{Settings, within};
use crate::formats::state::GENERATION_MAX;

/// Bounds the memory that `--import` and `--migrate` take.
const CHAMPIONS_MAX: usize = 4096;

#[derive(Clone, Debug)]
pub struct Job {
    pub settings: Settings,
    pub inherited: Inherited,
    /// Generations to add.
    pub gens: u32,
    pub exam_eps: u32,
    /// Only play and time the generations' duels.
    pub bench: bool,
    pub inputs: Inputs,
    pub outputs: Outputs,
    /// The time between saves while the run lasts.
    pub autosave: Option<Duration>,
    /// Whether a saved state gets a record beside it, and the state that it replaces is kept.
    pub recorded: bool,
}

/// The settings that a loaded state overrides, because no flag gave them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inherited {
    pub pop: bool,
    pub cap: bool,
    pub hidden: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub load: Option<PathBuf>,
    pub import: Vec<PathBuf>,
    pub migrate: Vec<PathBuf>,
    pub ladder: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default)]
pub struct Outputs {
    pub save: Option<PathBuf>,
    pub out: Option<PathBuf>,
    pub export: Option<PathBuf>,
    pub exam: Option<PathBuf>,
    pub record: Option<PathBuf>,
}

impl Job {
    pub const EXAM_EPS_DEFAULT: u32 = 2048;

    /// A job that reads and writes nothing.
    pub fn new(settings: Settings, gens: u32) -> Self {
        Self {
            settings,
            inherited: Inherited::default(),
            gens,
            exam_eps: Self::EXAM_EPS_DEFAULT,
            bench: false,
            inputs: Inputs::default(),
            outputs: Outputs::default(),
            autosave: None,
            recorded: false,
        }
    }

    /// Names the first flag that is out of range.
    pub fn check(&self) -> Result<(), Usage> {
        let mut settings = self.settings.clone();
        if self.inherited.pop && self.inputs.load.is_some() {
            // `--elite` is held to the state's population once that is known.
            settings.pop = Settings::POP_MAX;
        }
        settings.check().map_err(Usage)?;
        within("gens", self.gens, 0..=GENERATION_MAX).map_err(Usage)?;
        within("exam-eps", self.exam_eps, 0..=EXAM_DUELS_MAX).map_err(Usage)?;
        for (flag, paths, most) in [
            ("import", &self.inputs.import, CHAMPIONS_MAX),
            ("migrate", &self.inputs.migrate, CHAMPIONS_MAX),
            ("ladder", &self.inputs.ladder, RUNGS_MAX),
        ] {
            if paths.len() > most {
                return Err(Usage(format!(
                    "--{flag} takes at most {most} files, not {}",
                    paths.len()
                )));
            }
        }
        Ok(())
    }
}

impl Outputs {
    /// Each output that was asked for, with its flag.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let all = [
            ("--save", &self.save),
            ("--out", &self.out),
            ("--export", &self.export),
            ("--exam", &self.exam),
            ("--record", &self.record),
        ];
        all.into_iter()
            .filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }
}
