//! Running an engine's program so that it ends when the controller does, even by `kill -9`.

use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wait_timeout::ChildExt;

use super::Launch;

/// A watcher reads a pipe that only the controller holds. A line means that the work is over; an
/// end with no line means that the controller has gone or given up, and runs `$2` first. Either
/// way the watcher then ends its own process group, and with it the work, `$1`. Linux's parent-death
/// signal would do less: macOS lacks it, and it could not cancel a queued job.
const WATCHER: &str = r#"
exec 3<&0
(read -r _ <&3 || eval "$2"; kill 0) &
exec </dev/null 3<&-
eval "$1"
"#;
const POLL: Duration = Duration::from_millis(100);

/// Whether to go on waiting for a program that is still running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    Wait,
    Done,
    Abandon,
}

impl Watch {
    /// Waits up to `deadline`.
    pub fn until(deadline: Instant) -> Self {
        if Instant::now() < deadline {
            Self::Wait
        } else {
            Self::Abandon
        }
    }
}

/// Runs the shell text `work` in the launch's folder, until it ends or `watch` says otherwise.
/// `abandon` is shell text that takes back unfinished work.
pub fn run(launch: &Launch, work: &str, abandon: &str, watch: impl Fn() -> Watch) -> Result<()> {
    let supervise = || -> std::io::Result<()> {
        let log = File::create(launch.log_path())?;
        let mut child = Command::new("sh")
            .args(["-c", WATCHER, "sh", work, abandon])
            .current_dir(&launch.folder)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()?;
        let pipe = child.stdin.take();
        let mut verdict = Watch::Wait;
        while verdict == Watch::Wait && child.wait_timeout(POLL)?.is_none() {
            verdict = watch();
        }
        if let Some(mut pipe) = pipe
            && (verdict == Watch::Done || watch() == Watch::Done)
        {
            // A watcher that has already gone needs no word.
            let _ = pipe.write_all(b"\n");
        }
        child.wait().map(drop)
    };
    supervise().with_context(|| format!("cannot run an engine in {}", launch.folder.display()))
}
