//! The few things that `commit` asks of the git program.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};

pub struct Repository {
    top: PathBuf,
}

impl Repository {
    /// The repository around the current folder.
    pub fn current() -> Result<Self> {
        let top = git(Path::new("."), &["rev-parse", "--show-toplevel"], &[]).map_err(|error| {
            let cause = format!("{error:#}");
            let cause = if cause.contains("not a git repository") {
                "this folder is in no git repository"
            } else {
                &cause
            };
            anyhow!("{cause}; run this in the repository that should hold it")
        })?;
        Ok(Self {
            top: fs::canonicalize(OsStr::from_bytes(&top))?,
        })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The path of `file` from the repository's top, or `None` if it lies outside.
    pub fn inside(&self, file: &Path) -> Result<Option<PathBuf>> {
        let file =
            fs::canonicalize(file).with_context(|| format!("cannot find {}", file.display()))?;
        Ok(file.strip_prefix(&self.top).ok().map(Path::to_owned))
    }

    /// Commits `files`, even if they are ignored, and leaves whatever else is staged as it is.
    pub fn commit_only(&self, files: &[PathBuf], message: &str) -> Result<Option<String>> {
        let run = |arguments: &[&str], files: &[PathBuf]| git(&self.top, arguments, files);
        let mut untracked = Vec::new();
        for file in files {
            if run(&["ls-files"], std::slice::from_ref(file))?.is_empty() {
                untracked.push(file.clone());
            }
        }
        if untracked.is_empty() && run(&["status", "--porcelain"], files)?.is_empty() {
            return Ok(None);
        }
        let commit = [
            "commit",
            "--only",
            "--cleanup=whitespace",
            "--message",
            message,
        ];
        run(&["add", "--intent-to-add", "--force"], files)
            .and_then(|_| run(&commit, files))
            .inspect_err(|_| {
                // Puts the index back. If that fails too, the first error is still the one to tell.
                let _ = run(&["update-index", "--force-remove"], &untracked);
            })?;
        let commit = run(&["rev-parse", "HEAD"], &[])?;
        Ok(Some(String::from_utf8_lossy(&commit).into_owned()))
    }
}

/// Runs git in `folder`, and gives what it printed without the last newline.
fn git(folder: &Path, arguments: &[&str], files: &[PathBuf]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments);
    if !files.is_empty() {
        command
            .env("GIT_LITERAL_PATHSPECS", "1")
            .arg("--")
            .args(files);
    }
    let mut output = command
        .output()
        .context("cannot run git, which must be installed")?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        match complaint.trim().lines().last() {
            Some(cause) => bail!("git {} failed: {cause}", arguments[0]),
            None => bail!("git {} failed with {}", arguments[0], output.status),
        }
    }
    output.stdout.pop_if(|byte| *byte == b'\n');
    Ok(output.stdout)
}
