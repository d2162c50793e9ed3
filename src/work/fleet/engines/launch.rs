//! One call of an engine, as a folder: its jobs, and the log of each job's tries.
//!
//! Engines run inside this folder and see only the plain names made here, so a user's paths never
//! pass through their rules for quoting and expansion.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::formats::atomic;
use crate::formats::fleet::Folder;
use crate::formats::text::one_line;

/// The script in a job's folder.
pub const SCRIPT: &str = "run.sh";
/// Begins the line `MARK ID HOST`, with which an engine notes a try in the job's log. The same line
/// may be repeated within one try.
pub const TRY_MARK: &str = "crucible-try";
pub const PREFIX: &str = "launch-";
const LOG_BYTES_MAX: u64 = 1 << 20;

#[derive(Debug)]
pub struct Launch {
    pub folder: PathBuf,
    /// Unlike any other launch's, so that a killed controller's stragglers cannot meet this one.
    pub name: String,
    pub jobs: Vec<Job>,
}

/// Job N has the folder `N` and the log `N.log`, counting from 1.
#[derive(Debug)]
pub struct Job {
    pub folder: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Try {
    pub host: String,
    /// The most telling thing that it said.
    pub complaint: Option<String>,
}

impl Launch {
    pub fn new(fleet: &Folder, jobs: usize) -> Result<Self> {
        let scratch = fleet.scratch_path();
        let make = || {
            fs::create_dir_all(&scratch)?;
            tempfile::Builder::new()
                .prefix(PREFIX)
                .rand_bytes(10)
                .tempdir_in(&scratch)
        };
        let folder = make()
            .map_err(atomic::advised)
            .with_context(|| atomic::failure(&scratch))?;
        Ok(Self::at(folder.keep(), jobs))
    }

    /// The launches that an earlier controller left behind.
    pub fn abandoned(fleet: &Folder) -> Vec<Self> {
        let entries = fs::read_dir(fleet.scratch_path())
            .into_iter()
            .flatten()
            .flatten();
        let reopen = |folder: PathBuf| {
            let numbers = (1_usize..).take_while(|number| folder.join(number.to_string()).is_dir());
            let jobs = numbers.count();
            Self::at(folder, jobs)
        };
        entries.map(|entry| reopen(entry.path())).collect()
    }

    fn at(folder: PathBuf, jobs: usize) -> Self {
        let job = |number: usize| Job {
            folder: folder.join(number.to_string()),
        };
        Self {
            name: folder.file_name().unwrap_or_default().display().to_string(),
            jobs: (1..=jobs).map(job).collect(),
            folder,
        }
    }

    /// Where the engine's own output goes.
    pub(super) fn log_path(&self) -> PathBuf {
        self.folder.join("engine.log")
    }

    /// What the engine said, for when no try explains a missing result.
    pub fn complaint(&self) -> String {
        telling_line(&read_log(&self.log_path())).unwrap_or_else(|| "it gave no reason".to_owned())
    }

    /// Frees the launch's space. What cannot be removed now goes with the whole scratch folder.
    pub fn discard(self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Job {
    /// What the job's script made.
    pub fn out(&self) -> PathBuf {
        self.folder.join("out")
    }

    /// The tries so far, oldest first.
    pub fn tries(&self) -> Vec<Try> {
        parse_tries(&read_log(&self.folder.with_extension("log")))
    }
}

impl Try {
    pub fn cause(&self) -> &str {
        self.complaint
            .as_deref()
            .unwrap_or("it ran out of time, or its connection broke")
    }
}

/// The start of a log, or nothing if there is none.
pub fn read_log(path: &Path) -> String {
    let mut bytes = Vec::new();
    if path.is_file() {
        // Whatever was read before an error is still worth showing.
        let _ = File::open(path).and_then(|file| file.take(LOG_BYTES_MAX).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn parse_tries(log: &str) -> Vec<Try> {
    let mut tries: Vec<(&str, String)> = Vec::new();
    for line in log.lines() {
        match (line.split_once(TRY_MARK), tries.last_mut()) {
            (Some((_, mark)), Some((current, _))) if mark == *current => {}
            (Some((_, mark)), _) => tries.push((mark, String::new())),
            (None, Some((_, words))) => words.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    let parse = |(mark, words): (&str, String)| Try {
        host: mark.splitn(3, ' ').nth(2).unwrap_or_default().to_owned(),
        complaint: telling_line(&words),
    };
    tries.into_iter().map(parse).collect()
}

/// crucible's own last words if there are any, then any line that calls itself an error, as Nix's do
/// after their progress, and otherwise the first line: later ones are mostly its consequences.
pub fn telling_line(words: &str) -> Option<String> {
    let mut lines = words.lines().map(str::trim).filter(|line| !line.is_empty());
    let starting = |prefix: &str| {
        lines
            .clone()
            .rev()
            .find_map(|line| line.strip_prefix(prefix))
    };
    let line = starting("crucible: ").or_else(|| starting("error: "));
    line.or_else(|| lines.next()).map(one_line)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_log_gives_each_try_its_host_and_cause() {
        let log = "crucible-try 7 it's  a host\nssh: refused\ncrucible-try 7 it's  a host\nrsync: closed\n\
                   crucible-try 8 b\ncrucible: on the CPU\ncrucible: no memory\ncrucible-try 9 b\n";
        let tries: Vec<_> = parse_tries(log)
            .into_iter()
            .map(|one| (one.host, one.complaint))
            .collect();
        let expected = [
            ("it's  a host", Some("ssh: refused")),
            ("b", Some("no memory")),
            ("b", None),
        ];
        assert_eq!(
            tries,
            expected.map(|(host, cause)| (host.to_owned(), cause.map(str::to_owned)))
        );
    }

    proptest! {
        #![proptest_config(crate::formats::testing::seeded())]

        #[test]
        fn any_log_gives_causes_of_one_line(log in "(crucible-try|crucible: |[ \n\t\r\u{1b}é7]|.){0,40}") {
            for one in parse_tries(&log) {
                prop_assert!(!one.cause().contains(char::is_control));
            }
        }
    }
}
