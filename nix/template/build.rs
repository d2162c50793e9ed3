//! Compiles the kernel for the cards in `CRUCIBLE_SM` with `NVCC`. The flake sets both.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-env-changed=CRUCIBLE_SM");
    println!("cargo::rerun-if-env-changed=NVCC");

    let fatbin = PathBuf::from(env::var("OUT_DIR")?).join("square.fatbin");
    let cards = env::var("CRUCIBLE_SM").unwrap_or_else(|_| "cpu".to_owned());
    if cards == "cpu" {
        return Ok(fs::write(fatbin, [])?);
    }

    // Machine code, not PTX: a driver cannot compile the PTX of a toolkit that is newer than it.
    let targets = cards
        .split(',')
        .map(|sm| format!("-gencode=arch=compute_{sm},code=sm_{sm}"));
    let status = Command::new(env::var_os("NVCC").unwrap_or_else(|| "nvcc".into()))
        .args(targets)
        .args(["-fatbin", "kernels/square.cu", "-o"])
        .arg(fatbin)
        .status()?;
    if status.success() {
        Ok(())
    } else {
        Err("nvcc could not compile kernels/square.cu".into())
    }
}
