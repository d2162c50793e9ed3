//! Where a result came from: source, toolchain and machine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The part of a record that is fixed when the program is built.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Build {
    pub source: Source,
    pub toolchain: Toolchain,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub program: String,
    pub version: String,
    pub commit: Option<String>,
    /// Whether the tree differed from the commit.
    pub dirty: Option<bool>,
    /// The SHA-256 of `Cargo.lock`.
    pub cargo_lock: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Builder {
    /// `nix build` or `nix run`.
    Nix,
    /// Cargo inside `nix develop`.
    NixShell,
    /// Cargo with the machine's own compilers.
    Host,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Toolchain {
    pub builder: Option<Builder>,
    pub flake_url: Option<String>,
    pub flake_inputs: BTreeMap<String, FlakeInput>,
    pub store_path: Option<String>,
    /// The line that `rustc --version` prints.
    pub rustc: Option<String>,
    pub rust_target: Option<String>,
    pub rust_profile: Option<String>,
    pub rust_flags: Option<String>,
    pub nvcc: Option<String>,
    pub nvcc_flags: Option<String>,
    /// Such as `sm_61` for machine code and `compute_61` for PTX. Empty in a CPU-only build.
    pub card_targets: Option<Vec<String>>,
    pub host_compiler: Option<String>,
    pub host_compiler_flags: Option<String>,
    /// The SHA-256 of the embedded card kernels.
    pub kernels: Option<String>,
    /// Versions of libraries that compute the result, such as Burn and CubeCL.
    pub libraries: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlakeInput {
    pub rev: Option<String>,
    pub nar_hash: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    Cpu,
    Cuda,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// What did the work. The card's facts are recorded only for `cuda`.
    pub device: Option<DeviceKind>,
    pub card: Option<String>,
    /// 61 for compute capability 6.1.
    pub sm: Option<u32>,
    pub driver: Option<String>,
    /// The newest CUDA that the driver knows.
    pub driver_cuda: Option<String>,
    /// The file that the process really mapped.
    pub libcuda: Option<String>,
    /// `nixgl` or `host` through the flake, otherwise `system`: the loader's own search.
    pub libcuda_route: Option<String>,
    pub cpu_threads: Option<usize>,
    pub cpu_vectors: Option<String>,
    pub architecture: Option<String>,
    pub os: Option<String>,
    pub kernel: Option<String>,
}

impl Toolchain {
    pub fn is_cpu_only(&self) -> bool {
        self.card_targets.as_ref().is_some_and(Vec::is_empty)
    }
}
