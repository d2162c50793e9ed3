//! How the build script learns which commit it is building.

use std::fs;
use std::path::Path;

use super::git;

#[expect(dead_code, reason = "only the build script emits")]
#[expect(clippy::print_stdout, reason = "cargo reads a build script's stdout")]
#[path = "../../../build/provenance.rs"]
mod provenance;

fn known(top: &Path) -> (Option<String>, Option<bool>) {
    let revision = provenance::revision(top);
    (revision.commit, revision.dirty)
}

#[test]
fn a_checkout_knows_its_commit_and_whether_a_tracked_file_changed() {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path();
    fs::write(top.join("Cargo.toml"), "a").unwrap();
    git(top, "init");
    assert_eq!(known(top), (None, None));
    git(top, "add .");
    git(top, "commit -m first");
    let commit = Some(git(top, "rev-parse HEAD"));

    // `cargo install --git` leaves this file in its checkout.
    fs::write(top.join(".cargo-ok"), "").unwrap();
    assert_eq!(known(top), (commit.clone(), Some(false)));
    fs::write(top.join("Cargo.toml"), "b").unwrap();
    assert_eq!(known(top), (commit, Some(true)));

    let watched = provenance::revision(top).watched;
    for name in ["Cargo.toml", ".git/HEAD", ".git/refs/heads"] {
        assert!(watched.contains(&top.join(name)), "{name} in {watched:?}");
    }
}

#[test]
fn an_enclosing_repository_is_never_taken_for_the_source() {
    let folder = tempfile::tempdir().unwrap();
    let package = folder.path().join("crucible");
    fs::create_dir(&package).unwrap();
    fs::write(package.join("Cargo.toml"), "a").unwrap();
    for step in ["init", "add .", "commit -m home"] {
        git(folder.path(), step);
    }
    assert_eq!(known(&package), (None, None));

    let note = package.join(".cargo_vcs_info.json");
    fs::write(&note, r#"{"git": {"sha1": "abc"}}"#).unwrap();
    assert_eq!(known(&package), (Some("abc".into()), Some(false)));
    fs::write(&note, r#"{"git": {"sha1": "abc", "dirty": true}}"#).unwrap();
    assert_eq!(known(&package), (Some("abc".into()), Some(true)));
}
