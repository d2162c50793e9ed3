//! SHA-256 digests, as lower-case hexadecimal.

use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::binary;

const BUFFER_BYTES: usize = 1 << 16;

pub fn of_bytes(bytes: &[u8]) -> String {
    of_parts(&[bytes])
}

/// The digest of `parts` laid end to end.
pub fn of_parts(parts: &[&[u8]]) -> String {
    let mut hasher = Hasher::default();
    parts.iter().for_each(|part| hasher.0.update(part));
    hasher.finish()
}

/// The digest of an ordinary file of any size.
pub fn of_file(path: &Path) -> Result<String> {
    binary::open(path)
        .and_then(|(file, _)| Ok(of_reader(file)?))
        .with_context(|| format!("cannot read {}", path.display()))
}

pub fn of_reader(reader: impl Read) -> io::Result<String> {
    let mut hasher = Hasher::default();
    io::copy(
        &mut BufReader::with_capacity(BUFFER_BYTES, reader),
        &mut hasher,
    )?;
    Ok(hasher.finish())
}

#[derive(Default)]
struct Hasher(Sha256);

impl Hasher {
    fn finish(self) -> String {
        let digest = self.0.finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
