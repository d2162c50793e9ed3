use std::fs;

use serde_json::{Value, json};

use super::{edit, flip_a_bit, json, says, with_fixtures};
use crate::common::{Ran, Sandbox};

const SEGMENT: &str = "--load run/island.state --save run/island.state --import run/in/a.bin,gone.bin \
    --migrate run/in/a.bin --ladder run/in/a.bin --yard 2 --export run/out/champ.bin \
    --exam run/out/exam.tsv --out run/out/gens.tsv";
const RECORD: &str = "run/out/record.json";

/// A second segment, run as the fleet's planner runs it.
fn segment() -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in ["run/in", "run/out"] {
        fs::create_dir_all(sandbox.path(folder)).expect(folder);
    }
    sandbox.train("--save run/island.state --export run/in/a.bin --record run/first.json");
    sandbox.train(&format!("{SEGMENT} --record {RECORD}"));
    sandbox
}

fn verify(sandbox: &Sandbox, words: &str) -> Ran {
    sandbox.run(&format!("verify --device cpu {words}"))
}

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::rename(sandbox.path(from), sandbox.path(to)).expect(from);
}

#[test]
fn a_state_given_in_place_of_its_record_is_told_as_such() {
    let sandbox = Sandbox::new();
    sandbox.train("--save a.state");
    verify(&sandbox, "a.state").fails(1, "a.state.record.json");
    sandbox.run("report a.state").fails(1, "a.state is a state");
}

#[test]
fn a_segment_that_saved_over_its_input_verifies_and_is_left_alone() {
    let sandbox = segment();
    let names = [
        "island.state",
        "island.state.before",
        "out/champ.bin",
        "out/gens.tsv",
    ];
    let stamps = || {
        names.map(|name| {
            sandbox
                .path(&format!("run/{name}"))
                .metadata()
                .unwrap()
                .modified()
                .unwrap()
        })
    };
    let before = stamps();
    let whole = "verified: 3 generations, the champion, the exam, the saved state\n";
    says(
        &verify(&sandbox, &format!("{RECORD} --threads 1")),
        0,
        whole,
    );
    says(
        &verify(&sandbox, "run/island.state.record.json --gens 9"),
        0,
        whole,
    );
    says(
        &verify(&sandbox, &format!("{RECORD} --gens 2")),
        0,
        "verified: 2 generations\n",
    );
    assert_eq!(stamps(), before);
    says(
        &verify(&sandbox, "run/first.json"),
        0,
        "replaced by a later run's",
    );

    sandbox.train(SEGMENT);
    verify(&sandbox, "run/island.state.record.json").succeeds();
    verify(&sandbox, RECORD).fails(1, "saved over, and its .before copy has changed");
}

#[test]
fn a_record_moves_with_its_folder_and_finds_inputs_that_did_not() {
    let sandbox = segment();
    rename(&sandbox, "run", "it's here");
    let record = "\"it's here/out/record.json\"";
    says(&verify(&sandbox, record), 0, "champ.bin is intact");

    rename(&sandbox, "it's here/in", "elsewhere");
    rename(&sandbox, "it's here/out/champ.bin", "champ.bin");
    verify(&sandbox, record).fails(1, "in/a.bin is missing");
    let ran = verify(&sandbox, &format!("{record} --inputs elsewhere"));
    says(&ran, 0, "champ.bin is not here");
}

#[test]
fn a_flipped_bit_in_any_output_or_input_is_named() {
    let sandbox = segment();
    for (name, cause) in [
        (
            "out/champ.bin",
            "the champion run/out/champ.bin has changed",
        ),
        ("out/exam.tsv", "the exam run/out/exam.tsv has changed"),
        ("out/gens.tsv", "the gens file run/out/gens.tsv has changed"),
        (
            "island.state",
            "the saved state run/out/../island.state has changed",
        ),
        (
            "island.state.before",
            "the loaded state run/out/../island.state",
        ),
        ("in/a.bin", "the import run/out/../in/a.bin has changed"),
    ] {
        flip_a_bit(&sandbox, &format!("run/{name}"));
        verify(&sandbox, RECORD).fails(1, cause);
        flip_a_bit(&sandbox, &format!("run/{name}"));
    }
    verify(&sandbox, RECORD).succeeds();
}

#[test]
fn an_edited_record_is_caught_and_named() {
    let sandbox = segment();
    fs::remove_file(sandbox.path("run/out/champ.bin")).unwrap();
    let (short, long) = (json!("0".repeat(16)), json!("0".repeat(64)));
    for (pointer, value, flags, cause) in [
        (
            "/work/train/generations/1",
            &short,
            "",
            "generation 4 is the first",
        ),
        (
            "/work/train/generations/2",
            &short,
            "--gens 1",
            "result digest",
        ),
        (
            "/work/train/outputs/0/sha256",
            &long,
            "",
            "the champion is the first",
        ),
        ("/result", &long, "", "result digest"),
        (
            "/work/train/settings/seed",
            &json!(2),
            "",
            "generation 3 is the first",
        ),
        ("/work/train/settings/eps", &json!(0), "", "damaged: --eps"),
        (
            "/work/train/first_generation",
            &json!(90),
            "",
            "the first generation",
        ),
    ] {
        edit(
            &sandbox,
            RECORD,
            "run/out/b.json",
            &[(pointer, value.clone())],
        );
        verify(&sandbox, &format!("run/out/b.json {flags}")).fails(1, cause);
    }
}

#[test]
fn a_bench_and_a_run_into_streams_verify() {
    let sandbox = Sandbox::new();
    sandbox.train("--bench --record a.json");
    says(&verify(&sandbox, "a.json"), 0, "verified: 3 generations");
    sandbox.train("--exam /dev/stdout --record a.json");
    says(
        &verify(&sandbox, "a.json"),
        0,
        "verified: 3 generations, the exam",
    );
    assert_eq!(json(&sandbox, "a.json")["machine"]["card"], Value::Null);
}

#[test]
fn another_arithmetic_gets_the_command_that_reproduces_it() {
    let sandbox = with_fixtures();
    let advice = |commit: Value, url: Value, cause: &str| {
        let changes = [
            ("/work/train/arithmetic", json!(99)),
            ("/source/commit", commit),
            ("/toolchain/flake_url", url),
        ];
        edit(&sandbox, "train.json", "b.json", &changes);
        verify(&sandbox, "b.json")
            .fails(1, "arithmetic version 99")
            .fails(1, cause);
    };
    let url = json!("git+https://example.org/crucible");
    advice(
        json!("c0ffee"),
        url,
        "nix run 'git+https://example.org/crucible?rev=c0ffee' -- verify /",
    );
    advice(
        json!("c0ffee"),
        Value::Null,
        "nix run \"git+file://$PWD?rev=c0ffee\" -- verify /",
    );
    advice(json!("$(true)"), Value::Null, "its commit is unknown");
    advice(Value::Null, Value::Null, "its commit is unknown");
}
