//! Does this node compute correctly? Seeded work whose every bit is known beforehand.

pub mod data;
pub mod expected;
mod kernels;
pub mod lines;
mod net;
mod stages;

use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::compat;
use crate::device::{Device, Info};
use crate::engine::ARITHMETIC_VERSION;
use crate::formats::record::{DIGEST_DIGITS_SHOWN, Probe, Stage, Timing};

/// Runs every stage, even after one has failed, and hands `show` each line as it is known.
pub fn run(device: &Device, mut show: impl FnMut(&str)) -> Result<Probe> {
    show(&device_line(device.info()));
    let started = Instant::now();
    let mut probe = Probe {
        arithmetic: ARITHMETIC_VERSION,
        ..Probe::default()
    };
    for (name, compute) in stages::ALL {
        let stage_started = Instant::now();
        let finding =
            compute(device, &mut probe).with_context(|| format!("stage {name} failed"))?;
        finding.lines.iter().for_each(|line| show(line));
        probe.stages.push(Stage {
            name: name.to_owned(),
            passed: finding.sound && is_expected(name, &finding.sha256),
            sha256: finding.sha256,
            seconds: stage_started.elapsed().as_secs_f64(),
        });
    }
    probe.timing = Timing::ending_now(started.elapsed());
    for Stage { name, sha256, .. } in &probe.stages {
        let verdict = if is_expected(name, sha256) {
            "as expected"
        } else {
            "WRONG"
        };
        show(&format!(
            "digest {name:10} {} -> {verdict}",
            &sha256[..DIGEST_DIGITS_SHOWN]
        ));
    }
    Ok(probe)
}

/// Fails, naming the stages, unless all passed.
pub fn check(probe: &Probe) -> Result<()> {
    let failed: Vec<&str> = (probe.stages.iter())
        .filter(|stage| !stage.passed)
        .map(|stage| &*stage.name)
        .collect();
    ensure!(
        failed.is_empty(),
        "this node computes wrongly, in {}; if `crucible probe --device cpu` passes, suspect the \
         card or its toolkit, and otherwise the build's compiler and flags",
        failed.join(", ")
    );
    Ok(())
}

fn is_expected(stage: &str, sha256: &str) -> bool {
    expected::digest_of(stage).is_some_and(|expected| expected == sha256)
}

fn device_line(device: &Info) -> String {
    match device {
        Info::Cpu(cpu) => format!("device: CPU, {} thread(s), {}", cpu.threads, cpu.vectors),
        Info::Card(card) => format!(
            "device: {}, compute {}, {} SMs, {:.1} GB",
            card.name,
            compat::dotted(card.sm),
            card.multiprocessors,
            card.memory_bytes as f64 / f64::from(1 << 30)
        ),
    }
}
