//! The child process that loads libcuda for [`crate::machine::libcuda`], and may die of it.

use std::path::PathBuf;

use anyhow::Result;

use crate::device::libcuda::Libcuda;
use crate::machine::cuda_error::SUCCESS;
use crate::machine::libcuda::Report;
use crate::work::provenance::host::loaded_libcuda;

/// Loads the first of `candidates` that will load, and prints a [`Report`] of each step.
pub fn ask_libcuda(candidates: &[PathBuf]) -> Result<()> {
    let report = |report: Report| serde_json::to_string(&report).map(|line| say!("{line}"));
    for candidate in candidates {
        let library = match Libcuda::load(candidate) {
            Ok(library) => library,
            Err(error) => {
                report(Report::NotLoaded(error.root_cause().to_string()))?;
                continue;
            }
        };
        report(Report::Loaded(
            loaded_libcuda().map_or_else(|| candidate.clone(), PathBuf::from),
        ))?;
        let code = library.init()?;
        report(Report::Started(code))?;
        for (name, sm) in (0..)
            .take_while(|_| code == SUCCESS)
            .map_while(|ordinal| library.card(ordinal))
        {
            report(Report::Card { name, sm })?;
        }
        // Unloading a started driver pulls the code from under its threads.
        std::mem::forget(library);
        break;
    }
    Ok(())
}
