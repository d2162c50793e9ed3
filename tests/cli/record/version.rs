use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::says;
use crate::common::{PROGRAM, Ran, Sandbox};

fn version(sandbox: &Sandbox) -> Value {
    let mut command = sandbox.command("version --json");
    let ran = Ran::of(command.env("CRUCIBLE_NIX_BUILD", "nix.json")).succeeds();
    serde_json::from_str(&ran.stdout).expect("JSON")
}

#[test]
fn names_the_lock_and_the_compilers_as_a_record_does() {
    let sandbox = Sandbox::new();
    let lock = Sha256::digest(include_bytes!("../../../Cargo.lock"));
    let lock: String = lock.iter().map(|byte| format!("{byte:02x}")).collect();
    says(&sandbox.run("version"), 0, &lock);

    let version = version(&sandbox);
    assert_eq!(version["source"]["cargo_lock"], lock);
    assert!(
        version["toolchain"]["rustc"]
            .as_str()
            .unwrap()
            .starts_with("rustc 1.")
    );
    assert!(version["toolchain"]["host_compiler"].is_string());
    sandbox.train("--record a.json");
    let record = super::json(&sandbox, "a.json");
    assert_eq!(record["source"], version["source"]);
    assert_eq!(record["toolchain"], version["toolchain"]);
    assert_eq!(record["work"]["train"]["arithmetic"], version["arithmetic"]);
}

#[test]
fn nix_is_believed_only_about_the_running_program() {
    let sandbox = Sandbox::new();
    let plain = version(&sandbox);
    let inputs = json!({"nixpkgs": {"rev": "f9a7", "nar_hash": "sha256-Wojg"}});
    let wrapped = |executable: &str| {
        let nix = json!({
            "executable": executable, "store_path": "/nix/store/a-crucible", "commit": "c0ffee",
            "dirty": true, "flake_url": null, "inputs": inputs,
        });
        sandbox.write("nix.json", nix.to_string());
        version(&sandbox)
    };
    assert_eq!(wrapped("/bin/sh"), plain);
    let version = wrapped(PROGRAM);
    assert_eq!(version["source"]["commit"], "c0ffee");
    assert_eq!(version["source"]["dirty"], true);
    assert_eq!(version["toolchain"]["builder"], "nix");
    assert_eq!(version["toolchain"]["store_path"], "/nix/store/a-crucible");
    assert_eq!(version["toolchain"]["flake_inputs"], inputs);
}
