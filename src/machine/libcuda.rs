//! The libcuda that would really load. A child process loads it, and tells what it finds a line at
//! a time, so that a crash or a hang loses only what came after.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Host;
use super::cuda_error::{STUB_LIBRARY, SUCCESS};
use super::facts::{Card, Facts, Libcuda, Seen};
use super::survey::process::{self, Ending};
use crate::compat::{self, Version};

/// In the order that cudarc tries them, by which a stub anywhere beats a real `libcuda.so.1`.
const NAMES: [&str; 2] = ["libcuda.so", "libcuda.so.1"];

/// Where systems keep the 64-bit library.
const FOLDERS: [&str; 9] = [
    "/usr/lib/wsl/lib",
    "/run/opengl-driver/lib",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib/x86_64-linux-gnu/nvidia/current",
    "/usr/lib/aarch64-linux-gnu",
    "/usr/lib/aarch64-linux-gnu/tegra",
    "/usr/local/nvidia/lib64",
    "/usr/lib64",
    "/usr/lib",
];

/// Starting a driver that has many cards and no persistence takes seconds.
const PATIENCE: Duration = Duration::from_secs(10);

/// One line from the child.
#[derive(Debug, Deserialize, Serialize)]
pub enum Report {
    NotLoaded(String),
    Loaded(PathBuf),
    Started(i32),
    Card { name: String, sm: u32 },
}

/// Adds the library's facts, and returns the cards that it lists.
pub fn gather(host: &Host, facts: &mut Facts) -> Vec<Card> {
    facts.ld_library_path = host.variable("LD_LIBRARY_PATH").map(str::to_owned);
    facts.cuda_visible_devices = host.variable("CUDA_VISIBLE_DEVICES").map(str::to_owned);
    let mut in_system = FOLDERS
        .iter()
        .map(|folder| format!("{folder}/libcuda.so.1"));
    facts.host_libcuda = in_system.find(|path| host.has(path));

    let Ok(program) = env::current_exe() else {
        return Vec::new();
    };
    let mut child = Command::new(program);
    child
        .args(["doctor", "--ask-libcuda"])
        .args(candidates(host));
    let answer = process::ask(&mut child, PATIENCE);
    let mut library = Seen::Unknown;
    let mut cards = Vec::new();
    for report in answer
        .text
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
    {
        match report {
            Report::NotLoaded(why) => {
                library = Seen::Absent;
                let is_missing = |name: &&str| why.contains(&format!("{name}: cannot open"));
                if cfg!(target_os = "linux") && !NAMES.iter().any(is_missing) {
                    facts.libcuda_failure = Some(format!("cannot be loaded ({why})"));
                }
            }
            Report::Loaded(path) => {
                library = Seen::Is(identify(&path));
                facts.libcuda_path = Some(host.name_of(&path));
                facts.libcuda_failure = None;
            }
            Report::Started(code) => {
                facts.libcuda_works = Some(code == SUCCESS);
                facts.cuda_error = (code != SUCCESS).then_some(code);
                if code == STUB_LIBRARY {
                    library = Seen::Is(Libcuda::Stub);
                }
            }
            Report::Card { name, sm } => cards.push(Card {
                name: Some(name),
                compute_cap: Some(compat::dotted(sm)),
                ..Card::default()
            }),
        }
    }
    let failure = match answer.ending {
        Ending::Hung => Some("hangs"),
        Ending::Crashed => Some("crashes"),
        Ending::Exited(1..) if library.value().is_some() => Some("cannot start the driver"),
        _ => None,
    };
    if let Some(failure) = failure {
        facts.libcuda_failure = Some(failure.to_owned());
        facts.libcuda_works = Some(false);
    }
    facts.driver.get_or_insert_default().libcuda = library;
    cards
}

/// What the child tries, in order. The loader knows nothing of a root folder, so under one its
/// search is played out here.
fn candidates(host: &Host) -> Vec<PathBuf> {
    if host.is_this_machine() {
        return NAMES.map(PathBuf::from).to_vec();
    }
    // Nix's loader does not look in the system's folders.
    let system = FOLDERS
        .into_iter()
        .filter(|_| host.variable("IN_NIX_SHELL").is_none());
    let folders: Vec<&str> = host.folders("LD_LIBRARY_PATH").chain(system).collect();
    let in_each = |name: &'static str| {
        folders
            .iter()
            .map(move |folder| host.path(folder).join(name))
    };
    let mut paths: Vec<PathBuf> = NAMES.into_iter().flat_map(in_each).collect();
    paths.push(host.path("/usr/lib/libcuda.so.1"));
    paths
}

/// The real file is `libcuda.so.<driver version>`. A container may hold a copy under the plain
/// name, with that file beside it.
fn identify(path: &Path) -> Libcuda {
    if path.components().any(|part| part.as_os_str() == "stubs") {
        return Libcuda::Stub;
    }
    let length = |path: &Path| fs::metadata(path).map(|about| about.len()).ok();
    let twin = || {
        let beside = fs::read_dir(path.parent()?)
            .ok()?
            .flatten()
            .map(|entry| entry.path());
        let mut versioned = beside.filter_map(|other| Some((version_in_name(&other)?, other)));
        versioned
            .find(|(_, other)| length(other) == length(path))
            .map(|(version, _)| version)
    };
    version_in_name(path)
        .or_else(twin)
        .map_or(Libcuda::Unversioned, Libcuda::Version)
}

fn version_in_name(path: &Path) -> Option<Version> {
    let version = Version::parse(path.file_name()?.to_str()?.strip_prefix("libcuda.so.")?)?;
    // `.so.1` and WSL2's `.so.1.1` give the interface's version, not the driver's.
    (version.major() > 1).then_some(version)
}
