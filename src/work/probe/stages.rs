//! What each stage of the probe computes, and how it checks itself.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::{Context, Result};
use bytemuck::cast_slice;

use super::data::{self, PRODUCT_SIDE, STEPS};
use super::kernels::{Pair, tile_count};
use super::lines;
use super::net::Net;
use crate::device::{Device, Info};
use crate::engine::Island;
use crate::formats::digest;
use crate::formats::record::Probe;
use crate::formats::settings::{Brain, Pairing, Settings};

const VECTOR_LENGTH: u32 = 1 << 20;
const GENERATIONS: u32 = 3;

/// What a stage found.
pub struct Finding {
    /// Whether it passed the check that needs no digest.
    pub sound: bool,
    pub sha256: String,
    pub lines: Vec<String>,
}

/// A stage may note its measurements in the record.
type Compute = fn(&Device, &mut Probe) -> Result<Finding>;

pub const ALL: [(&str, Compute); 5] = [
    ("vector-add", vector_add),
    ("product", product),
    ("adam", adam),
    ("game-int8", |device, _| {
        game(device, Brain::Int8, Pairing::Shared)
    }),
    ("game-f32", |device, _| {
        game(device, Brain::F32, Pairing::Solo)
    }),
];

fn combine(
    device: &Device,
    kernel: &str,
    operands: &[Vec<f32>; 2],
    size: u32,
    items: u32,
) -> Result<Vec<f32>> {
    let (left, right) = (device.upload(&operands[0])?, device.upload(&operands[1])?);
    let mut result = device.zeros(operands[0].len())?;
    let pair = Pair {
        left: left.pointer(0),
        right: right.pointer(0),
        result: result.pointer_mut(0),
        size,
    };
    device.kernel(kernel)?.launch(&pair, items)?;
    result.download()
}

fn vector_add(device: &Device, _: &mut Probe) -> Result<Finding> {
    let multiples = |factor: u32| -> Vec<f32> {
        (0..VECTOR_LENGTH)
            .map(|index| (factor * index) as f32)
            .collect()
    };
    let terms = [multiples(1), multiples(2)];
    let sums = combine(device, "probe_add", &terms, VECTOR_LENGTH, VECTOR_LENGTH)?;
    let sound = sums == multiples(3);
    let verdict = if sound { "correct" } else { "WRONG" };
    Ok(Finding {
        sound,
        sha256: digest::of_bytes(cast_slice(&sums)),
        lines: vec![format!("vector add of {VECTOR_LENGTH} floats: {verdict}")],
    })
}

fn product(device: &Device, probe: &mut Probe) -> Result<Finding> {
    let (factors, side) = (data::factors(), PRODUCT_SIDE as u32);
    let product = combine(
        device,
        "probe_multiply",
        &factors,
        side,
        tile_count(side, side),
    )?;
    let error = data::product_error(&factors, &product);
    probe.product_error = Some(error);
    let processor = match device.info() {
        Info::Cpu(_) => "CPU",
        Info::Card(_) => "GPU",
    };
    Ok(Finding {
        sound: lines::product_is_right(error),
        sha256: digest::of_bytes(cast_slice(&product)),
        lines: vec![lines::product(processor, error)],
    })
}

fn adam(device: &Device, probe: &mut Probe) -> Result<Finding> {
    let mut net = Net::new(device, &data::inputs(), &data::targets())?;
    let started = Instant::now();
    let losses: Vec<f32> = (0..STEPS).map(|_| net.step()).collect::<Result<_>>()?;
    let seconds = started.elapsed().as_secs_f64();
    probe.losses = losses.iter().copied().map(Some).collect();
    Ok(Finding {
        sound: lines::is_learning(&losses),
        sha256: digest::of_parts(&[cast_slice(&losses), cast_slice(&net.parameters()?)]),
        lines: lines::adam(&losses, seconds),
    })
}

/// Plays scripts, a rung, the hall and the yardstick. The digest is this stage's only check.
fn game(device: &Device, brain: Brain, pairing: Pairing) -> Result<Finding> {
    // Spelled out, so that a new default leaves the digests as they are.
    let settings = Settings {
        pop: 16,
        eps: 32,
        steps: 200,
        elite: 4,
        every: 1,
        cap: 4,
        sigma: 0.03,
        spar: 0.5,
        lad: 0.2,
        draw: -1.0,
        seed: 1,
        yard: GENERATIONS,
        hidden: 32,
        brain,
        pairing,
    };
    let started = Instant::now();
    let mut island = Island::seeded(device, &settings)?;
    island.set_ladder(&[island.champion()?])?;
    let mut words: Vec<u64> = Vec::new();
    let mut tank_steps = 0;
    for _ in 0..GENERATIONS {
        let generation =
            (island.evolve(false, &AtomicBool::new(false))?).context("it was stopped")?;
        tank_steps += generation.play.tank_steps;
        words.push(generation.digest);
        for outcomes in generation.yardstick.iter().chain(&generation.ladder) {
            words.extend([outcomes.won, outcomes.drawn, outcomes.lost].map(u64::from));
        }
    }
    let snapshot = island.snapshot()?;
    let (population, hall) = (cast_slice(&snapshot.population), cast_slice(&snapshot.hall));
    let name = brain.name();
    Ok(Finding {
        sound: true,
        sha256: digest::of_parts(&[cast_slice(&words), population, hall]),
        lines: vec![format!(
            "{GENERATIONS} generations with the {name} brain in {:.2} s: {tank_steps} tank-steps",
            started.elapsed().as_secs_f64()
        )],
    })
}
