//! The files that a run read and wrote, by digest.

use std::fmt;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::formats::atomic::{self, Destination};
use crate::formats::{binary, digest, text};

/// What a file was to a run, named after its flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Load,
    Import,
    Migrate,
    Ladder,
    Export,
    Exam,
    Save,
    /// The gens file. It holds timings and later runs append to it, so it is no part of a result.
    Out,
}

impl Role {
    pub fn is_input(self) -> bool {
        matches!(
            self,
            Self::Load | Self::Import | Self::Migrate | Self::Ladder
        )
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Load => "loaded state",
            Self::Import => "import",
            Self::Migrate => "migrant",
            Self::Ladder => "rung",
            Self::Export => "champion",
            Self::Exam => "exam",
            Self::Save => "saved state",
            Self::Out => "gens file",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDigest {
    pub role: Role,
    /// In memory, usable from the current folder; in the file, relative to the record.
    pub path: PathBuf,
    /// Where it lay on the machine that wrote the record.
    pub original_path: Option<PathBuf>,
    pub bytes: u64,
    pub sha256: String,
}

/// A champion that was asked for, could not be used, and so had no part in the result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub role: Role,
    /// As it was typed.
    pub path: String,
}

impl FileDigest {
    pub fn new(role: Role, path: &Path, bytes: u64, sha256: String) -> Self {
        Self {
            role,
            path: path.to_owned(),
            original_path: None,
            bytes,
            sha256,
        }
    }

    pub fn of_bytes(role: Role, path: &Path, bytes: &[u8]) -> Self {
        Self::new(role, path, bytes.len() as u64, digest::of_bytes(bytes))
    }

    /// Digests the regular file at `path` as it is now.
    pub fn of_file(role: Role, path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let (file, bytes) = binary::open(path)?;
            Ok(Self::new(
                role,
                path,
                bytes,
                digest::of_reader(file.take(bytes))?,
            ))
        };
        read().with_context(|| format!("cannot read {}", describe(role, path)))
    }

    /// Fails, naming the file, unless `path` holds the recorded bytes. A gens file may have grown.
    pub fn check(&self, path: &Path) -> Result<()> {
        let name = describe(self.role, path);
        let unreadable = || format!("cannot read {name}");
        let (file, bytes) = binary::open(path).with_context(unreadable)?;
        ensure!(
            bytes == self.bytes || (self.role == Role::Out && bytes > self.bytes),
            "{name} has changed: it has {bytes} bytes and the record says {}",
            self.bytes
        );
        ensure!(
            digest::of_reader(file.take(self.bytes)).with_context(unreadable)? == self.sha256,
            "{name} has changed: its digest is not the recorded one"
        );
        Ok(())
    }

    /// Such as `the champion out/champ.bin`.
    pub fn description(&self) -> String {
        describe(self.role, &self.path)
    }

    /// Whether it went to something like `/dev/stdout`, from which it cannot be read back.
    pub fn is_stream(&self) -> bool {
        Destination::of(&self.path).is_ok_and(|destination| destination == Destination::Stream)
    }

    /// The file's name without its folders.
    pub fn name(&self) -> &Path {
        self.path.file_name().map_or(&self.path, Path::new)
    }

    /// Rewrites the path as seen from `folder`.
    pub(super) fn anchor(&mut self, folder: &Path) {
        let file = resolved(atomic::folder_of(&self.path)).join(self.name());
        // JSON holds only Unicode. A name that is not is stored near enough for people to know it.
        let unicode = |path: &Path| PathBuf::from(path.to_string_lossy().into_owned());
        self.path = unicode(&relative(&file, &resolved(folder)));
        self.original_path.get_or_insert_with(|| unicode(&file));
    }
}

fn describe(role: Role, path: &Path) -> String {
    text::one_line(&format!("the {role} {}", path.display()))
}

/// Links are followed, since `..` from a linked folder leads to its target's parent.
fn resolved(folder: &Path) -> PathBuf {
    fs::canonicalize(folder)
        .or_else(|_| std::path::absolute(folder))
        .unwrap_or_else(|_| folder.to_owned())
}

/// The way from `folder` to `file`, both absolute.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    folder
        .ancestors()
        .enumerate()
        .find_map(|(levels, ancestor)| {
            let below = file.strip_prefix(ancestor).ok()?;
            Some(PathBuf::from("../".repeat(levels)).join(below))
        })
        .unwrap_or_else(|| file.to_owned())
}
