//! Hands the probe its source, its toolchain and the versions of the libraries that compute for it.

#[allow(dead_code)] // crucible's own build uses the rest.
#[path = "../../build/provenance.rs"]
mod provenance;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tracel_llvm_bundler::config;

const RECORDED_CRATES: [&str; 4] = ["burn", "cubecl", "cubek", "cudarc"];

fn main() -> Result<()> {
    provenance::emit_below(Path::new("../.."))?;
    let mut libraries = locked_versions()?;
    // The bundle's folder is named for one release but may hold another, so LLVM itself is asked.
    let bundle = config::llvm_path()?.into_os_string();
    libraries.insert("llvm", config::get_version(Some(&bundle))?);
    let json = serde_json::to_string(&libraries)?;
    println!("cargo::rustc-env=CRUCIBLE_BUILD_LIBRARIES={json}");
    Ok(())
}

fn locked_versions() -> Result<BTreeMap<&'static str, String>> {
    let lock: toml::Table = fs::read_to_string("Cargo.lock")?.parse()?;
    let version_of = |name: &str| {
        let packages = lock.get("package")?.as_array()?;
        let package = (packages.iter()).find(|package| package["name"].as_str() == Some(name))?;
        package["version"].as_str()
    };
    RECORDED_CRATES
        .into_iter()
        .map(|name| {
            let version = version_of(name).with_context(|| format!("Cargo.lock has no {name}"))?;
            Ok((name, version.to_owned()))
        })
        .collect()
}
