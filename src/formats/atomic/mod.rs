//! Replacing a file so that a kill or a full disk leaves either the old bytes or the new.

mod lock;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::Access;

use super::digest;
pub use lock::Lock;

/// As many links as Linux follows.
const LINKS_MAX: usize = 40;
/// Leaves room for a dot and a suffix within the usual limit of 255 bytes to a name.
const COMPANION_STEM_BYTES_MAX: usize = 200;

/// Where the bytes written to a path end up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// An ordinary file, which may not exist yet, by its absolute path with no link in it.
    File(PathBuf),
    /// A device, a pipe or an inherited descriptor, which renaming would destroy or miss.
    Stream,
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        for _ in 0..LINKS_MAX {
            let name = match path.file_name() {
                Some(name) if !path.is_dir() && !path.to_string_lossy().ends_with('/') => name,
                _ => return Err(io::Error::other("it is a folder; name a file")),
            };
            let folder =
                fs::canonicalize(folder_of(&path)).map_err(|error| match error.kind() {
                    io::ErrorKind::NotFound => {
                        io::Error::other("its folder does not exist; create the folder first")
                    }
                    _ => error,
                })?;
            if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"))
            {
                return Ok(Self::Stream);
            }
            path = folder.join(name);
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => return Ok(Self::Stream),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(rustix::io::Errno::LOOP.into())
    }
}

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// The hidden file `.NAME.suffix` beside `file`.
pub fn companion(file: &Path, suffix: &str) -> PathBuf {
    let stem = file.file_name().unwrap_or_default();
    let mut name = OsString::from(".");
    if stem.len() > COMPANION_STEM_BYTES_MAX {
        name.push(digest::of_bytes(stem.as_encoded_bytes()));
    } else {
        name.push(stem);
    }
    name.push(format!(".{suffix}"));
    file.with_file_name(name)
}

/// Fails now if writing `path` would fail later, and leaves the file as it is.
pub fn check(path: &Path) -> Result<()> {
    let attempt = || -> io::Result<()> {
        match Destination::of(path)? {
            Destination::File(file) => begin(&file).map(drop),
            Destination::Stream => Ok(rustix::fs::access(path, Access::WRITE_OK)?),
        }
    };
    attempt().map_err(advised).with_context(|| failure(path))
}

/// Replaces `path` with `bytes`.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Replaces `path` with whatever `fill` writes: to a temporary name, synced, then renamed.
/// A link stays a link, and the file that it leads to keeps its permissions.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let pour = |file: &File| {
        let mut writer = BufWriter::new(file);
        fill(&mut writer)?;
        writer.flush()
    };
    let replace = || -> io::Result<()> {
        let Destination::File(file) = Destination::of(path)? else {
            return pour(&File::options().append(true).open(path)?);
        };
        let temporary = begin(&file)?;
        pour(temporary.file())?;
        if let Ok(old) = fs::metadata(&file) {
            // Some shares have no permissions to set, and the bytes matter more.
            let _ = temporary.file().set_permissions(old.permissions());
        }
        temporary.file().sync_all()?;
        fs::rename(temporary.path(), &file)?;
        // The new bytes are in place. Some file systems cannot sync a folder.
        let _ = File::open(folder_of(&file)).and_then(|folder| folder.sync_all());
        Ok(())
    };
    replace().map_err(advised).with_context(|| failure(path))
}

/// Takes the temporary name of `file`. The name is fixed, not random, so that what a killed
/// writer left is reused rather than piled up; the lock keeps two writers out of it.
fn begin(file: &Path) -> io::Result<Lock> {
    if file.exists() {
        // Renaming would replace a file that its owner has made read-only.
        rustix::fs::access(file, Access::WRITE_OK)?;
    }
    let temporary = Lock::wait_for(&companion(file, "partial"))?;
    temporary.file().set_len(0)?;
    Ok(temporary)
}

/// How every failure to write `path` begins.
pub fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Adds the next step to the common reasons for which a write fails.
pub fn advised(error: io::Error) -> anyhow::Error {
    use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    let advice = match error.kind() {
        StorageFull | QuotaExceeded => "free some space or choose another disk",
        PermissionDenied | ReadOnlyFilesystem => "choose a place that you may write to",
        _ => return error.into(),
    };
    anyhow::anyhow!("{error}; {advice}")
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn names(folder: &Path) -> Vec<OsString> {
        let entries = fs::read_dir(folder).unwrap();
        entries.map(|entry| entry.unwrap().file_name()).collect()
    }

    #[test]
    fn a_failed_write_leaves_the_old_bytes_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        write(&path, b"old").unwrap();
        let error = write_with(&path, |file| {
            file.write_all(&[0; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(format!("{:#}", error.unwrap_err()).contains("free some space"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(names(folder.path()), ["a"]);
    }

    #[test]
    fn what_a_killed_writer_left_is_reused() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(".a.partial"), "much longer").unwrap();
        write(&folder.path().join("a"), b"new").unwrap();
        assert_eq!(fs::read(folder.path().join("a")).unwrap(), b"new");
        assert_eq!(names(folder.path()), ["a"]);
    }

    #[test]
    fn a_link_is_followed_and_permissions_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (link, file) = (folder.path().join("link"), folder.path().join("file"));
        symlink("file", &link).unwrap();
        write(&link, b"first").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        write(&link, b"second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"second");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn the_longest_name_can_be_written() {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join("a".repeat(255)), b"new").unwrap();
    }

    #[test]
    fn writers_at_once_never_mix_their_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("a");
        std::thread::scope(|scope| {
            for byte in 0..4 {
                scope.spawn(move || {
                    for _ in 0..10 {
                        write(path, &[byte; 20_000]).unwrap();
                        let seen = fs::read(path).unwrap();
                        assert_eq!(seen, [seen[0]; 20_000]);
                    }
                });
            }
        });
    }
}
