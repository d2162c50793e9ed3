//! What states and champions share: little-endian floats in an ordinary file.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};

// Floats go between memory and files as they are.
const _: () = assert!(cfg!(target_endian = "little"));

pub const FLOAT_BYTES: u64 = size_of::<f32>() as u64;

/// Opens an ordinary file and tells its length. A pipe or a device might never end, or never open.
pub fn open(path: &Path) -> Result<(File, u64)> {
    ensure!(fs::metadata(path)?.is_file(), "it is not an ordinary file");
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    Ok((file, length))
}

pub fn read_floats(source: &mut impl Read, count: usize) -> Result<Vec<f32>> {
    let mut floats = bytemuck::try_zeroed_vec::<f32>(count)
        .map_err(|()| anyhow!("it does not fit in memory; use a machine with more"))?;
    source.read_exact(bytemuck::cast_slice_mut(&mut floats))?;
    Ok(floats)
}

pub fn bytes_of(floats: &[f32]) -> &[u8] {
    bytemuck::cast_slice(floats)
}
