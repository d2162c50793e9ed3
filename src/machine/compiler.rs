//! nvcc, and the host compiler and C library that it would build with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Host;
use super::facts::{Facts, Seen};
use super::survey::nvcc;
use super::survey::process::{self, PATIENCE};
use crate::compat::Version;

/// The maths functions that clash with an unpatched toolkit's, and the glibc that added each.
const CLASHES: [(&str, &str); 2] = [("cospi", "2.41"), ("rsqrt", "2.42")];
/// Where `include` is, seen from the toolkit's folder.
const INCLUDE_FOLDERS: [&str; 3] = [
    "include",
    "targets/x86_64-linux/include",
    "targets/sbsa-linux/include",
];

pub fn gather(host: &Host, facts: &mut Facts) {
    let nvcc = nvcc::find(host);
    match &nvcc {
        Ok(found) => facts.toolkit = found.as_ref().map(|nvcc| nvcc.version.clone()).into(),
        Err(error) => facts.nvcc_failure = Some(error.to_string()),
    }
    let nvcc = nvcc.ok().flatten().map(|nvcc| nvcc.path);
    facts.nvcc = nvcc.as_deref().map(|path| host.name_of(path));

    // nvcc may be wrapped or set to use another compiler than the one on PATH, so it is asked first.
    let through_nvcc = nvcc
        .as_deref()
        .and_then(|nvcc| macros(nvcc, &["-Xcompiler", "-dM"]));
    let gcc = host.on_path("gcc");
    let text = through_nvcc
        .or_else(|| macros(gcc.as_deref()?, &["-dM"]))
        .unwrap_or_default();
    let ask = |program: Option<PathBuf>, argument: &str| {
        process::ask(Command::new(program?).arg(argument), PATIENCE).ok()
    };
    let gcc_version = defined(
        &text,
        &["__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"],
    )
    .or_else(|| Version::parse(&ask(gcc.clone(), "-dumpversion")?));
    facts.gcc = match gcc_version {
        // clang calls itself gcc 4.2.
        _ if text.contains("#define __clang__ ") => Seen::Unknown,
        None if gcc.is_some() => Seen::Unknown,
        found => found.into(),
    };
    facts.glibc = defined(&text, &["__GLIBC__", "__GLIBC_MINOR__"])
        .or_else(|| Version::find(&ask(host.program("getconf"), "GNU_LIBC_VERSION")?));
    if let (Some(nvcc), Some(glibc)) = (&nvcc, &facts.glibc) {
        facts.toolkit_headers_patched =
            maths_header(host, nvcc).and_then(|header| is_patched(&header, glibc));
    }
}

/// The macros that a compiler and its C library define.
fn macros(compiler: &Path, flags: &[&str]) -> Option<String> {
    let mut command = Command::new(compiler);
    command
        .args(flags)
        .args(["-E", "-x", "c", "-include", "limits.h", "/dev/null"]);
    process::ask(&mut command, PATIENCE)
        .ok()
        .filter(|text| text.contains("__GNUC__"))
}

/// The version whose numbers are the macros of these `names`.
fn defined(macros: &str, names: &[&str]) -> Option<Version> {
    let value = |name: &&str| {
        let start = format!("#define {name} ");
        macros.lines().find_map(|line| line.strip_prefix(&start))
    };
    let numbers: Option<Vec<&str>> = names.iter().map(value).collect();
    Version::parse(&numbers?.join("."))
}

fn maths_header(host: &Host, nvcc: &Path) -> Option<String> {
    let nvcc = fs::canonicalize(nvcc).ok()?;
    let toolkit = host.name_of(nvcc.parent()?.parent()?);
    let read = |folder: &&str| host.read(format!("{toolkit}/{folder}/crt/math_functions.h"));
    INCLUDE_FOLDERS.iter().find_map(read)
}

/// Whether each function that `glibc` also declares has an exception specification after it. None
/// if `glibc` declares none of them.
fn is_patched(header: &str, glibc: &Version) -> Option<bool> {
    let in_glibc =
        |(_, since): &(&str, &str)| Version::parse(since).is_some_and(|since| *glibc >= since);
    let specified = |(name, _): (&str, &str)| !header.contains(&format!(" {name}(double x);"));
    CLASHES
        .into_iter()
        .filter(in_glibc)
        .map(specified)
        .reduce(|all, this| all && this)
}
