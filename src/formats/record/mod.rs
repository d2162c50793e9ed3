//! Records: what made a result, on which machine, and the digests by which to check it.
//!
//! A record is versioned JSON. `None`, stored as `null`, means that a fact is not known; nothing is
//! guessed. Keys that this version does not know are ignored, so a later one may add some.

mod facts;
mod files;
mod origin;
#[cfg(test)]
mod tests;
mod work;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

pub use facts::{DIGEST_DIGITS_SHOWN, Fact, UNKNOWN};
pub use files::{FileDigest, Role, Skipped};
pub use origin::{Build, Builder, DeviceKind, FlakeInput, Machine, Source, Toolchain};
pub use work::{Losses, Part, Probe, Stage, Timing, Training, Work};

use super::{atomic, state, text};

const FORMAT: &str = "crucible-record";
const VERSION: u32 = 1;
const BYTES_MAX: u64 = 32 << 20;
/// Each flake input and library becomes a row of a table and a commit's trailer.
const COMPONENTS_MAX: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    format: String,
    version: u32,
    /// `Work::digest` as it was when the record was made. Burn's records have none.
    pub result: Option<String>,
    pub source: Source,
    pub toolchain: Toolchain,
    pub machine: Machine,
    pub work: Work,
}

/// The two keys that every version has, read first so that a newer record is refused by name.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<serde_json::Number>,
}

impl Record {
    pub fn new(build: Build, machine: Machine, work: Work) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            result: Some(work.digest()),
            source: build.source,
            toolchain: build.toolchain,
            machine,
            work,
        }
    }

    /// Reads a record. The paths in it come back usable from the current folder.
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(
            state::Reader::open(path).is_err(),
            "{} is a state, not a record; a run that saves it writes {} beside it",
            path.display(),
            beside(path).display()
        );
        let mut record = Self::parse(&text::read(path, BYTES_MAX)?)
            .with_context(|| format!("cannot read the record {}", path.display()))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for file in record.work.files_mut() {
            file.path = folder.join(&file.path);
        }
        Ok(record)
    }

    fn parse(json: &str) -> Result<Self> {
        let damaged = |error: serde_json::Error| {
            let cause = text::one_line(&error.to_string());
            anyhow!("it is damaged or not a record ({cause}); use a file that --record wrote")
        };
        let header: Header = serde_json::from_str(json).map_err(damaged)?;
        ensure!(
            header.format.as_deref() == Some(FORMAT),
            "it is not a crucible record; use a file that --record wrote"
        );
        let version = header.version.context("it has no format version")?;
        ensure!(
            version == VERSION.into(),
            "its format is version {version} and this crucible reads version {VERSION}; \
             use a newer crucible"
        );
        let record: Self = serde_json::from_str(json).map_err(damaged)?;
        ensure!(
            record.toolchain.flake_inputs.len() + record.toolchain.libraries.len()
                <= COMPONENTS_MAX,
            "it is damaged: it lists more than {COMPONENTS_MAX} flake inputs and libraries"
        );
        record.work.check()?;
        Ok(record)
    }

    /// Writes the record with its paths relative to its own folder, so that the two can move
    /// together.
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut stored = self.clone();
        for file in stored.work.files_mut() {
            file.anchor(atomic::folder_of(path));
        }
        atomic::write_with(path, |file| {
            serde_json::to_writer_pretty(&mut *file, &stored)?;
            writeln!(file)
        })
    }

    /// Fails if a digest was changed after the record was made.
    pub fn check_result(&self) -> Result<()> {
        let intact = match &self.result {
            Some(result) => *result == self.work.digest(),
            None => matches!(self.work, Work::BurnProbe(_)),
        };
        ensure!(
            intact,
            "its result digest does not match its other digests, so it was edited or damaged"
        );
        Ok(())
    }
}

/// Where the record of a saved state goes.
pub fn beside(state: &Path) -> PathBuf {
    with_suffix(state, ".record.json")
}

/// Where a run that saves over the state it loaded keeps that state, so that it can be verified.
pub fn before(state: &Path) -> PathBuf {
    with_suffix(state, ".before")
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
