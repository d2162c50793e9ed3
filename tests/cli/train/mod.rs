//! Training, as its users run it.

mod champions;
mod demo;
mod flags;
mod interruptions;
mod lines;
mod reference;
mod refusals;
mod sameness;

use std::fs;
use std::process::Command;

use crate::common::{PROGRAM, Ran, Sandbox, TINY, data};

const NET_BYTES: usize = 8844;
const HEADER_BYTES: usize = 28;

/// A sandbox that holds the original's champion as `seed7.bin` and its state as `seed7.state`.
fn stocked() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("seed7.bin", fs::read(data("seed7-champion.bin")).unwrap());
    sandbox.write("seed7.state", fs::read(data("seed7-v1.state")).unwrap());
    sandbox
}

/// A tiny run under the shell's `limits`, such as `ulimit -f 8`.
fn limited(sandbox: &Sandbox, limits: &str, flags: &str) -> Ran {
    let script = format!("{limits}; exec \"$0\" {TINY} --threads 1 {flags}");
    let mut shell = Command::new("sh");
    Ran::of(
        shell
            .args(["-c", &script, PROGRAM])
            .current_dir(sandbox.root()),
    )
}

/// The run must have ended in one line, before anything that the planner takes for success.
#[track_caller]
fn assert_refused(ran: Ran, code: i32, cause: &str) {
    let ran = ran.fails(code, cause);
    assert_eq!(ran.stdout, "");
    assert!(ran.stderr.starts_with("crucible: "), "{}", ran.stderr);
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
}

/// Word number `index` of a state's header.
fn word(state: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(state.as_chunks().0[index])
}

fn generation_of(sandbox: &Sandbox, state: &str) -> u32 {
    word(&sandbox.read(state), 4)
}

/// The fields of each row below a table's header.
fn rows(sandbox: &Sandbox, table: &str) -> Vec<Vec<String>> {
    let fields = |line: &str| line.split('\t').map(str::to_owned).collect();
    sandbox.text(table).lines().skip(1).map(fields).collect()
}

fn generations_in(sandbox: &Sandbox, table: &str) -> Vec<u32> {
    let rows = rows(sandbox, table);
    assert!(rows.iter().all(|row| row.len() == 12), "{rows:?}");
    rows.iter().map(|row| row[0].parse().unwrap()).collect()
}

/// Every file in the folder, hidden ones too.
fn names_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}
