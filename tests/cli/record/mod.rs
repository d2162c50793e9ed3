//! Records, and the commands that make, check and commit them.

mod commit;
mod compare;
mod probe;
mod source;
mod verify;
mod version;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::{Ran, Sandbox, data};

/// Keeps the developer's own git settings out of a test.
const GIT_ALONE: [(&str, &str); 6] = [
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_AUTHOR_NAME", "test"),
    ("GIT_AUTHOR_EMAIL", "test@example.org"),
    ("GIT_COMMITTER_NAME", "test"),
    ("GIT_COMMITTER_EMAIL", "test@example.org"),
];

#[track_caller]
fn git(folder: &Path, words: &str) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).envs(GIT_ALONE);
    git.args(shlex::split(words).expect("balanced quotes"));
    Ran::of(&mut git).succeeds().stdout.trim().to_owned()
}

#[track_caller]
fn json(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_slice(&sandbox.read(name)).expect(name)
}

/// Writes `to` as a copy of the record `from` in which each JSON pointer has a new value.
#[track_caller]
fn edit(sandbox: &Sandbox, from: &str, to: &str, changes: &[(&str, Value)]) {
    let mut record = json(sandbox, from);
    for (pointer, value) in changes {
        *record.pointer_mut(pointer).expect(pointer) = value.clone();
    }
    sandbox.write(to, record.to_string());
}

fn flip_a_bit(sandbox: &Sandbox, name: &str) {
    let mut bytes = sandbox.read(name);
    bytes[40] ^= 1;
    sandbox.write(name, bytes);
}

/// A sandbox that holds a record of each kind, as the first release wrote them.
fn with_fixtures() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["train.json", "probe.json", "burn.json"] {
        let bytes = std::fs::read(data("records-v1").join(name)).expect(name);
        sandbox.write(name, bytes);
    }
    sandbox
}

/// The command must have exited with `code` and printed `text` on stdout.
#[track_caller]
fn says(ran: &Ran, code: i32, text: &str) {
    assert!(
        ran.code == Some(code) && ran.stdout.contains(text),
        "{code}, {text:?}: {ran:#?}"
    );
}
