//! Duels recorded step by step, by `kernels/evolve/trace.h`.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};

use super::kernels::Kernels;
use super::nets::Nets;
use crate::device::{Device, Pointer, PointerMut};
use crate::formats::net::Shape;
use crate::formats::settings::{Brain, Settings};

const GAME: Shape = Shape::plain(0);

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
    let settings = Settings {
        hidden,
        seed,
        brain: Brain::F32,
        ..Settings::default()
    };
    let (record, frames) = trace(&Device::cpu(Some(1))?, &settings, net, opponent, duel)?;
    let view = |tank: TankRecord| TankView {
        position: tank.position,
        heading: tank.heading,
        hit_points: tank.health as u32,
        shell: (tank.shell_life > 0.0).then_some(tank.shell_position),
        rays: std::array::from_fn(|ray| Ray {
            length: (1.0 - tank.senses[2 * ray]) * record.sight_range,
            sees_foe: tank.senses[2 * ray + 1] > 0.0,
        }),
    };
    Ok(Replay {
        side: record.side,
        tank_radius: record.tank_radius,
        step_seconds: record.step_seconds,
        pillars: record.pillars.to_vec(),
        frames: frames.into_iter().map(|tanks| tanks.map(view)).collect(),
    })
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TankRecord {
    pub position: [f32; 2],
    pub heading: [f32; 2],
    pub speed: f32,
    pub health: f32,
    pub reload: f32,
    pub shell_position: [f32; 2],
    pub shell_direction: [f32; 2],
    pub shell_life: f32,
    pub senses: [f32; GAME.inputs],
    pub actions: [f32; GAME.outputs],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DuelRecord {
    side: f32,
    tank_radius: f32,
    sight_range: f32,
    step_seconds: f32,
    pub pillars: [[f32; 3]; 6],
    pub score: f32,
    frames: u32,
}

#[repr(C)]
struct TraceArguments {
    nets: Pointer<u8>,
    duel: PointerMut<DuelRecord>,
    frames: PointerMut<[TankRecord; 2]>,
    seed: u32,
    number: u32,
    steps: u32,
    against_yardstick: u32,
}

/// The arena, and both tanks before each step and after the last.
pub(super) fn trace(
    cpu: &Device,
    settings: &Settings,
    net: &[f32],
    opponent: Option<&[f32]>,
    number: u32,
) -> Result<(DuelRecord, Vec<[TankRecord; 2]>)> {
    let kernels = Kernels::find(cpu, settings)?;
    let mut nets = Nets::zeros(cpu, settings, 2)?;
    nets.store(&kernels, 0, &[net, opponent.unwrap_or(net)].concat())?;
    let mut duel = cpu.zeros(1)?;
    let mut frames = cpu.zeros(settings.steps as usize + 1)?;
    let arguments = TraceArguments {
        nets: nets.playable(settings.brain, 0),
        duel: duel.pointer_mut(0),
        frames: frames.pointer_mut(0),
        seed: settings.seed,
        number,
        steps: settings.steps,
        against_yardstick: opponent.is_none().into(),
    };
    let name = format!("trace_{}_{}", settings.brain.name(), settings.hidden);
    cpu.kernel(&name)?.launch(&arguments, 1)?;
    let duel = duel.download()?[0];
    Ok((duel, frames.read(0..duel.frames as usize)?))
}
