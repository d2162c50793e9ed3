//! Measures how fast a device plays, on the rows of `docs/speed.md`.

use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::device::{Device, Info};
use crate::engine::Island;
use crate::formats::settings::{Brain, Pairing, Settings};

pub const GENS: u32 = 4;
/// Enough to keep a CPU's thread busy, and few enough for a row to take seconds.
const POP_PER_THREAD: u32 = 8;

/// What a row changes from the first, as flags and as settings.
pub struct Variation {
    pub flags: &'static str,
    apply: fn(&mut Settings),
}

pub const VARIATIONS: [Variation; 4] = [
    Variation {
        flags: "",
        apply: |_| {},
    },
    Variation {
        flags: "--spar 0",
        apply: |settings| settings.spar = 0.0,
    },
    Variation {
        flags: "--hidden 48",
        apply: |settings| settings.hidden = 48,
    },
    Variation {
        flags: "--brain f32",
        apply: |settings| settings.brain = Brain::F32,
    },
];

#[derive(Serialize)]
pub struct Row {
    /// Training flags that do the same work.
    pub flags: String,
    pub kernel: String,
    pub tank_steps: u64,
    pub seconds: f64,
    pub tank_steps_per_second: f64,
}

pub fn default_pop(device: &Device) -> u32 {
    match device.info() {
        Info::Card(_) => Settings::default().pop,
        Info::Cpu(cpu) => POP_PER_THREAD * cpu.threads as u32,
    }
}

/// The flags that every row has.
pub fn common_flags(pop: u32) -> String {
    // No elite is kept, but training refuses one that is larger than the population.
    let elite = if pop < Settings::default().elite {
        " --elite 1"
    } else {
        ""
    };
    format!("--bench --pairing solo --pop {pop}{elite} --gens {GENS}")
}

/// Plays the duels of a fresh population's first generations.
pub fn measure(device: &Device, pop: u32, variation: &Variation) -> Result<Row> {
    // Only the hall's first slot is ever played, so the others need no memory.
    let mut settings = Settings {
        pop,
        cap: 1,
        pairing: Pairing::Solo,
        ..Settings::default()
    };
    (variation.apply)(&mut settings);
    let mut island = Island::seeded(device, &settings)?;
    let (mut tank_steps, mut seconds) = (0, 0.0);
    for generation in 0..GENS {
        let play = island.rehearse(generation, &AtomicBool::new(false))?;
        let play = play.context("the benchmark was stopped")?;
        tank_steps += play.tank_steps;
        seconds += play.seconds;
    }
    Ok(Row {
        flags: format!("{} {}", common_flags(pop), variation.flags)
            .trim_end()
            .to_owned(),
        kernel: island.kernel_summary(),
        tank_steps,
        seconds,
        tank_steps_per_second: tank_steps as f64 / seconds,
    })
}
