//! How to check a record that this program's arithmetic cannot reproduce.

use std::path::Path;

use anyhow::{Result, bail};

use crate::engine::ARITHMETIC_VERSION;
use crate::formats::record::Record;
use crate::formats::text::one_line;

/// Refuses a record of another arithmetic version, with the command that reproduces it.
pub fn check_arithmetic(record: &Record, path: &Path) -> Result<()> {
    match record.work.arithmetic() {
        Some(version) if version != ARITHMETIC_VERSION => bail!(
            "it was made with arithmetic version {version} and this crucible has version \
             {ARITHMETIC_VERSION}; {}",
            way_to_reproduce(record, path)
        ),
        _ => Ok(()),
    }
}

fn way_to_reproduce(record: &Record, path: &Path) -> String {
    let is_commit = |text: &&str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_hexdigit());
    let Some(commit) = record.source.commit.as_deref().filter(is_commit) else {
        let version = one_line(&record.source.version);
        return format!(
            "its commit is unknown, so verify it with the crucible {version} that made it"
        );
    };
    let caveat = match record.source.dirty {
        Some(false) => "",
        _ => "its tree may have held uncommitted changes, but ",
    };
    let (place, flake) = match &record.toolchain.flake_url {
        Some(url) => ("", quoted(&at_commit(url, commit))),
        None => (
            "in a clone of crucible, ",
            format!("\"git+file://$PWD?rev={commit}\""),
        ),
    };
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let path = quoted(&path.to_string_lossy());
    format!("{caveat}{place}run: nix run {flake} -- verify {path}")
}

fn at_commit(url: &str, commit: &str) -> String {
    let separator = if url.contains('?') { '&' } else { '?' };
    format!("{url}{separator}rev={commit}")
}

fn quoted(text: &str) -> String {
    // Quoting fails only for a NUL, and `one_line` leaves none.
    shlex::try_quote(&one_line(text))
        .unwrap_or_default()
        .into_owned()
}
