//! The kernels that evolution launches, and twins of their arguments. Each struct is described
//! beside its namesake in `kernels/`; finding a kernel checks that the sizes agree.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};

use crate::device::{Device, Kernel, Pointer, PointerMut};
use crate::formats::settings::Settings;

pub const MERGE_WAYS: u32 = 16;
pub const NET_PIECES: u32 = 4;
pub const SCORE_ONE: i64 = 1 << 16;
pub const SCORE_OFFSET: i64 = 5 * SCORE_ONE;

pub struct Kernels<'device> {
    pub round: Kernel<'device, RoundArguments>,
    pub score: Kernel<'device, ScoreArguments>,
    pub merge: Kernel<'device, MergeArguments>,
    pub seed: Kernel<'device, SeedArguments>,
    pub breed: Kernel<'device, BreedArguments>,
    pub copy: Kernel<'device, CopyArguments>,
}

impl<'device> Kernels<'device> {
    pub fn find(device: &'device Device, settings: &Settings) -> Result<Self> {
        Ok(Self {
            round: device.kernel(&format!("round_{}", settings.hidden))?,
            score: device.kernel("score_individuals")?,
            merge: device.kernel("merge_standings")?,
            seed: device.kernel("seed_nets")?,
            breed: device.kernel("breed_nets")?,
            copy: device.kernel("copy_weights")?,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Pairing {
    Solo,
    Shared,
    Yardstick,
    Ladder,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Contest {
    pub pairing: Pairing,
    pub seed: u32,
    pub generation: u32,
    pub entrants: u32,
    pub groups: u32,
    pub duels: u32,
    pub bouts: u32,
    pub steps: u32,
    pub sparring_share: f32,
    pub ladder_share: f32,
    pub rungs: u32,
    pub hall_count: u32,
    pub hall_next: u32,
    pub hall_slots: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    pub points: u64,
    pub won: u64,
    pub lost: u64,
    pub steps: u64,
    pub digest: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Standing {
    pub score: i64,
    pub individual: u64,
}

#[repr(C)]
pub struct PlayArguments {
    pub contest: Contest,
    pub scripted_task_duels: u32,
    pub learners: Pointer<u8>,
    pub hall: Pointer<u8>,
    pub ladder: Pointer<u8>,
    pub tallies: PointerMut<Tally>,
}

#[repr(C)]
pub struct RoundArguments {
    pub floats: Pointer<f32>,
    pub bytes: PointerMut<u8>,
}

#[repr(C)]
pub struct ScoreArguments {
    pub tallies: Pointer<Tally>,
    pub standings: PointerMut<Standing>,
    pub draw_score: i64,
    pub duels: u64,
}

#[repr(C)]
pub struct MergeArguments {
    pub from: Pointer<Standing>,
    pub to: PointerMut<Standing>,
    pub count: u32,
    pub run: u32,
}

#[repr(C)]
pub struct SeedArguments {
    pub nets: PointerMut<f32>,
    pub stride: u32,
    pub weights: u32,
    pub seed: u32,
}

#[repr(C)]
pub struct BreedArguments {
    pub parents: Pointer<f32>,
    pub ranking: Pointer<Standing>,
    pub children: PointerMut<f32>,
    pub stride: u32,
    pub population: u32,
    pub elite: u32,
    pub seed: u32,
    pub generation: u32,
    pub sigma: f32,
    pub retention: f32,
}

#[repr(C)]
pub struct CopyArguments {
    pub from: Pointer<f32>,
    pub to: PointerMut<f32>,
}
