//! A machine's files, environment and programs, seen through a root folder so that a fake tree can
//! stand in for it.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// More than any file read here holds; dpkg's status, the largest, is a few megabytes.
const FILE_BYTES_MAX: u64 = 64 << 20;

/// Where drivers and the system keep programs that a user's `PATH` often lacks.
const PROGRAM_FOLDERS: [&str; 6] = [
    "/usr/bin",
    "/usr/sbin",
    "/sbin",
    "/usr/lib/wsl/lib",
    "/usr/local/nvidia/bin",
    "/run/current-system/sw/bin",
];

pub struct Host {
    root: PathBuf,
    variables: BTreeMap<String, String>,
}

impl Host {
    pub fn this_machine() -> Self {
        Self::at(Path::new("/"))
    }

    /// The machine whose files are under `root`, with this process's environment.
    pub fn at(root: &Path) -> Self {
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((
                name.into_string().ok()?,
                value.to_string_lossy().into_owned(),
            ))
        });
        Self {
            root: root.to_owned(),
            variables: variables.collect(),
        }
    }

    pub fn is_this_machine(&self) -> bool {
        self.root == Path::new("/")
    }

    /// Where the machine's `path` really is. A relative one stays relative to this process.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        path.strip_prefix("/")
            .map_or_else(|_| path.to_owned(), |inner| self.root.join(inner))
    }

    /// What the machine itself calls `path`: the inverse of [`Self::path`].
    pub fn name_of(&self, path: &Path) -> String {
        let named = path
            .strip_prefix(&self.root)
            .map(|inner| Path::new("/").join(inner));
        named.as_deref().unwrap_or(path).display().to_string()
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).exists()
    }

    /// The text of a file; none if it is missing, unreadable, too large, or a pipe that might hang.
    pub fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        let path = self.path(path);
        let about = fs::metadata(&path).ok()?;
        if !about.is_file() || about.len() > FILE_BYTES_MAX {
            return None;
        }
        let mut bytes = Vec::new();
        File::open(path)
            .ok()?
            .take(FILE_BYTES_MAX)
            .read_to_end(&mut bytes)
            .ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(text.trim_start_matches('\u{feff}').to_owned())
    }

    /// The names in a folder, sorted; none if it cannot be read.
    pub fn list(&self, folder: impl AsRef<Path>) -> Option<Vec<String>> {
        let entries = fs::read_dir(self.path(folder)).ok()?.flatten();
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.sort();
        Some(names)
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    /// The folders of a variable such as `PATH`.
    pub fn folders(&self, variable: &str) -> impl Iterator<Item = &str> {
        let folders = self.variable(variable).unwrap_or_default().split(':');
        folders.filter(|folder| !folder.is_empty())
    }

    /// A program on `PATH`.
    pub fn on_path(&self, name: &str) -> Option<PathBuf> {
        self.folders("PATH")
            .find_map(|folder| self.program_in(folder, name))
    }

    /// A program on `PATH`, or else in one of the usual folders. A full path stands for itself.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        let mut usual = PROGRAM_FOLDERS.iter();
        self.on_path(name)
            .or_else(|| usual.find_map(|folder| self.program_in(folder, name)))
    }

    pub fn program_in(&self, folder: &str, name: &str) -> Option<PathBuf> {
        let path = self.path(Path::new(folder).join(name));
        let about = fs::metadata(&path).ok()?;
        (about.is_file() && about.permissions().mode() & 0o111 != 0).then_some(path)
    }
}
