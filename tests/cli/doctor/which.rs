use serde_json::json;

use super::{fake_nvcc, script};
use crate::common::{Ran, Sandbox};

/// `which` where the driver lists an Ada and a Pascal card.
fn which(flags: &str, toolkit: &str, sms: &str) -> Ran {
    let sandbox = Sandbox::new();
    fake_nvcc(&sandbox, "nvcc", toolkit);
    script(&sandbox, "nvidia-smi", "printf '8.9\\n6.1\\n'");
    let mut command = sandbox.command(&format!("which {flags}"));
    Ran::of(
        command
            .env("PATH", sandbox.root())
            .env_remove("NVCC")
            .env("CRUCIBLE_SM", sms),
    )
}

#[test]
fn it_builds_for_the_cards_that_the_driver_lists() {
    let answer = super::json(&which("--json", "12.9.86", "").succeeds());
    assert_eq!(
        (&answer["builds"], &answer["source"]),
        (&json!([61, 89]), &json!("driver"))
    );
    assert_eq!(answer["format"], 1);
    assert_eq!(answer["pinned_toolkit"], "12.9");
}

#[test]
fn the_guard_refuses_unless_the_variable_leaves_the_old_card_out() {
    let refused = which("", "13.4.92", "");
    assert_eq!(
        refused.stderr,
        "crucible: CUDA 13 cannot build for sm_61: keep CUDA 12 on this card\n"
    );
    assert_eq!(refused.code, Some(1));
    let text = which("", "13.4.92", "89").succeeds().stdout;
    assert!(
        text.contains("building for sm_89 with CUDA 13.4.92: CRUCIBLE_SM says so"),
        "{text}"
    );
    assert!(text.contains("crucible-sm89, with CUDA 13.4"), "{text}");
    assert!(
        which("", "13.4.92", "cpu")
            .succeeds()
            .stdout
            .contains("CPU alone")
    );
    which("", "13.4.92", "ada").fails(1, "CRUCIBLE_SM holds \"ada\"");
}
