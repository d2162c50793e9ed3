//! The things that setting up a node does.

use std::fmt;

use crate::machine::apt::RELEASE_UPGRADES;

/// Paths are as the node names them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Write {
        purpose: &'static str,
        path: &'static str,
        text: String,
    },
    /// Sets `Prompt=never`, keeping the rest of its file.
    StopReleaseUpgrades,
    /// Lets dpkg finish what an interrupted run left. What it cannot, apt mends in a later step.
    Resume,
    Run {
        purpose: String,
        words: Vec<String>,
    },
    /// Downloads NVIDIA's keyring package, checks it and installs it, which makes the repository live.
    Keyring {
        url: String,
        sha256: String,
    },
    Require {
        path: String,
    },
    /// The doctor, then the probe on each card.
    Check,
}

pub const RESUME: [&str; 3] = ["dpkg", "--configure", "--pending"];

impl Step {
    pub fn run(purpose: impl Into<String>, words: &[&str]) -> Self {
        Self::Run {
            purpose: purpose.into(),
            words: words.iter().map(ToString::to_string).collect(),
        }
    }

    /// apt stops rather than remove a package, and keeps the settings that the user has edited.
    pub fn install(purpose: impl Into<String>, packages: &[String]) -> Self {
        let mut words = vec![
            "apt-get",
            "install",
            "--yes",
            "--no-remove",
            "-oDpkg::Options::=--force-confold",
        ];
        words.extend(packages.iter().map(String::as_str));
        Self::run(purpose, &words)
    }
}

/// What the step is for, and then, indented, exactly what it does.
impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (purpose, detail): (&str, String) = match self {
            Self::Write { purpose, path, text } => (purpose, format!("write {path}:\n{text}")),
            Self::StopReleaseUpgrades => ("Hold the OS at this release", format!("set Prompt=never in {RELEASE_UPGRADES}")),
            Self::Resume => ("Finish any interrupted installation", RESUME.join(" ")),
            Self::Run { purpose, words } => (purpose, words.join(" ")),
            Self::Keyring { url, sha256 } => (
                "Add NVIDIA's repository",
                format!("download {url}\ncheck that its sha256 is {sha256}\ninstall it with dpkg"),
            ),
            Self::Require { path } => ("Confirm the toolkit", format!("look for {path}")),
            Self::Check => (
                "Check the node, or say that it needs a reboot",
                "modprobe nvidia, if it is not loaded\ncrucible doctor\ncrucible probe, on each card".to_owned(),
            ),
        };
        formatter.write_str(purpose)?;
        detail
            .lines()
            .try_for_each(|line| write!(formatter, "\n      {line}"))
    }
}
