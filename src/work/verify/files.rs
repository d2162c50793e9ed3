//! Finds a record's inputs, and checks the outputs that it left.

use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::formats::atomic;
use crate::formats::record::{self, FileDigest, Record, Role, Training};

/// The path of a file with the input's recorded bytes.
///
/// It is sought as the record says, in each of `folders`, beside the record, and where it first lay.
pub fn find_input(input: &FileDigest, record: &Path, folders: &[PathBuf]) -> Result<PathBuf> {
    let folders = (folders.iter().map(PathBuf::as_path)).chain([atomic::folder_of(record)]);
    let places = iter::once(input.path.clone())
        .chain(folders.map(|folder| folder.join(input.name())))
        .chain(input.original_path.clone());
    let mut first_fault = None;
    for place in places {
        let kept = (input.role == Role::Load).then(|| record::before(&place));
        for path in kept.into_iter().chain([place]).filter(|path| path.exists()) {
            match input.check(&path) {
                Ok(()) => return Ok(path),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
        }
    }
    let fault = first_fault.map_or_else(
        || format!("{} is missing", input.description()),
        |fault| format!("{fault:#}"),
    );
    Err(anyhow!(
        "{fault}; give --inputs a folder that holds it as it was"
    ))
}

/// What has become of a recorded output.
pub enum Condition {
    Intact,
    /// Records travel without their large outputs, so this is no fault.
    Absent,
    /// A later run wrote to the same path, and its own record vouches for the file.
    Superseded,
    Changed(anyhow::Error),
}

pub fn condition(output: &FileDigest, training: &Training) -> Condition {
    match output.check(&output.path) {
        Ok(()) => Condition::Intact,
        Err(_) if !output.path.exists() || output.is_stream() => Condition::Absent,
        Err(_) if is_superseded(output, training) => Condition::Superseded,
        Err(fault) => Condition::Changed(fault),
    }
}

fn is_superseded(output: &FileDigest, training: &Training) -> bool {
    let vouches = || {
        let newest = Record::read(&record::beside(&training.output(Role::Save)?.path)).ok()?;
        let later = newest
            .work
            .training()
            .filter(|run| run.timing != training.timing)?;
        later.output(output.role)?.check(&output.path).ok()
    };
    vouches().is_some()
}
