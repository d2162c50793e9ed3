//! Finding nvcc.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::host::Host;
use super::process;
use crate::compat::Version;

/// nvcc is large, and a busy builder may be slow to load it.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Nvcc {
    pub path: PathBuf,
    pub version: Version,
}

/// The nvcc that `NVCC` names, or else the one on `PATH` or in `/usr/local/cuda`.
///
/// One that is named or found but does not answer is an error, never a quiet build for the CPU.
pub fn find(host: &Host) -> Result<Option<Nvcc>> {
    let found = match host.variable("NVCC").filter(|name| !name.is_empty()) {
        Some(name) if name.contains('/') => Some(host.path(name)),
        Some(name) => Some(host.on_path(name).with_context(|| {
            format!("NVCC names {name}, which is not on PATH: set NVCC to nvcc's full path")
        })?),
        None => host
            .on_path("nvcc")
            .or_else(|| host.program_in("/usr/local/cuda/bin", "nvcc")),
    };
    let Some(path) = found else {
        return Ok(None);
    };
    let banner = process::ask(Command::new(&path).arg("--version"), PATIENCE).ok();
    let version = banner.as_deref().and_then(version_in).with_context(|| {
        let name = host.name_of(&path);
        format!("{name} does not answer `--version` as nvcc does: set NVCC to a working nvcc")
    })?;
    Ok(Some(Nvcc { path, version }))
}

/// Reads `Cuda compilation tools, release 12.9, V12.9.86`.
fn version_in(banner: &str) -> Option<Version> {
    let (_, release) = banner.split_once("release ")?;
    let full = release
        .split_once(", V")
        .and_then(|(_, full)| Version::parse(full));
    full.or_else(|| Version::parse(release))
}
