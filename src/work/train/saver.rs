//! Saving the state and its records, under a lock that keeps other runs from the same state.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::job::Job;
use super::room;
use crate::device::Device;
use crate::formats::atomic::{self, Destination, Lock};
use crate::formats::record::{self, FileDigest, Role, Training, Work};
use crate::formats::settings::Settings;
use crate::formats::state::{self, Snapshot, Trailer};
use crate::work::provenance;

/// The file that a run holds while it may save to `state`.
pub fn lock_of(state: &Path) -> PathBuf {
    atomic::companion(state, "lock")
}

#[derive(Default)]
pub struct Saver {
    /// The file behind `--save` and its lock. Something like `/dev/null` has neither.
    locked: Option<(PathBuf, Lock)>,
    records: Vec<PathBuf>,
    /// The loaded state, until the first save replaces it.
    to_keep: Option<PathBuf>,
}

impl Saver {
    pub fn reserve(job: &Job) -> Result<Self> {
        let mut saver = Self::default();
        saver.records.extend(job.outputs.record.clone());
        let Some(path) = &job.outputs.save else {
            return Ok(saver);
        };
        let Destination::File(file) = Destination::of(path)? else {
            return Ok(saver);
        };
        let lock = Lock::try_take(&lock_of(&file))?
            .context("another run is saving to it; wait for that run or choose another --save")
            .with_context(|| atomic::failure(path))?;
        if job.recorded {
            atomic::check(&record::beside(path))?;
            saver.records.push(record::beside(path));
            let loaded = job
                .inputs
                .load
                .as_deref()
                .and_then(|load| fs::canonicalize(load).ok());
            saver.to_keep = (loaded.as_ref() == Some(&file)).then(|| path.clone());
        }
        saver.locked = Some((file, lock));
        Ok(saver)
    }

    /// Only a file can be saved again and again; a stream would get one state after another.
    pub fn can_autosave(&self) -> bool {
        self.locked.is_some()
    }

    /// A new state is written beside the old one, so the disk needs room for all of it.
    pub fn check_disk(&self, settings: &Settings) -> Result<()> {
        let Some((file, _)) = &self.locked else {
            return Ok(());
        };
        let outdated = self
            .to_keep
            .as_deref()
            .and_then(|state| fs::metadata(record::before(state)).ok());
        let freed = outdated.map_or(0, |outdated| outdated.len());
        let bytes = state::file_bytes(settings).saturating_sub(freed);
        room::check_disk(file, bytes).with_context(|| atomic::failure(file))
    }

    /// Keeps the loaded state for `verify`, if the next save would replace it.
    pub fn keep_loaded(&mut self) -> Result<()> {
        self.to_keep
            .take()
            .map_or(Ok(()), |state| provenance::keep_loaded_state(&state))
    }

    pub fn save(&self, path: &Path, snapshot: &Snapshot, training: &mut Training) -> Result<()> {
        let trailer = Trailer {
            arithmetic: training.arithmetic,
            settings: training.settings.clone(),
        };
        let digest = state::write(path, snapshot, &trailer)?;
        let bytes = state::file_bytes(&trailer.settings);
        training.set_output(FileDigest::new(Role::Save, path, bytes, digest));
        Ok(())
    }

    pub fn has_records(&self) -> bool {
        !self.records.is_empty()
    }

    pub fn write_records(&self, device: &Device, training: &Training) -> Result<()> {
        let record = provenance::record(device, Work::Train(training.clone()));
        self.records.iter().try_for_each(|path| record.write(path))
    }
}
