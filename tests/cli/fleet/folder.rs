//! Flags, `status`, and what a controller makes of a stored folder before it needs an engine.

use std::fs::{self, File};

use super::rig;
use crate::common::{Ran, Sandbox, data};

const RESUME: &str = "fleet --dir f --rounds 3";
const CHAMPION: &str = "f/segments/x-b-0002/champ.bin";

/// A sandbox whose `f` is a copy of a finished fleet of format 1, without its states.
fn stored() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, bytes) in rig::files_under(&data("fleet")) {
        sandbox.write(&format!("f/{name}"), bytes);
    }
    sandbox
}

#[test]
fn bad_flags_are_refused_before_a_folder_is_made() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--islands 0", "--islands"),
        ("--hosts a,b,a", r#""a" twice"#),
        ("--hosts ,", "names no host"),
        ("--hosts 'a\nb'", "control character"),
        ("--command ' '", "--command is empty"),
        ("--ssh \"ssh 'open\"", "open quote"),
        ("--partition cards", "--engine slurm"),
        ("-- --save x", "names each segment's files itself"),
        ("-- --gens 0", "--gens of 1 or more"),
        ("-- --eps 999", "--eps"),
        ("-- --nonsense", "--nonsense"),
    ] {
        sandbox
            .run(&format!("fleet --dir f {flags}"))
            .fails(2, cause);
    }
    assert!(!sandbox.path("f").exists());
}

#[test]
fn a_folder_of_other_files_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("f/scratch/thesis.txt", "mine");
    sandbox.run("fleet --dir f").fails(1, "holds other files");
    sandbox
        .run("fleet status --dir f")
        .fails(1, "not a fleet's folder");
    assert_eq!(rig::files_under(&sandbox.path("f")).len(), 1);
}

#[test]
fn a_missing_engine_is_named() {
    let sandbox = Sandbox::new();
    for (engine, cause) in [
        ("parallel", "install GNU parallel"),
        ("slurm", "install Slurm"),
    ] {
        let mut command = sandbox.command(&format!("fleet --dir f --engine {engine}"));
        Ran::of(command.env("PATH", sandbox.root())).fails(1, cause);
    }
}

#[test]
fn status_shows_each_island() {
    let shown = stored().run("fleet status --dir f").succeeds().stdout;
    assert_eq!(shown, include_str!("../../data/fleet-status.txt"));
}

#[test]
fn milestones_and_lineage_are_worked_out_again_from_the_segments() {
    let sandbox = stored();
    let before = rig::results(&sandbox.path("f"));
    let lineage = sandbox.text("f/lineage.tsv");
    fs::remove_dir_all(sandbox.path("f/milestones")).unwrap();
    sandbox.write("f/lineage.tsv", &lineage[..100]);
    sandbox
        .run("fleet status --dir f")
        .fails(1, "writes it anew");
    let ran = sandbox.run(RESUME).succeeds();
    assert!(ran.stderr.contains("already finished round 3"), "{ran:?}");
    assert!(rig::results(&sandbox.path("f")) == before);
    assert_eq!(sandbox.text("f/lineage.tsv"), lineage);
}

#[test]
fn other_flags_than_the_folders_are_refused_by_name() {
    let sandbox = stored();
    sandbox
        .run(&format!(
            "{RESUME} -- {} --yard 2 --exam-eps 64 --seed 1",
            rig::TRAINING
        ))
        .succeeds();
    let changed = format!(
        "{RESUME} --islands 5 -- {} --yard 2 --exam-eps 64 --seed 1 --pop 32",
        rig::TRAINING
    );
    sandbox
        .run(&changed)
        .fails(1, "--islands 3 (not 5), --pop 16 (not 32)");
}

#[test]
fn two_controllers_cannot_share_a_folder() {
    let sandbox = stored();
    let lock = File::create(sandbox.path("f/controller.lock")).unwrap();
    lock.lock().unwrap();
    sandbox
        .run(RESUME)
        .fails(1, "another controller is running");
    assert_eq!(rig::status(&sandbox, "f")["running"], true);
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let sandbox = stored();
    sandbox.write("f/fleet.json", r#"{"version": 2}"#);
    sandbox.run(RESUME).fails(1, "fleet format 2");
    sandbox
        .run("fleet status --dir f")
        .fails(1, "fleet format 2");
}

#[test]
fn a_file_cut_short_flipped_or_huge_is_named_and_nothing_is_removed() {
    let sandbox = stored();
    let files = [
        "champ.bin",
        "exam.tsv",
        "gens.tsv",
        "record.json",
        "receipt.json",
    ];
    let files = files.map(|name| CHAMPION.replace("champ.bin", name));
    for name in files.iter().map(String::as_str).chain(["f/fleet.json"]) {
        let sound = sandbox.read(name);
        let mut flipped = sound.clone();
        flipped[0] ^= 1;
        for damaged in [&sound[..sound.len() / 2], &flipped] {
            sandbox.write(name, damaged);
            sandbox.run(RESUME).fails(1, name);
        }
        File::create(sandbox.path(name))
            .unwrap()
            .set_len(1 << 40)
            .unwrap();
        sandbox.run(RESUME).fails(1, name);
        sandbox.write(name, sound);
    }
    assert!(rig::results(&sandbox.path("f")) == rig::results(&data("fleet")));
}
