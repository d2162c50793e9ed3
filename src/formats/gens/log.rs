//! Appending to `gens.tsv`, after mending what a killed or repeated run left at its end.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{BYTES_MAX, COLUMNS, Row, Scan};
use crate::formats::atomic::{self, Destination};
use crate::formats::text;

/// An open table that no other run can append to.
#[derive(Debug)]
pub struct Log {
    file: File,
    path: PathBuf,
    is_stream: bool,
}

/// What had to go so that every generation has one row.
#[derive(Debug, PartialEq, Eq)]
pub enum Mending {
    TornLine,
    /// Whole rows went, so the table as it was is kept in `backup`.
    Rows {
        count: usize,
        backup: PathBuf,
    },
}

impl Log {
    /// Opens the table for rows from `generation` on.
    pub fn open(path: &Path, generation: u32) -> Result<(Self, Option<Mending>)> {
        let mut log = Self::take(path)?;
        let mut mending = None;
        if !log.is_stream {
            let table = text::read(path, BYTES_MAX)?;
            let mut scan =
                Scan::of(&table).with_context(|| format!("cannot append to {}", path.display()))?;
            scan.rewind_to(generation);
            if scan.dropped > 0 {
                let backup = path.with_added_extension("bak");
                atomic::write(&backup, table.as_bytes())?;
                mending = Some(Mending::Rows {
                    count: scan.dropped,
                    backup,
                });
            } else if scan.torn {
                mending = Some(Mending::TornLine);
            }
            let is_sound = mending.is_none() && !scan.rows.is_empty() && table.ends_with('\n');
            if is_sound {
                return Ok((log, None));
            }
            if fs::metadata(path)?.len() > 0 {
                super::write(path, &scan.rows)?;
                return Ok((Self::take(path)?, mending));
            }
        }
        log.write_line(&COLUMNS.join("\t"))?;
        Ok((log, mending))
    }

    fn take(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let is_stream = Destination::of(path)? == Destination::Stream;
            let file = File::options()
                .append(true)
                .create(true)
                .open(path)
                .map_err(atomic::advised)?;
            if !is_stream && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                bail!("another run is writing it; wait for that run or choose another --out");
            }
            let path = path.to_owned();
            Ok(Self {
                file,
                path,
                is_stream,
            })
        };
        open().with_context(|| atomic::failure(path))
    }

    pub fn append(&mut self, row: &Row) -> Result<()> {
        self.write_line(&row.to_string())
    }

    /// Makes the rows so far outlast a power cut, so that no saved state is ahead of its table.
    pub fn sync(&self) -> Result<()> {
        if self.is_stream {
            return Ok(());
        }
        self.named(self.file.sync_data())
    }

    /// One write a line, so that a kill seldom tears it.
    fn write_line(&mut self, line: &str) -> Result<()> {
        let written = self.file.write_all(format!("{line}\n").as_bytes());
        self.named(written)
    }

    fn named(&self, result: io::Result<()>) -> Result<()> {
        result
            .map_err(atomic::advised)
            .with_context(|| atomic::failure(&self.path))
    }
}
