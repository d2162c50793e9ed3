//! Finds a record's inputs, and checks the outputs that it left.

use std::iter;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::formats::atomic;
use crate::formats::record::{self, FileDigest, Record, Role, Training};

/// The path of a file with the input's recorded bytes.
///
/// It is sought as the record says, in each of `folders`, beside the record, and where it first lay.
pub fn find_input(
    input: &FileDigest,
    training: &Training,
    record: &Path,
    folders: &[PathBuf],
) -> Result<PathBuf> {
    let folders = (folders.iter().map(PathBuf::as_path)).chain([atomic::folder_of(record)]);
    let found = iter::once(input.path.clone())
        .chain(folders.map(|folder| folder.join(input.name())))
        .chain(input.original_path.clone())
        .flat_map(|place| {
            let kept = (input.role == Role::Load).then(|| record::before(&place));
            kept.into_iter().chain([place])
        })
        .find(|path| input.check(path).is_ok());
    found.ok_or_else(|| {
        let fault = why_not_found(input, training);
        anyhow!("{fault}; give --inputs a folder that holds it as it was")
    })
}

fn why_not_found(input: &FileDigest, training: &Training) -> String {
    let saved_over = (training.output(Role::Save)).is_some_and(|saved| saved.path == input.path);
    let state = |path: &Path| {
        if path.exists() {
            "has changed"
        } else {
            "is missing"
        }
    };
    if saved_over {
        let kept = state(&record::before(&input.path));
        format!(
            "{} was saved over, and its .before copy {kept}",
            input.description()
        )
    } else {
        format!("{} {}", input.description(), state(&input.path))
    }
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
