//! Chooses the toolkit, compiles the kernels, and notes what the program was built from.

#[allow(dead_code, unused_imports)]
#[path = "src/compat/mod.rs"]
mod compat;
#[path = "build/kernels.rs"]
mod kernels;
#[path = "build/provenance.rs"]
mod provenance;
#[path = "build/toolkit.rs"]
mod toolkit;

use std::process::ExitCode;

fn build() -> anyhow::Result<()> {
    let toolkit = toolkit::choose()?;
    kernels::compile(toolkit.as_ref())?;
    provenance::emit()
}

#[allow(clippy::print_stderr)]
fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("crucible: {error:#}");
            ExitCode::FAILURE
        }
    }
}
