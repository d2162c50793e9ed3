//! Reading a text file as people really save it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

/// Reads UTF-8 text of at most `bytes_max` bytes, without its byte order mark.
pub fn read(path: &Path, bytes_max: u64) -> Result<String> {
    let read_all = || -> Result<String> {
        let file = File::open(path)?;
        let too_large = format!("it is larger than the limit of {bytes_max} bytes");
        ensure!(file.metadata()?.len() <= bytes_max, too_large);
        let mut bytes = Vec::new();
        // A pipe has no length to check beforehand.
        file.take(bytes_max + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= bytes_max, too_large);
        let text =
            String::from_utf8(bytes).map_err(|_| anyhow!("it is not UTF-8; save it as UTF-8"))?;
        Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned())
    };
    read_all().with_context(|| format!("cannot read {}", path.display()))
}
