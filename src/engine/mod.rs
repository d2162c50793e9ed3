//! Evolution on a device.
#![allow(unused_variables)]

use std::sync::atomic::AtomicBool;

use anyhow::Result;

use crate::device::Device;
use crate::formats::settings::Settings;
use crate::formats::state::Snapshot;

/// Raised whenever a change to `kernels/` changes any result's bits.
pub const ARITHMETIC_VERSION: u32 = 1;
pub const RUNGS_MAX: usize = 1024;
pub const EXAM_DUELS_MAX: u32 = 1 << 24;

/// How a match ended, for the measured net.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    pub won: u32,
    pub drawn: u32,
    pub lost: u32,
}

impl Outcomes {
    pub fn duels(self) -> u32 {
        self.won + self.drawn + self.lost
    }

    /// The shares won, drawn and lost.
    pub fn shares(self) -> [f64; 3] {
        [self.won, self.drawn, self.lost].map(|count| f64::from(count) / f64::from(self.duels()))
    }
}

/// The cost of one generation's training duels.
#[derive(Clone, Copy, Debug)]
pub struct Play {
    pub tank_steps: u64,
    pub seconds: f64,
}

/// What one generation showed.
#[derive(Clone, Debug)]
pub struct Generation {
    /// From 0, counting on across segments.
    pub number: u32,
    pub best: f64,
    pub mean: f64,
    pub play: Play,
    /// Nets in the hall after this generation's entry.
    pub hall_count: u32,
    /// The champion against the yardstick, if it was measured.
    pub yardstick: Option<Outcomes>,
    /// The champion against each rung, oldest first; empty if it was not measured.
    pub ladder: Vec<Outcomes>,
    /// Covers the end state of every training duel and the ranking.
    pub digest: u64,
}

#[derive(Clone, Debug)]
pub struct Exam {
    pub yardstick: Outcomes,
    /// The newest rung against the yardstick, if there is a ladder.
    pub newest_rung: Option<Outcomes>,
    pub rungs: Vec<Outcomes>,
}

/// Bytes of device memory that an island takes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// One of the two copies of the population.
    pub population: u64,
    pub hall: u64,
    pub total: u64,
}

impl Footprint {
    pub fn of(settings: &Settings, rungs: usize) -> Self {
        todo!()
    }
}

pub struct Island<'device>(&'device Device);

/// Every net passed in has `settings.shape()`. Methods that take `stop` give `None` soon after it
/// is raised, and leave the island at its last whole generation.
impl<'device> Island<'device> {
    /// A first population, with a copy of individual 0 in the hall.
    pub fn seeded(device: &'device Device, settings: &Settings) -> Result<Self> {
        todo!()
    }
    pub fn restored(
        device: &'device Device,
        settings: &Settings,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        todo!()
    }
    pub fn snapshot(&self) -> Result<Snapshot> {
        todo!()
    }
    /// Generations completed.
    pub fn generation(&self) -> u32 {
        todo!()
    }
    pub fn hall_count(&self) -> u32 {
        todo!()
    }
    /// Individual 0, the last generation's champion.
    pub fn champion(&self) -> Result<Vec<f32>> {
        todo!()
    }
    /// Enters a net in the hall of fame.
    pub fn import(&mut self, net: &[f32]) -> Result<()> {
        todo!()
    }
    /// Replaces the last individuals, sparing the elite, and tells how many nets were taken.
    pub fn migrate(&mut self, nets: &[Vec<f32>]) -> Result<usize> {
        todo!()
    }
    /// Sets the rungs, oldest first.
    pub fn set_ladder(&mut self, rungs: &[Vec<f32>]) -> Result<()> {
        todo!()
    }
    /// Plays, ranks, measures and breeds one generation.
    pub fn evolve(&mut self, stop: &AtomicBool) -> Result<Option<Generation>> {
        todo!()
    }
    /// Only plays the duels of the generation `ahead` past the current one; the island is unchanged.
    pub fn rehearse(&mut self, ahead: u32, stop: &AtomicBool) -> Result<Option<Play>> {
        todo!()
    }
    /// Examines individual 0 in f32, with about `duels` duels a row.
    pub fn exam(&mut self, duels: u32, stop: &AtomicBool) -> Result<Option<Exam>> {
        todo!()
    }
    /// How this device plays, for people: `int8 on tensor cores, 128 registers`.
    pub fn kernel_summary(&self) -> String {
        todo!()
    }
}

/// A duel recorded from the real simulation, in arena units: the square runs from 0 to `side`.
#[derive(Clone, Debug)]
pub struct Replay {
    pub side: f32,
    pub tank_radius: f32,
    pub step_seconds: f32,
    /// Each pillar's x, y and radius.
    pub pillars: Vec<[f32; 3]>,
    /// The state before each step, and after the last. Tank 0 is the measured net.
    pub frames: Vec<[TankView; 2]>,
}

#[derive(Clone, Debug)]
pub struct TankView {
    pub position: [f32; 2],
    /// A unit vector.
    pub heading: [f32; 2],
    pub hit_points: u32,
    pub shell: Option<[f32; 2]>,
    /// Ray r leaves at the heading plus r twelfths of a turn, toward +y.
    pub rays: [Ray; 12],
}

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub length: f32,
    pub sees_foe: bool,
}

/// Plays duel number `duel` under `seed` on the CPU, in f32, against `opponent` or else the
/// yardstick. Both nets have the plain shape of width `hidden`, one of `Settings::HIDDEN_WIDTHS`.
pub fn replay(
    hidden: u32,
    net: &[f32],
    opponent: Option<&[f32]>,
    seed: u32,
    duel: u32,
) -> Result<Replay> {
    todo!()
}
