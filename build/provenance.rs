//! Hands the program its source and Rust toolchain as `CRUCIBLE_BUILD_*` variables.
//!
//! A fact that cannot be learned is left empty. `src/work/provenance` reads them back.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::Value;
use sha2::{Digest, Sha256};

#[derive(Debug, Default, PartialEq)]
pub struct Revision {
    pub commit: Option<String>,
    /// Whether a tracked file differs from the commit, which is also what Nix calls dirty.
    pub dirty: Option<bool>,
    /// The files whose change can change the answer.
    pub watched: Vec<PathBuf>,
}

/// For a package at the top of its repository.
pub fn emit() -> Result<()> {
    emit_below(Path::new("."))
}

/// For a package whose repository's top is `top`, as seen from the package.
pub fn emit_below(top: &Path) -> Result<()> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").context("build with cargo")?);
    let revision = revision(&package.join(top));
    revision.watched.iter().for_each(|path| watch(path));
    set("COMMIT", revision.commit);
    set("DIRTY", revision.dirty.map(|dirty| dirty.to_string()));
    set("LOCK", lock_digest(&package.join("Cargo.lock")));
    set("RUSTC", rustc_version());
    set("TARGET", env::var("TARGET").ok());
    set("PROFILE", env::var("PROFILE").ok());
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").ok();
    set("RUSTFLAGS", flags.map(|flags| flags.replace('\x1f', " ")));
    let shell = watched_variable("CRUCIBLE_NIX_SHELL");
    set("BUILDER", Some(builder(shell.is_some()).to_owned()));
    set("FLAKE_INPUTS", shell.as_deref().and_then(flake_inputs));
    Ok(())
}

fn set(name: &str, value: Option<String>) {
    let line = value.unwrap_or_default().replace(['\r', '\n'], " ");
    println!("cargo::rustc-env=CRUCIBLE_BUILD_{name}={line}");
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn watched_variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn builder(in_flake_shell: bool) -> &'static str {
    if watched_variable("IN_NIX_SHELL").is_some() || in_flake_shell {
        "nix-shell"
    } else if env::var_os("NIX_BUILD_TOP").is_some() {
        "nix"
    } else {
        "host"
    }
}

fn flake_inputs(shell_file: &str) -> Option<String> {
    Some(read_json(Path::new(shell_file))?.get("inputs")?.to_string())
}

fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn lock_digest(lock: &Path) -> Option<String> {
    let digest = Sha256::digest(fs::read(lock).ok()?);
    watch(lock);
    Some(digest.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn rustc_version() -> Option<String> {
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    printed(rustc.arg("--version").output().ok()?)
}

fn printed(output: Output) -> Option<String> {
    let text = String::from_utf8_lossy(&output.stdout);
    output.status.success().then(|| text.trim_end().to_owned())
}

/// The commit of the source in `top`. A repository further up is somebody else's, and is not asked.
pub fn revision(top: &Path) -> Revision {
    packaged(top)
        .or_else(|| checked_out(top))
        .unwrap_or_else(|| Revision {
            commit: head_without_git(&top.join(".git")),
            ..Revision::default()
        })
}

/// What `cargo package` noted.
fn packaged(top: &Path) -> Option<Revision> {
    let note = read_json(&top.join(".cargo_vcs_info.json"))?;
    Some(Revision {
        commit: note["git"]["sha1"].as_str().map(str::to_owned),
        dirty: Some(note["git"]["dirty"] == true),
        watched: Vec::new(),
    })
}

fn checked_out(top: &Path) -> Option<Revision> {
    let ask = |arguments: &[&str]| printed(git(top, arguments)?);
    let commit = ask(&["rev-parse", "--verify", "HEAD"])?;
    let difference = git(top, &["diff", "--quiet", "--no-ext-diff", "HEAD", "--"])?;
    let dirty = match difference.status.code() {
        Some(0) => Some(false),
        Some(1) => Some(true),
        _ => None,
    };
    let tracked = ask(&["ls-files", "-z"])?;
    // Cargo reruns a script for ever if it watches a missing file, so only existing refs are named.
    let refs = ["HEAD", "refs/heads", "packed-refs", "reftable"]
        .into_iter()
        .filter_map(|name| Some(top.join(ask(&["rev-parse", "--git-path", name])?)))
        .filter(|path| path.exists());
    let watched = (tracked.split_terminator('\0'))
        .filter(|name| !name.contains('\n'))
        .map(|name| top.join(name))
        .chain(refs)
        .collect();
    Some(Revision {
        commit: Some(commit),
        dirty,
        watched,
    })
}

fn git(top: &Path, arguments: &[&str]) -> Option<Output> {
    Command::new("git")
        .current_dir(top)
        // A hook that runs cargo would otherwise lend it another repository's index.
        .env_remove("GIT_INDEX_FILE")
        .args(["--git-dir=.git", "--work-tree=.", "--no-optional-locks"])
        .args(arguments)
        .output()
        .ok()
}

/// `cargo install --git` clones without the git program, so that may not be installed.
fn head_without_git(repository: &Path) -> Option<String> {
    let read = |name: &str| fs::read_to_string(repository.join(name)).ok();
    let head = read("HEAD")?;
    let commit = match head.trim().strip_prefix("ref: ") {
        Some(branch) => read(branch)?,
        None => head,
    };
    Some(commit.trim().to_owned())
}
