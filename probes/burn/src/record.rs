//! Writes the record that `crucible compare` reads.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::backend::Backend;
use crate::shared::record::{DeviceKind, Machine, Toolchain};
use crate::shared::{compiled, host};

pub struct Outcome {
    pub started: Timestamp,
    /// Of the Adam steps, with the compiling of their kernels.
    pub seconds: f64,
    pub product_error: f64,
    pub losses: Vec<f32>,
}

/// Fails now if writing `path` would fail later.
pub fn check(path: &Path) -> Result<()> {
    begin(path).map(drop).with_context(|| failure(path))
}

pub fn write(path: &Path, backend: &Backend, outcome: &Outcome) -> Result<()> {
    let toolchain = Toolchain {
        libraries: serde_json::from_str(env!("CRUCIBLE_BUILD_LIBRARIES"))?,
        ..compiled::toolchain()
    };
    let record = json!({
        "format": "crucible-record",
        "version": 1,
        // Burn is not bit-exact, so its result has no digest.
        "result": null,
        "source": compiled::source(),
        "toolchain": toolchain,
        "machine": machine(backend),
        "work": {
            "burn-probe": {
                "timing": {
                    "started": format!("{:.0}", outcome.started),
                    "seconds": outcome.seconds,
                },
                "product_error": outcome.product_error,
                "losses": outcome.losses,
            },
        },
    });
    let replace = || -> Result<()> {
        let (mut temporary, file) = begin(path)?;
        temporary.write_all(format!("{record:#}\n").as_bytes())?;
        temporary.as_file().sync_all()?;
        Ok(temporary
            .persist(file)
            .map(drop)
            .map_err(|error| error.error)?)
    };
    replace().with_context(|| failure(path))
}

/// A temporary file, and the file beside it that `path` leads to and that it is to replace.
fn begin(path: &Path) -> Result<(NamedTempFile, PathBuf)> {
    let file = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    ensure!(
        file.is_file() || !file.exists() && !path.to_string_lossy().ends_with('/'),
        "it is not an ordinary file; name one"
    );
    let folder = (file.parent().filter(|folder| folder.is_dir()))
        .context("its folder does not exist; create the folder first")?;
    let temporary = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    Ok((temporary, file))
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn machine(backend: &Backend) -> Machine {
    match &backend.card {
        None => Machine {
            device: Some(DeviceKind::Cpu),
            ..host::system()
        },
        Some(card) => host::with_driver(Machine {
            device: Some(DeviceKind::Cuda),
            card: Some(card.name.clone()),
            sm: Some(card.sm),
            ..host::system()
        }),
    }
}
