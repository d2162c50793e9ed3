//! Runs the real program.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

fn probe(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_burn-probe"));
    command.current_dir(folder).args(arguments);
    command.env_remove("RUST_BACKTRACE");
    command
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn passes_and_records(arguments: &[&str], device: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let mut command = probe(folder.path(), arguments);
    let output = command.args(["--record", "burn.json"]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let lines: Vec<&str> = text(&output.stdout).lines().collect();
    assert_eq!(lines.len(), 6, "{lines:?}");
    assert!(lines[0].ends_with("-> ok"), "{lines:?}");
    assert!(lines[5].ends_with("-> learning"), "{lines:?}");

    let json = fs::read(folder.path().join("burn.json")).unwrap();
    let record: Value = serde_json::from_slice(&json).unwrap();
    assert_eq!(record["machine"]["device"], device);
    assert_eq!(record["toolchain"]["libraries"]["burn"], "0.22.1");
    assert!(record["toolchain"]["libraries"]["cubecl"].is_string());
    let losses = record["work"]["burn-probe"]["losses"].as_array().unwrap();
    assert_eq!(losses.len(), 200);
    let printed = format!("step 150: loss {:.4}", losses[150].as_f64().unwrap());
    assert_eq!(lines[4], printed);
    output
}

#[test]
fn passes_on_the_cpu() {
    let output = passes_and_records(&["--cpu"], "cpu");
    assert_eq!(text(&output.stderr), "");
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn passes_on_a_card_and_is_silent_at_exit() {
    let output = passes_and_records(&[], "cuda");
    let mut notes = text(&output.stderr).lines();
    assert!(notes.all(|note| note.contains("TF32")), "{output:?}");
}

#[test]
fn no_card_is_one_sentence() {
    let mut command = probe(Path::new("."), &[]);
    let output = command.env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(
        text(&output.stderr),
        "burn-probe: Burn finds no NVIDIA card; run `crucible doctor` to learn why, or pass --cpu\n"
    );
}

#[test]
fn a_record_that_cannot_be_written_is_refused_before_the_work() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["--cpu", "--record", "missing/burn.json"];
    let output = probe(folder.path(), &arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(text(&output.stdout), "");
    assert!(text(&output.stderr).contains("missing"), "{output:?}");
}
