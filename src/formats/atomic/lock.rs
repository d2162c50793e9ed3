//! A lock file that a killed owner cannot leave locked.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::OFlags;

/// Sole use of a file, which is removed on drop. The kernel lets go of it when the process dies.
#[derive(Debug)]
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Gives `None` if somebody else holds the lock.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        match Self::take(path, File::try_lock) {
            Ok(lock) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(super::advised(error))
                .with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    pub(super) fn wait_for(path: &Path) -> io::Result<Self> {
        Ok(Self::take(path, |file| {
            file.lock().map_err(TryLockError::Error)
        })?)
    }

    fn take(
        path: &Path,
        lock: impl Fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self, TryLockError> {
        loop {
            let file = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed())
                .open(path)
                .map_err(TryLockError::Error)?;
            lock(&file)?;
            // The last owner may have removed or renamed the file since it was opened.
            if is_named(&file, path).map_err(TryLockError::Error)? {
                let path = path.to_owned();
                return Ok(Self { file, path });
            }
        }
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // After a rename the name may already be the next owner's.
        if is_named(&self.file, &self.path).unwrap_or(false) {
            let _ = fs::remove_file(&self.path);
        }
        // Closing is not enough while a child that another thread is starting holds a copy.
        let _ = self.file.unlock();
    }
}

fn is_named(file: &File, path: &Path) -> io::Result<bool> {
    let open = file.metadata()?;
    match fs::symlink_metadata(path) {
        Ok(named) => Ok((named.dev(), named.ino()) == (open.dev(), open.ino())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_owner_at_a_time_and_no_file_afterwards() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let first = Lock::try_take(&path).unwrap().unwrap();
        assert!(Lock::try_take(&path).unwrap().is_none());
        drop(first);
        assert!(!path.exists());
        assert!(Lock::try_take(&path).unwrap().is_some());
    }
}
