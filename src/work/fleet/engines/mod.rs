//! The programs that place, move and retry the work.
//!
//! An engine is given a `Launch`, a folder of numbered jobs. It runs each job's script on one of
//! the hosts, with the device as its argument, and brings back the job's `out` folder. It knows
//! nothing of islands.

mod launch;
mod parallel;
mod slurm;
mod tether;

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub use self::launch::{Job, Launch, SCRIPT, read_log, telling_line};
use super::Node;
use crate::formats::atomic;
use crate::formats::fleet::Folder;
use crate::formats::fleet::health::Host;

#[derive(Clone, Debug)]
pub enum EngineChoice {
    Parallel {
        /// Shell text that starts ssh.
        ssh: String,
    },
    Slurm {
        partition: Option<String>,
    },
}

pub trait Engine: Sync {
    /// The hosts to use when the user names none.
    fn default_hosts(&self) -> Result<Vec<String>>;

    /// Whether work can be kept from one card of a host while the others get some.
    fn picks_cards(&self) -> bool;

    /// Runs the launch's one job once on `host`, with all of that host's cards in sight.
    fn run_on(&self, launch: &Launch, host: &str, timeout: Duration) -> Result<()>;

    /// Runs the launch's jobs on the hosts' devices. A job that fails is no error here: its
    /// tries tell of it.
    fn run(&self, launch: &Launch, hosts: &[&Host], timeout: Duration) -> Result<()>;

    /// Removes what the fleet has left on the hosts.
    fn tidy(&self, launch: &Launch, hosts: &[&Host]) -> Result<()>;
}

impl EngineChoice {
    /// Checks that the engine's programs are installed.
    pub fn open(&self, folder: &Folder, node: &Node) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::Parallel { ssh } => Box::new(parallel::Parallel::open(folder, ssh)?),
            Self::Slurm { partition } => Box::new(slurm::Slurm::open(partition.clone(), node)?),
        })
    }
}

/// Runs a quick command for its output. `package` says what to install if it is missing.
fn ask(command: &mut Command, package: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = match command.stdin(Stdio::null()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("the fleet needs `{program}`, which is not on PATH; install {package}")
        }
        other => other.with_context(|| format!("cannot run `{program}`"))?,
    };
    ensure!(
        output.status.success(),
        "`{program}` failed ({}); check that {package} works here",
        telling_line(&String::from_utf8_lossy(&output.stderr))
            .unwrap_or_else(|| output.status.to_string())
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// `text` as one word of shell. A NUL, the one thing that cannot be quoted, is in no path or
/// argument.
pub fn quote(text: &str) -> String {
    shlex::Quoter::new()
        .allow_nul(true)
        .quote(text)
        .unwrap_or_default()
        .into_owned()
}

pub fn quote_path(path: &Path) -> Result<String> {
    let text = path.to_str();
    let text =
        text.with_context(|| format!("the path {} is not UTF-8; rename it", path.display()))?;
    Ok(quote(text))
}

/// Writes a file of a launch, which need not outlive a crash.
pub fn write_file(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(atomic::folder_of(path))
        .and_then(|()| fs::write(path, text))
        .map_err(atomic::advised)
        .with_context(|| atomic::failure(path))
}
