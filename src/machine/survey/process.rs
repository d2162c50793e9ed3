//! Asking a program that may hang or crash.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Long enough for any healthy tool that only prints what it knows.
pub const PATIENCE: Duration = Duration::from_secs(5);

const OUTPUT_BYTES_MAX: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(2);
const DRAIN: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Crashed,
    Hung,
    NotStarted,
}

pub struct Answer {
    pub ending: Ending,
    /// All that it printed on stdout, however it ended.
    pub text: String,
}

impl Answer {
    /// The text, if the program succeeded.
    pub fn ok(self) -> Option<String> {
        (self.ending == Ending::Exited(0)).then_some(self.text)
    }
}

/// Runs `command`, and gives up on it after `patience`.
pub fn ask(command: &mut Command, patience: Duration) -> Answer {
    command
        .env("LC_ALL", "C")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let Ok(mut child) = command.spawn() else {
        return Answer {
            ending: Ending::NotStarted,
            text: String::new(),
        };
    };
    // Chunks come as they are read, since a grandchild may hold the pipe open for ever.
    let (sender, chunks) = mpsc::channel::<Vec<u8>>();
    if let Some(stdout) = child.stdout.take() {
        thread::spawn(move || {
            let mut stdout = stdout.take(OUTPUT_BYTES_MAX);
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = stdout.read(&mut chunk) {
                let _ = sender.send(chunk[..length].to_vec());
            }
        });
    }
    let deadline = Instant::now() + patience;
    let ending = loop {
        match child.try_wait() {
            Ok(Some(status)) if status.signal().is_some() => break Ending::Crashed,
            Ok(Some(status)) => break Ending::Exited(status.code().unwrap_or(1)),
            Ok(None) if Instant::now() < deadline => thread::sleep(POLL),
            _ => {
                // A process stuck inside the driver outlives even SIGKILL, so only a thread waits.
                let _ = child.kill();
                thread::spawn(move || child.wait());
                break Ending::Hung;
            }
        }
    };
    let deadline = Instant::now() + DRAIN;
    let mut bytes = Vec::new();
    while let Ok(chunk) = chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        bytes.extend(chunk);
    }
    Answer {
        ending,
        text: String::from_utf8_lossy(&bytes).into_owned(),
    }
}
