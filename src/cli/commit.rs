//! `crucible commit`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::work::commit::{self, Request};

/// Commit a record and its small outputs to the current git repository
///
/// Nothing else that is staged goes in. The message's trailers name the source, lock, Rust, CUDA,
/// driver, card and result digest.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A record, as --record writes
    record: PathBuf,
    /// The commit's subject line
    #[arg(short, long, value_name = "SUBJECT", value_parser = subject)]
    message: Option<String>,
    /// Commit a result even if its source was dirty or is unknown
    #[arg(long)]
    allow_dirty: bool,
}

fn subject(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("give a subject, or leave the flag out"),
        // git takes such a line for the start of a patch, and looks for no trailers after it.
        text if text.starts_with("---") => Err("a subject cannot start with ---"),
        text => Ok(text.to_owned()),
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let outcome = commit::run(&Request {
        record: &arguments.record,
        subject: arguments.message.as_deref(),
        allow_dirty: arguments.allow_dirty,
    })?;
    for sentence in &outcome.left_out {
        note!("{sentence}, so only its digest is committed");
    }
    match outcome.commit {
        Some(commit) => say!("committed {commit}"),
        None => say!("already committed"),
    }
    for file in &outcome.files {
        say!("  {}", file.display());
    }
    Ok(ExitCode::SUCCESS)
}
