//! Chooses the toolkit and the cards to build for, as `crucible which` explains it.

// The program uses the parts that a build does not.
#[allow(dead_code)]
#[path = "../src/machine/survey/mod.rs"]
mod survey;

use std::path::PathBuf;

use anyhow::Result;

use crate::compat::choice;
use survey::Survey;
use survey::host::Host;

pub struct Toolkit {
    pub nvcc: PathBuf,
    /// Such as `12.9.86`.
    pub version: String,
    /// Ascending, and never empty.
    pub sms: Vec<u32>,
    /// The capability whose PTX is embedded too.
    pub ptx: Option<u32>,
}

/// The toolkit to build kernels with, or none for a build that is for the CPU alone.
#[allow(clippy::print_stdout, reason = "cargo reads a build script's stdout")]
pub fn choose() -> Result<Option<Toolkit>> {
    println!("cargo:rerun-if-env-changed=CRUCIBLE_SM");
    println!("cargo:rerun-if-env-changed=NVCC");
    let host = Host::this_machine();
    let Survey { wanted, nvcc } = survey::survey(&host)?;
    if !wanted.is_cpu_only() && host.variable("NVCC").is_none_or(|name| !name.contains('/')) {
        println!("cargo:rerun-if-env-changed=PATH");
    }
    let build = choice::choose(&wanted, nvcc.as_ref().map(|nvcc| &nvcc.version))?;
    if build.is_fallback {
        println!("cargo:warning={}", build.reason);
    }
    let Some(nvcc) = nvcc else {
        return Ok(None);
    };
    println!("cargo:rerun-if-changed={}", nvcc.path.display());
    Ok(Some(Toolkit {
        nvcc: nvcc.path,
        version: nvcc.version.to_string(),
        sms: build.sms,
        ptx: build.ptx,
    }))
}
