use serde_json::{Value, json};

use super::{edit, json, says, with_fixtures};
use crate::common::Sandbox;

#[test]
fn the_same_work_in_other_places_is_identical() {
    let sandbox = Sandbox::new();
    sandbox.train("--threads 1 --save a.state --export a.bin --exam a.tsv --out a.gens");
    sandbox.train("--threads 2 --save b.state --export b.bin --record b.json");
    let ran = sandbox.run("compare a.state.record.json b.json").succeeds();
    let lines = [
        "               a.state.record.json  b.json",
        "machine",
        "  CPU threads  1                    2",
        "identical: 3 generations, the champion, the saved state",
    ];
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), lines);
}

#[test]
fn other_settings_or_inputs_are_other_work() {
    let sandbox = Sandbox::new();
    sandbox.train("--record a.json --export a.bin");
    for (flags, cause) in [
        ("--seed 2", "--seed is 1 in a.json and 2 in b.json"),
        ("--gens 2", "--gens is 3 in a.json and 2 in b.json"),
        ("--import a.bin", "import 1 is absent in a.json"),
        (
            "--bench",
            "the work is training in a.json and a bench in b.json",
        ),
    ] {
        sandbox.train(&format!("--record b.json {flags}"));
        says(
            &sandbox.run("compare a.json b.json"),
            2,
            &format!("not the same work: {cause}"),
        );
    }
}

#[test]
fn the_first_part_that_differs_is_named() {
    let sandbox = with_fixtures();
    let (short, long) = (json!("0".repeat(16)), json!("0".repeat(64)));
    let check = |record: &str, changes: &[(&str, Value)], code: i32, text: &str| {
        edit(&sandbox, record, "b.json", changes);
        says(
            &sandbox.run(&format!("compare {record} b.json")),
            code,
            text,
        );
    };
    let later = [
        ("/work/train/generations/1", short.clone()),
        ("/work/train/generations/2", short),
        ("/work/train/outputs/0/sha256", long.clone()),
    ];
    // The fixture carries on from generation 3.
    check(
        "train.json",
        &later,
        1,
        "different: generation 4 is the first",
    );
    check(
        "train.json",
        &later[2..],
        1,
        "different: the champion is the first",
    );
    check(
        "train.json",
        &[("/result", long.clone())],
        1,
        "b.json: its result digest",
    );
    check(
        "train.json",
        &[("/work/train/arithmetic", json!(99))],
        2,
        "arithmetic version",
    );
    check(
        "probe.json",
        &[("/work/probe/stages/2/sha256", long)],
        1,
        "different: stage adam",
    );
    check(
        "probe.json",
        &[("/toolchain/nvcc", json!("13.4.92"))],
        0,
        "13.4.92",
    );
    says(
        &sandbox.run("compare train.json probe.json"),
        2,
        "not the same work",
    );
}

#[test]
fn burn_is_judged_by_a_tolerance() {
    let sandbox = with_fixtures();
    says(
        &sandbox.run("compare probe.json burn.json"),
        0,
        "within tolerance",
    );
    says(
        &sandbox.run("compare train.json burn.json"),
        2,
        "not the same work",
    );
    let losses = json(&sandbox, "probe.json")["work"]["probe"]["losses"].take();
    let off =
        |step: usize, percent: f64| json!(losses[step].as_f64().unwrap() * (1.0 + percent / 100.0));
    for (key, value, code, text) in [
        (
            "losses/19",
            off(19, 0.019),
            0,
            "0.0190% apart before step 20",
        ),
        ("losses/19", off(19, 0.021), 1, "the loss at step 19"),
        (
            "losses/20",
            off(20, 9.9),
            0,
            "9.9000% apart before step 200",
        ),
        ("losses/199", off(199, 10.1), 1, "the loss at step 199"),
        ("losses/7", Value::Null, 1, "b.json has no loss at step 7"),
        ("losses", json!([]), 1, "b.json has no loss at step 0"),
        ("losses/199", json!(1.0), 1, "not learning in b.json"),
        (
            "product_error",
            json!(0.002),
            1,
            "stage product is wrong in b.json",
        ),
    ] {
        edit(
            &sandbox,
            "burn.json",
            "b.json",
            &[(&format!("/work/burn-probe/{key}"), value)],
        );
        says(&sandbox.run("compare b.json probe.json"), code, text);
    }
}

#[test]
fn an_unreadable_record_is_not_a_different_result() {
    let sandbox = with_fixtures();
    let refused = |name: &str, cause: &str| {
        let ran = sandbox
            .run(&format!("compare train.json {name}"))
            .fails(2, cause);
        assert!(
            ran.stderr.contains(name) && ran.stderr.lines().count() == 1,
            "{ran:?}"
        );
    };
    refused("none.json", "No such file");
    sandbox.write("short.json", &sandbox.read("train.json")[..900]);
    refused("short.json", "damaged");
    sandbox.write("other.json", "{}");
    refused("other.json", "not a crucible record");
    edit(
        &sandbox,
        "train.json",
        "new.json",
        &[("/version", json!(2)), ("/work", json!(0))],
    );
    refused("new.json", "version 2");
    let libraries = (0..1001).map(|number| (number.to_string(), "1")).collect();
    edit(
        &sandbox,
        "train.json",
        "long.json",
        &[("/toolchain/libraries", libraries)],
    );
    refused("long.json", "more than 1000");
    let huge = std::fs::File::create(sandbox.path("huge.json")).unwrap();
    huge.set_len(1 << 36).unwrap();
    refused("huge.json", "limit");
}

#[test]
fn a_record_saved_on_windows_reads_the_same() {
    let sandbox = with_fixtures();
    let text = sandbox.text("train.json").replace('\n', "\r\n\r\n");
    sandbox.write("b.json", format!("\u{feff}{text}"));
    says(&sandbox.run("compare train.json b.json"), 0, "identical");
}
