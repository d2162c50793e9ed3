//! Compiles `kernels/` for the CPU and, given a toolkit, for cards.
#![allow(clippy::print_stdout)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use sha2::{Digest, Sha256};

use crate::toolkit::Toolkit;

/// No compiler may fuse a multiplication with an addition on its own, or devices would disagree.
const CXX_FLAGS: &[&str] = &[
    "-std=c++17",
    "-O3",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-exceptions",
    "-fno-rtti",
];
const AVX2_FLAGS: &[&str] = &["-mavx2", "-mfma", "-mpopcnt"];
const NVCC_FLAGS: &str = include_str!("nvcc.flags");
/// nvcc takes more flags from these.
const NVCC_VARIABLES: [&str; 3] = ["NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

pub fn compile(toolkit: Option<&Toolkit>) -> Result<()> {
    println!("cargo:rerun-if-changed=kernels");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut sources = Sha256::new();
    digest_folder(Path::new("kernels"), &mut sources).context("cannot read kernels/")?;
    let cache = Cache { out, sources };

    thread::scope(|scope| {
        let cards = scope.spawn(|| compile_for_cards(toolkit, &cache));
        compile_for_cpu(&cache)?;
        cards.join().map_err(|_| anyhow!("the card build failed"))?
    })
}

fn compile_for_cpu(cache: &Cache) -> Result<()> {
    let mut base = cc::Build::new();
    base.cpp(true)
        .cpp_link_stdlib(None)
        .debug(false)
        .opt_level(3)
        .file("kernels/cpu.cpp")
        .flags(CXX_FLAGS);
    let compiler = base.try_get_compiler()?;
    let version = output_of(compiler.to_command().arg("--version"))
        .context("the kernels need a C++ compiler; install g++, or name one in CXX")?;
    let version = version.lines().next().unwrap_or_default();
    let flags: Vec<_> = compiler
        .args()
        .iter()
        .map(|flag| flag.to_string_lossy())
        .collect();
    publish("CXX", version);
    publish("CXX_FLAGS", &flags.join(" "));

    let mut variants: Vec<(&str, &[&str])> = vec![("crucible_portable", &[])];
    if env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        variants.push(("crucible_avx2", AVX2_FLAGS));
    }
    for (name, instruction_flags) in variants {
        let recipe = format!("{version} {flags:?} {instruction_flags:?}");
        cache.make(&format!("lib{name}.a"), &recipe, || {
            let mut build = base.clone();
            build.flags(instruction_flags).define("KERNEL_TABLE", name);
            Ok(build.cargo_metadata(false).try_compile(name)?)
        })?;
        println!("cargo:rustc-link-lib=static={name}");
    }
    println!("cargo:rustc-link-search=native={}", cache.out.display());
    Ok(())
}

fn compile_for_cards(toolkit: Option<&Toolkit>, cache: &Cache) -> Result<()> {
    const FATBIN: &str = "kernels.fatbin";
    let fatbin = cache.out.join(FATBIN);
    let Some(toolkit) = toolkit else {
        for fact in ["NVCC", "SM", "PTX", "NVCC_FLAGS"] {
            publish(fact, "");
        }
        return cache.make(FATBIN, "", || Ok(fs::write(&fatbin, [])?));
    };

    let ptx = toolkit.ptx;
    let mut flags: Vec<String> = NVCC_FLAGS.split_whitespace().map(str::to_owned).collect();
    for sm in &toolkit.sms {
        flags.push(format!("-gencode=arch=compute_{sm},code=sm_{sm}"));
    }
    flags.extend(ptx.map(|sm| format!("-gencode=arch=compute_{sm},code=compute_{sm}")));
    let sms: Vec<String> = toolkit.sms.iter().map(u32::to_string).collect();
    publish("NVCC", &toolkit.version);
    publish("SM", &sms.join(","));
    publish("PTX", &ptx.map(|sm| sm.to_string()).unwrap_or_default());
    let all_flags = [flags.clone(), flags_from_environment()].concat();
    publish("NVCC_FLAGS", &all_flags.join(" "));

    let recipe = format!("{:?} {} {all_flags:?}", toolkit.nvcc, toolkit.version);
    cache.make(FATBIN, &recipe, || {
        // nvcc is called directly: the cc crate would hand it the ambient C++ compiler, which may
        // be newer than the toolkit accepts.
        let mut nvcc = Command::new(&toolkit.nvcc);
        nvcc.args(&flags)
            .args(["--threads=0", "-fatbin"])
            .args(["kernels/card.cu", "-o"])
            .arg(&fatbin);
        output_of(&mut nvcc).map(drop).with_context(|| {
            format!(
                "CUDA {} could not compile the kernels (build with CRUCIBLE_SM=cpu, then run \
                 `crucible doctor` for the cause)",
                toolkit.version
            )
        })
    })
}

/// `NAME=value`, on one line, for each of [`NVCC_VARIABLES`] that is set.
fn flags_from_environment() -> Vec<String> {
    let setting = |name: &str| {
        println!("cargo:rerun-if-env-changed={name}");
        let value = env::var(name).ok().filter(|value| !value.is_empty())?;
        Some(format!("{name}={value:?}"))
    };
    NVCC_VARIABLES.into_iter().filter_map(setting).collect()
}

/// Hands a fact about the build to the program, for its records.
fn publish(fact: &str, value: &str) {
    println!("cargo:rustc-env=CRUCIBLE_BUILD_{fact}={value}");
}

fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{program} said: {}",
        complaint.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The build script runs again for every new commit. This spares the kernels' compile unless
/// their sources, compiler or flags have changed.
struct Cache {
    out: PathBuf,
    sources: Sha256,
}

impl Cache {
    fn make(&self, product: &str, recipe: &str, make: impl FnOnce() -> Result<()>) -> Result<()> {
        let key = self.sources.clone().chain_update(recipe).finalize();
        let stamp = self.out.join(format!("{product}.stamp"));
        if fs::read(&stamp).is_ok_and(|made| made == key.as_slice()) {
            return Ok(());
        }
        fs::write(&stamp, [])?;
        make()?;
        Ok(fs::write(&stamp, key)?)
    }
}

fn digest_folder(folder: &Path, digest: &mut Sha256) -> Result<()> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<PathBuf>>>()?;
    paths.sort();
    for path in paths {
        digest.update(path.as_os_str().as_encoded_bytes());
        if path.is_dir() {
            digest_folder(&path, digest)?;
        } else {
            digest.update(fs::read(&path)?);
        }
    }
    Ok(())
}
