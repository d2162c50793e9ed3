//! The versioned JSON that a fleet's folder holds.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::{atomic, text};

/// Raised when the folder's layout or the island protocol changes.
const VERSION: u32 = 1;
const BYTES_MAX: u64 = 4 << 20;

#[derive(Deserialize)]
struct Head {
    version: u32,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    body: &'a T,
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = text::read(path, BYTES_MAX)?;
    parse(&text).with_context(|| format!("cannot read {}", path.display()))
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let Head { version } = serde_json::from_str(text).context("it is damaged")?;
    ensure!(
        version == VERSION,
        "it is of fleet format {version} and this crucible reads format {VERSION}; \
         use the crucible that made it"
    );
    serde_json::from_str(text).context("it is damaged")
}

pub fn write<T: Serialize>(path: &Path, body: &T) -> Result<()> {
    let version = VERSION;
    let text = serde_json::to_string_pretty(&Versioned { version, body })? + "\n";
    atomic::write(path, text.as_bytes())
}
