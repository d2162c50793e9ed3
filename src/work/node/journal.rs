//! What a run leaves for its owner: a log, and a backup of every file that it changed.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::formats::atomic;
use crate::machine::Host;

pub const LOG: &str = "/var/log/crucible-node.log";
/// Not beside the originals, where apt and the shell would read them too.
pub const BACKUPS: &str = "/var/backups/crucible";

/// Holds a lock on the log, so that two runs cannot work at once.
pub struct Journal {
    log: File,
    show: fn(&str),
}

impl Journal {
    pub fn open(host: &Host, show: fn(&str)) -> Result<Self> {
        let path = host.path(LOG);
        make_folder_for(&path)?;
        let log = File::options().create(true).append(true).open(&path);
        let log = log.with_context(|| format!("cannot write {LOG}"))?;
        match log.try_lock() {
            Ok(()) => Ok(Self { log, show }),
            Err(TryLockError::WouldBlock) => {
                bail!("another `crucible node apply` is at work: wait for it to end")
            }
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {LOG}"))
            }
        }
    }

    /// Shows a line of progress, and logs it.
    pub fn tell(&self, line: &str) {
        (self.show)(line);
        self.record(line);
    }

    pub fn record(&self, line: &str) {
        // A full disk will fail a step with a better message, and must not stop dpkg halfway.
        let _ = writeln!(&self.log, "{line}");
    }

    /// Gives the node's file `name` this `text`, keeping what it held as a numbered backup.
    pub fn replace(&self, host: &Host, name: &str, text: &str) -> Result<()> {
        let path = host.path(name);
        if path.exists() {
            let old = fs::read(&path).with_context(|| format!("cannot read {name}"))?;
            if old != text.as_bytes() {
                let backup = back_up(host, name, &old)?;
                self.tell(&format!(
                    "the old file is kept as {}",
                    host.name_of(&backup)
                ));
            }
        }
        make_folder_for(&path)?;
        atomic::write(&path, text.as_bytes())?;
        // Whatever root's umask, every user's apt and shell must be able to read it.
        fs::set_permissions(&path, Permissions::from_mode(0o644))
            .with_context(|| format!("cannot write {name}"))
    }
}

impl Drop for Journal {
    // Closing alone would leave the lock with any child that is between its fork and its exec.
    fn drop(&mut self) {
        let _ = self.log.unlock();
    }
}

fn back_up(host: &Host, name: &str, old: &[u8]) -> Result<PathBuf> {
    let mut numbered = (1..=u32::MAX).map(|number| host.path(format!("{BACKUPS}{name}.{number}")));
    let path = numbered
        .find(|path| !path.exists() || fs::read(path).is_ok_and(|kept| kept == old))
        .with_context(|| format!("{BACKUPS} is full"))?;
    make_folder_for(&path)?;
    atomic::write(&path, old)?;
    Ok(path)
}

pub fn make_folder_for(path: &Path) -> Result<()> {
    let folder = atomic::folder_of(path);
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}
