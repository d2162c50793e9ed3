//! `doctor`, `chart` and `which`.

mod cases;
mod chart;
// The trees are Linux's, and the fake libcuda is found again through /proc.
#[cfg(target_os = "linux")]
mod trees;
mod which;

use std::process::Command;

use serde_json::Value;

use crate::common::{Ran, Sandbox, TINY};

fn json(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"))
}

/// Another process makes the file, since Linux will not run one that a test's thread, or a child
/// forked beside it, still has open for writing.
fn script(sandbox: &Sandbox, name: &str, body: &str) {
    let source = format!("{name}.source");
    sandbox.write(&source, format!("#!/bin/sh\n{body}\n"));
    let mut install = Command::new("install");
    Ran::of(install.args([sandbox.path(&source), sandbox.path(name)])).succeeds();
}

fn fake_nvcc(sandbox: &Sandbox, name: &str, version: &str) {
    script(
        sandbox,
        name,
        &format!(
            "echo 'Cuda compilation tools, release {}, V{version}'",
            &version[..4]
        ),
    );
}

#[test]
fn a_card_that_cannot_be_used_stops_training_and_the_probe() {
    let sandbox = Sandbox::new();
    script(
        &sandbox,
        "nvidia-smi",
        "echo '0x1B0610DE, 580.178.04, NVIDIA GeForce GTX 1080 Ti, 6.1'",
    );
    for words in [&format!("{TINY} --device auto"), "probe"] {
        let mut command = sandbox.command(words);
        // This keeps a real card, if there is one, out of reach.
        command
            .env("PATH", sandbox.root())
            .env("CUDA_VISIBLE_DEVICES", "");
        let ran = Ran::of(&mut command).fails(1, "(or use --device cpu)");
        assert_eq!((ran.stdout.as_str(), ran.stderr.lines().count()), ("", 1));
    }
}
