//! What this program knows of its own build: from the build script, and from Nix's wrapper.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;

use super::compiled::{self, known};
use crate::device::CARD_KERNELS;
use crate::formats::record::{Build, Builder, FlakeInput, Toolchain};
use crate::formats::{digest, text};

const NIX_BUILD_BYTES_MAX: u64 = 1 << 20;

/// What Nix's wrapper adds at run time, so that a new commit recompiles nothing.
#[derive(Debug, Deserialize)]
struct NixBuild {
    executable: PathBuf,
    store_path: Option<String>,
    commit: Option<String>,
    dirty: Option<bool>,
    flake_url: Option<String>,
    #[serde(default)]
    inputs: BTreeMap<String, FlakeInput>,
}

pub fn this_build() -> Build {
    let mut build = Build {
        source: compiled::source(),
        toolchain: toolchain(),
    };
    if let Some(nix) = nix_build() {
        build.source.commit = nix.commit;
        build.source.dirty = nix.dirty;
        build.toolchain.builder = Some(Builder::Nix);
        build.toolchain.store_path = nix.store_path;
        build.toolchain.flake_url = nix.flake_url;
        build.toolchain.flake_inputs = nix.inputs;
    }
    build
}

fn toolchain() -> Toolchain {
    let targets = |prefix: &str, list: Option<String>| -> Vec<String> {
        (list.iter().flat_map(|list| list.split(',')))
            .map(|sm| format!("{prefix}_{sm}"))
            .collect()
    };
    let machine_code = targets("sm", known!("CRUCIBLE_BUILD_SM"));
    let ptx = targets("compute", known!("CRUCIBLE_BUILD_PTX"));
    Toolchain {
        nvcc: known!("CRUCIBLE_BUILD_NVCC"),
        nvcc_flags: known!("CRUCIBLE_BUILD_NVCC_FLAGS"),
        card_targets: Some([machine_code, ptx].concat()),
        host_compiler: known!("CRUCIBLE_BUILD_CXX"),
        host_compiler_flags: known!("CRUCIBLE_BUILD_CXX_FLAGS"),
        kernels: (!CARD_KERNELS.is_empty()).then(|| digest::of_bytes(CARD_KERNELS)),
        ..compiled::toolchain()
    }
}

/// The variable outlives the wrapper in child processes, so it is believed only by the program that
/// it names.
fn nix_build() -> Option<NixBuild> {
    let path = env::var_os("CRUCIBLE_NIX_BUILD")?;
    let json = text::read(Path::new(&path), NIX_BUILD_BYTES_MAX).ok()?;
    let nix: NixBuild = serde_json::from_str(&json).ok()?;
    let running = fs::canonicalize(env::current_exe().ok()?).ok()?;
    (fs::canonicalize(&nix.executable).ok()? == running).then_some(nix)
}
