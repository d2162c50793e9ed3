//! Commits a record and its small outputs to the git repository around the current folder.

mod git;
mod message;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use self::git::Repository;
use crate::formats::record::{Record, Source};

/// Champions, exams and gens files are far smaller, and a state of any use is far larger.
pub const OUTPUT_BYTES_MAX: u64 = 1 << 20;

pub struct Request<'a> {
    pub record: &'a Path,
    pub subject: Option<&'a str>,
    pub allow_dirty: bool,
}

pub struct Outcome {
    /// The new commit, or `None` if the repository already held these very files.
    pub commit: Option<String>,
    /// From the repository's top.
    pub files: Vec<PathBuf>,
    /// A sentence for each output that stays out.
    pub left_out: Vec<String>,
}

pub fn run(request: &Request<'_>) -> Result<Outcome> {
    let record = Record::read(request.record)?;
    commit(&record, request).with_context(|| format!("cannot commit {}", request.record.display()))
}

fn commit(record: &Record, request: &Request<'_>) -> Result<Outcome> {
    record.check_result()?;
    if !request.allow_dirty {
        check_source(&record.source)?;
    }
    let repository = Repository::current()?;
    let mut files = vec![repository.inside(request.record)?.with_context(|| {
        let top = repository.top().display();
        format!("it is outside the repository {top}; copy its folder there first")
    })?];
    let mut left_out = Vec::new();
    for output in record.work.training().iter().flat_map(|run| &run.outputs) {
        let name = output.description();
        // A gens file may have grown since it was recorded.
        let bytes_now = fs::metadata(&output.path).map_or(0, |metadata| metadata.len());
        if output.bytes.max(bytes_now) > OUTPUT_BYTES_MAX {
            left_out.push(format!("{name} is over {} MiB", OUTPUT_BYTES_MAX >> 20));
        } else if output.is_stream() {
            left_out.push(format!("{name} is not a file"));
        } else if let Some(file) = repository.inside(&output.path)? {
            output.check(&output.path)?;
            files.push(file);
        } else {
            left_out.push(format!("{name} is outside the repository"));
        }
    }
    let commit = repository.commit_only(&files, &message::of(record, request.subject))?;
    Ok(Outcome {
        commit,
        files,
        left_out,
    })
}

fn check_source(source: &Source) -> Result<()> {
    let fault = match (&source.commit, source.dirty) {
        (Some(_), Some(false)) => return Ok(()),
        (Some(_), Some(true)) => "was built from a dirty tree",
        (Some(_), None) => "was built from a tree that may have been dirty",
        (None, _) => "was built from an unknown commit",
    };
    bail!(
        "the program that made it {fault}, so no commit reproduces it; \
         run it again with a build of a clean checkout, or pass --allow-dirty"
    )
}
