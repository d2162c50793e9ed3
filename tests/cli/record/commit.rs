use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{GIT_ALONE, edit, flip_a_bit, git, json, says};
use crate::common::{Ran, Sandbox};

/// A new repository with the result of a clean build in `runs`, and another file staged.
fn repository(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    git(sandbox.root(), "init");
    sandbox.write("staged.txt", "not ready");
    git(sandbox.root(), "add staged.txt");
    sandbox.write(".gitignore", "runs\n");
    sandbox.write("runs/other.bin", "not an output");
    sandbox.train(&format!(
        "--export 'runs/*.bin' --out runs/gens.tsv --record runs/r.json {flags}"
    ));
    let clean = [
        ("/source/commit", json!("c0ffee")),
        ("/source/dirty", json!(false)),
    ];
    edit(&sandbox, "runs/r.json", "runs/r.json", &clean);
    sandbox
}

fn commit(sandbox: &Sandbox, words: &str) -> Ran {
    Ran::of(sandbox.command(&format!("commit {words}")).envs(GIT_ALONE))
}

fn staged(sandbox: &Sandbox) -> String {
    git(sandbox.root(), "status --porcelain --untracked-files=no")
}

fn trailers(sandbox: &Sandbox) -> String {
    sandbox.write("message", git(sandbox.root(), "log -1 --format=%B"));
    git(sandbox.root(), "interpret-trailers --parse message")
}

#[test]
fn commits_the_record_and_its_small_outputs_alone() {
    let sandbox = repository("--cap 128 --save runs/big.state");
    let ran = commit(&sandbox, "runs/r.json").succeeds();
    assert!(ran.stderr.contains("big.state is over 1 MiB"), "{ran:?}");
    let files = git(sandbox.root(), "ls-tree -r --name-only HEAD");
    assert_eq!(files, "runs/*.bin\nruns/gens.tsv\nruns/r.json");
    assert_eq!(staged(&sandbox), "A  staged.txt");

    let record = json(&sandbox, "runs/r.json");
    let text = |pointer: &str| record.pointer(pointer).and_then(Value::as_str);
    let trailers = trailers(&sandbox);
    for line in [
        "Source: c0ffee".to_owned(),
        format!("Lock: {}", text("/source/cargo_lock").unwrap()),
        format!("Rust: {}", text("/toolchain/rustc").unwrap()),
        format!("CUDA: {}", text("/toolchain/nvcc").unwrap_or("none")),
        "Driver: none".to_owned(),
        "Card: none".to_owned(),
        format!("Result: {}", text("/result").unwrap()),
    ] {
        assert!(
            trailers.lines().any(|found| found == line),
            "{line} in {trailers}"
        );
    }
    says(&commit(&sandbox, "runs/r.json"), 0, "already committed");
    says(
        &sandbox.run("verify --device cpu runs/r.json"),
        0,
        "verified",
    );
}

#[test]
fn a_dirty_or_unknown_source_needs_consent() {
    let sandbox = repository("");
    for (pointer, value, cause, trailer) in [
        (
            "/source/dirty",
            json!(true),
            "a dirty tree",
            "Source: c0ffee (dirty)",
        ),
        (
            "/source/dirty",
            Value::Null,
            "may have been dirty",
            "Source: c0ffee (perhaps dirty)",
        ),
        (
            "/source/commit",
            Value::Null,
            "an unknown commit",
            "Source: unknown",
        ),
    ] {
        edit(&sandbox, "runs/r.json", "runs/b.json", &[(pointer, value)]);
        commit(&sandbox, "runs/b.json")
            .fails(1, cause)
            .fails(1, "--allow-dirty");
        commit(&sandbox, "runs/b.json --allow-dirty").succeeds();
        assert!(trailers(&sandbox).starts_with(trailer));
    }
}

#[test]
fn text_in_a_record_cannot_add_a_trailer() {
    let sandbox = repository("");
    let card = [("/machine/card", json!("GTX\nResult: forged\n\n---"))];
    edit(&sandbox, "runs/r.json", "runs/r.json", &card);
    commit(&sandbox, "runs/r.json -m '# $(a) subject'").succeeds();
    assert_eq!(git(sandbox.root(), "log --format=%s"), "# $(a) subject");
    assert_eq!(trailers(&sandbox).matches("\nResult: ").count(), 1);
}

#[test]
fn a_refusal_leaves_the_repository_as_it_was() {
    let sandbox = repository("");
    let digest = [("/work/train/generations/0", json!("0".repeat(16)))];
    edit(&sandbox, "runs/r.json", "runs/b.json", &digest);
    commit(&sandbox, "runs/b.json").fails(1, "edited");

    sandbox.write(
        ".git/hooks/pre-commit",
        "#!/bin/sh\necho not today; exit 1\n",
    );
    let hook = sandbox.path(".git/hooks/pre-commit");
    fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
    commit(&sandbox, "runs/r.json").fails(1, "not today");

    flip_a_bit(&sandbox, "runs/*.bin");
    commit(&sandbox, "runs/r.json").fails(1, "the champion runs/*.bin has changed");
    assert_eq!(staged(&sandbox), "A  staged.txt");
    assert_eq!(git(sandbox.root(), "rev-list --all"), "");

    let outside = Sandbox::new();
    let words = format!("'{}'", sandbox.path("runs/r.json").display());
    git(outside.root(), "init");
    commit(&outside, &words).fails(1, "outside the repository");
}
