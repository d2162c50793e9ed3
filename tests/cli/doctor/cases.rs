//! Machines from public bug reports. Each file names its source; the causes are model-labelled.

use std::fs;

use serde_json::Value;

use super::json;
use crate::common::{Sandbox, data};

#[test]
fn every_case_gets_its_diagnosis() {
    let sandbox = Sandbox::new();
    let files: Vec<_> = fs::read_dir(data("cases"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(files.len(), 18);
    for file in files {
        let mut case: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        // The doctor is not shown the answer.
        let expect = case["expect"].take();
        sandbox.write("case.json", case.to_string());
        let ran = sandbox.run("doctor --json --from case.json");
        let report = json(&ran);
        let first = &report["findings"][0];
        assert_eq!(ran.code, Some(i32::from(expect["ok"] == false)), "{file:?}");
        assert_eq!(
            (&report["ok"], &first["cause"]),
            (&expect["ok"], &expect["cause"]),
            "{file:?}"
        );
        let sentence = format!("{} {}", first["message"], first["fix"]).to_lowercase();
        for word in expect["must_mention"].as_array().unwrap() {
            assert!(
                sentence.contains(&word.as_str().unwrap().to_lowercase()),
                "{word} in {sentence}"
            );
        }
        sandbox.write("saved.json", &ran.stdout);
        assert_eq!(
            sandbox.run("doctor --json --from saved.json").stdout,
            ran.stdout,
            "{file:?}"
        );
    }
}

#[test]
fn a_saved_diagnosis_of_format_one_reads_as_plain_text() {
    let sandbox = Sandbox::new();
    let saved = fs::read_to_string(data("doctor-v1.json")).unwrap();
    sandbox.write(
        "saved.json",
        format!("\u{feff}{}", saved.replace('\n', "\r\n")),
    );
    let ran = sandbox.run("doctor --from saved.json").succeeds();
    assert!(
        ran.stdout
            .contains("sound    driver 580.178.04 and CUDA 12.9.86 serve the GeForce GTX 1080 Ti"),
        "{ran:?}"
    );
}

#[test]
fn a_file_that_tells_nothing_exits_two() {
    let sandbox = Sandbox::new();
    let refused = |text: &str, cause: &str| {
        sandbox.write("facts.json", text);
        sandbox.run("doctor --from facts.json").fails(2, cause);
    };
    refused(r#"{"facts": {"cards": ["#, "facts.json does not hold facts");
    refused(r#"{"cards": []}"#, "missing field `facts`");
    refused(r#"{"facts": {"glibc": 2.40}}"#, "a version in quotes");
    refused(r#"{"format": 2, "facts": 7}"#, "its format is 2");
    refused(
        &format!(r#"{{"facts": {{"cards": [{}{{}}]}}}}"#, "{},".repeat(256)),
        "more than 256 cards",
    );
    refused(&" ".repeat(2 << 20), "larger than the limit");
    sandbox
        .run("doctor --from missing.json")
        .fails(2, "missing.json");
    sandbox.write("facts.json", r#"{"facts": {}}"#);
    let ran = sandbox.run("doctor --json --from facts.json");
    assert_eq!((ran.code, &json(&ran)["ok"]), (Some(2), &Value::Null));
}

#[test]
fn facts_cannot_command_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "facts.json",
        r#"{"facts": {"cards": [{"name": "a\u001b[2Jb"}]}}"#,
    );
    let printed = sandbox.run("doctor --from facts.json").stdout;
    assert!(printed.contains("a [2Jb") && !printed.contains('\u{1b}'));
}
