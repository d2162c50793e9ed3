//! Gathers what a record says of this program and this machine.

mod build;
mod compiled;
pub mod host;

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};

pub use build::this_build;

use crate::device::{Device, Info};
use crate::formats::atomic;
use crate::formats::record::{self, DeviceKind, Machine, Record, Work};

/// The record of `work`, done by this program on `device`.
pub fn record(device: &Device, work: Work) -> Record {
    Record::new(this_build(), machine(device.info()), work)
}

fn machine(device: &Info) -> Machine {
    match device {
        Info::Cpu(cpu) => Machine {
            device: Some(DeviceKind::Cpu),
            cpu_threads: Some(cpu.threads),
            cpu_vectors: Some(cpu.vectors.to_owned()),
            ..host::system()
        },
        Info::Card(card) => host::with_driver(Machine {
            device: Some(DeviceKind::Cuda),
            card: Some(card.name.clone()),
            sm: Some(card.sm),
            driver_cuda: Some(card.driver_cuda.clone()),
            ..host::system()
        }),
    }
}

/// Keeps a loaded state that is about to be saved over, so that its run can still be verified.
/// The caller holds the state's lock.
pub fn keep_loaded_state(state: &Path) -> Result<()> {
    let kept = record::before(state);
    let keep = || -> Result<()> {
        let state = fs::canonicalize(state)?;
        match fs::remove_file(&kept) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
        // Saving renames a new file into place, so a second name keeps the old bytes at no cost.
        // Some file systems have no links.
        fs::hard_link(&state, &kept).or_else(|_| {
            atomic::write_with(&kept, |file| {
                io::copy(&mut fs::File::open(&state)?, file).map(drop)
            })
        })
    };
    keep().with_context(|| format!("cannot keep the loaded state as {}", kept.display()))
}
