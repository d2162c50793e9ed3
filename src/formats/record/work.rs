//! The work that a record describes, and the digests of its result.

use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::files::{FileDigest, Role, Skipped};
use crate::formats::settings::Settings;
use crate::formats::{digest, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Work {
    Train(Training),
    Probe(Probe),
    BurnProbe(BurnProbe),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// In UTC, as RFC 3339.
    pub started: Option<String>,
    pub seconds: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// The version of the game's arithmetic.
    pub arithmetic: u32,
    pub settings: Settings,
    /// Generations asked for.
    pub gens: u32,
    pub exam_eps: u32,
    /// Under `--bench` nothing is bred, and a generation's digest is its count of tank-steps.
    pub bench: bool,
    pub first_generation: u32,
    /// Generations completed: fewer than `gens` if the run was stopped or is still going.
    pub completed: u32,
    pub timing: Timing,
    pub play_seconds: f64,
    pub tank_steps: u64,
    /// The files that were used, each role's in the order given.
    pub inputs: Vec<FileDigest>,
    pub skipped: Vec<Skipped>,
    pub outputs: Vec<FileDigest>,
    /// One for each completed generation, up to `DIGESTS_MAX`.
    pub generations: Vec<GenerationDigest>,
}

/// The loss before each Adam step. JSON has no NaN or infinity, so those read back as `None`.
pub type Losses = Vec<Option<f32>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// The version of the game's arithmetic.
    pub arithmetic: u32,
    pub timing: Timing,
    pub stages: Vec<Stage>,
    /// The product's largest difference from the same product in f64.
    pub product_error: Option<f64>,
    pub losses: Losses,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub name: String,
    /// Whether it met its own check and gave the expected digest.
    pub passed: bool,
    pub sha256: String,
    pub seconds: f64,
}

/// The probe's product and Adam steps as Burn computes them, which is not bit for bit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BurnProbe {
    pub timing: Timing,
    pub product_error: Option<f64>,
    pub losses: Losses,
}

/// Stored as 16 hexadecimal digits, because many JSON readers round a 64-bit number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct GenerationDigest(pub u64);

impl From<GenerationDigest> for String {
    fn from(digest: GenerationDigest) -> Self {
        format!("{:016x}", digest.0)
    }
}

impl TryFrom<String> for GenerationDigest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16)
            .ok()
            .filter(|_| text.len() == 16)
            .map(Self)
            .ok_or("a generation's digest is not 16 hexadecimal digits")
    }
}

/// A piece of a result that has a digest of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Stage(String),
    Generation(u32),
    Output(Role),
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stage(name) => write!(formatter, "stage {}", text::one_line(name)),
            Self::Generation(number) => write!(formatter, "generation {number}"),
            Self::Output(role) => write!(formatter, "the {role}"),
        }
    }
}

impl Timing {
    /// Work that ends now and took `elapsed`.
    pub fn ending_now(elapsed: std::time::Duration) -> Self {
        let started = jiff::Timestamp::now().checked_sub(elapsed).ok();
        Self {
            started: started.map(|started| format!("{started:.0}")),
            seconds: Some(elapsed.as_secs_f64()),
        }
    }
}

impl Training {
    /// Keeps a record within its size limit. Later generations are checked through the outputs.
    pub const DIGESTS_MAX: usize = 1_000_000;

    /// Counts one more completed generation.
    pub fn add_generation(&mut self, digest: u64, tank_steps: u64, play_seconds: f64) {
        if self.generations.len() < Self::DIGESTS_MAX {
            self.generations.push(GenerationDigest(digest));
        }
        self.completed += 1;
        self.tank_steps += tank_steps;
        self.play_seconds += play_seconds;
    }

    /// Records an output, in place of an earlier one of its role.
    pub fn set_output(&mut self, file: FileDigest) {
        self.outputs.retain(|output| output.role != file.role);
        self.outputs.push(file);
        self.outputs.sort_by_key(|output| output.role);
    }

    pub fn output(&self, role: Role) -> Option<&FileDigest> {
        self.outputs.iter().find(|output| output.role == role)
    }

    fn check(&self) -> Result<()> {
        ensure!(
            self.generations.len() == Self::DIGESTS_MAX.min(self.completed as usize),
            "it is damaged: it has {} digests for {} generations",
            self.generations.len(),
            self.completed
        );
        ensure!(
            self.first_generation.checked_add(self.completed).is_some(),
            "it is damaged: its generations count past {}",
            u32::MAX
        );
        ensure!(
            self.inputs.iter().all(|file| file.role.is_input())
                && self.outputs.iter().all(|file| !file.role.is_input())
                && self.outputs.is_sorted_by(|a, b| a.role < b.role),
            "it is damaged: a file has the wrong role"
        );
        Ok(())
    }
}

impl Work {
    /// The version of the game's arithmetic, if the work plays the game.
    pub fn arithmetic(&self) -> Option<u32> {
        match self {
            Self::Train(training) => Some(training.arithmetic),
            Self::Probe(probe) => Some(probe.arithmetic),
            Self::BurnProbe(_) => None,
        }
    }

    pub fn timing(&self) -> &Timing {
        match self {
            Self::Train(training) => &training.timing,
            Self::Probe(probe) => &probe.timing,
            Self::BurnProbe(burn) => &burn.timing,
        }
    }

    pub fn training(&self) -> Option<&Training> {
        match self {
            Self::Train(training) => Some(training),
            Self::Probe(_) | Self::BurnProbe(_) => None,
        }
    }

    /// Each part of the result with its digest, in the order of the work.
    pub fn parts(&self) -> Vec<(Part, String)> {
        match self {
            Self::Train(training) => {
                let generations = (training.generations.iter())
                    .zip(training.first_generation..=u32::MAX)
                    .map(|(&digest, number)| (Part::Generation(number), digest.into()));
                let outputs = (training.outputs.iter())
                    .filter(|file| file.role != Role::Out)
                    .map(|file| (Part::Output(file.role), file.sha256.clone()));
                generations.chain(outputs).collect()
            }
            Self::Probe(probe) => (probe.stages.iter())
                .map(|stage| (Part::Stage(stage.name.clone()), stage.sha256.clone()))
                .collect(),
            Self::BurnProbe(_) => Vec::new(),
        }
    }

    /// One digest for the whole result, equal on every device: the SHA-256 of the parts' digests,
    /// each on a line.
    pub fn digest(&self) -> String {
        let lines: String = (self.parts().into_iter())
            .map(|(_, digest)| digest + "\n")
            .collect();
        digest::of_bytes(lines.as_bytes())
    }

    pub(super) fn files_mut(&mut self) -> Vec<&mut FileDigest> {
        match self {
            Self::Train(Training {
                inputs, outputs, ..
            }) => inputs.iter_mut().chain(outputs).collect(),
            Self::Probe(_) | Self::BurnProbe(_) => Vec::new(),
        }
    }

    /// Refuses work that contradicts itself.
    pub(super) fn check(&self) -> Result<()> {
        self.training().map_or(Ok(()), Training::check)
    }
}
