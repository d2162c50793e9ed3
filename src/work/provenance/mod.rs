//! Gathers what a record says of this program and this machine.

mod build;
mod machine;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub use build::this_build;

use crate::device::Device;
use crate::formats::atomic;
use crate::formats::record::{self, Record, Work};

/// The record of `work`, done by this program on `device`.
pub fn record(device: &Device, work: Work) -> Record {
    Record::new(this_build(), machine::of(device.info()), work)
}

/// Keeps a loaded state that is about to be saved over, so that its run can still be verified.
pub fn keep_loaded_state(state: &Path) -> Result<()> {
    let kept = record::before(state);
    let keep = || -> Result<()> {
        let state = fs::canonicalize(state)?;
        // Saving renames a new file into place, so a second name keeps the old bytes at no cost.
        let linked = tempfile::Builder::new()
            .make_in(atomic::folder_of(&kept), |name| fs::hard_link(&state, name));
        match linked {
            // Renaming one name of a file onto another does nothing, so the first may remain:
            // dropping `link` removes it.
            Ok(link) => Ok(fs::rename(link.path(), &kept)?),
            Err(_) => atomic::write_with(&kept, |file| {
                std::io::copy(&mut fs::File::open(&state)?, file).map(drop)
            }),
        }
    };
    keep().with_context(|| format!("cannot keep the loaded state as {}", kept.display()))
}
