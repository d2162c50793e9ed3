//! Launches contests, cut into tasks that suit the device. No cut can change a result.

use std::sync::atomic::AtomicBool;

use anyhow::Result;

use super::kernels::{Contest, PlayArguments, Tally};
use crate::device::{Buffer, CardInfo, Device, Info, Kernel, Pointer, Resources, Timing};
use crate::formats::net::Shape;
use crate::formats::settings::{Brain, Settings};

/// The lanes of a warp, and so the most duels in a bout.
pub const BOUT_DUELS_MAX: u32 = 32;

/// The oldest cards with dp4a and with the tensor instructions, as in `kernels/brain`.
const DP4A_SM: u32 = 61;
const TENSOR_SM: u32 = 80;

/// A stop is heard between a CPU's tasks and between a card's launches. These bound the steps in
/// one, to keep it under about a second on a slow core and on a Pascal multiprocessor.
const CPU_TASK_STEPS_MAX: u32 = 160_000;
const DP4A_LAUNCH_STEPS_MAX: usize = 32_000_000;
const PLAIN_LAUNCH_STEPS_MAX: usize = 6_000_000;

/// Plays with one brain at one width.
pub struct Arena<'device> {
    pub brain: Brain,
    shape: Shape,
    device: &'device Device,
    play: Kernel<'device, PlayArguments>,
}

/// The nets of a contest, in the arena's brain's form.
pub struct Players {
    pub learners: Pointer<u8>,
    pub hall: Pointer<u8>,
    pub ladder: Pointer<u8>,
}

impl<'device> Arena<'device> {
    pub fn new(device: &'device Device, settings: &Settings, brain: Brain) -> Result<Self> {
        let play = device.kernel(&format!("play_{}_{}", brain.name(), settings.hidden))?;
        Ok(Self {
            brain,
            shape: settings.shape(),
            device,
            play,
        })
    }

    /// Starts to fill `tallies`; `None` if stopped.
    pub fn play(
        &self,
        contest: Contest,
        players: &Players,
        tallies: &mut Buffer<'_, Tally>,
        stop: &AtomicBool,
    ) -> Result<Option<Timing<'device>>> {
        let arguments = self.prepare(contest, players, tallies)?;
        let slice = self.tasks_per_launch(&contest);
        self.play
            .launch_timed(&arguments, self.tasks(&contest), slice, stop)
    }

    /// Whether the contest is too small to fill the card, and so best played beside another.
    pub fn fits_aside(&self, contest: &Contest) -> bool {
        self.card().is_some_and(|(card, kernel)| {
            contest.entrants * contest.bouts <= card.multiprocessors * kernel.resident_blocks
        })
    }

    /// Fills `tallies` beside later work, until the device is joined.
    pub fn play_aside(
        &self,
        contest: Contest,
        players: &Players,
        tallies: &mut Buffer<'_, Tally>,
    ) -> Result<()> {
        let arguments = self.prepare(contest, players, tallies)?;
        self.play.launch_aside(&arguments, self.tasks(&contest))
    }

    fn prepare(
        &self,
        contest: Contest,
        players: &Players,
        tallies: &mut Buffer<'_, Tally>,
    ) -> Result<PlayArguments> {
        let scripted_task_duels = self.scripted_task_duels(&contest);
        tallies.clear()?;
        Ok(PlayArguments {
            contest,
            scripted_task_duels,
            learners: players.learners,
            hall: players.hall,
            ladder: players.ladder,
            tallies: tallies.pointer_mut(0),
        })
    }

    fn tasks(&self, contest: &Contest) -> u32 {
        let scripted = contest.duels.div_ceil(self.scripted_task_duels(contest));
        contest.entrants * (scripted + contest.bouts)
    }

    fn card(&self) -> Option<(&CardInfo, Resources)> {
        match self.device.info() {
            Info::Card(card) => Some((card, self.play.resources()?)),
            Info::Cpu(_) => None,
        }
    }

    /// Large tasks waste fewer lanes, but only a large contest can fill a card with them.
    fn scripted_task_duels(&self, contest: &Contest) -> u32 {
        let duels = self
            .card()
            .map_or(CPU_TASK_STEPS_MAX / contest.steps, |(card, kernel)| {
                let teams = card.multiprocessors * kernel.resident_blocks;
                let waves = contest.entrants * contest.bouts / teams;
                waves
                    .div_ceil(2)
                    .next_power_of_two()
                    .saturating_mul(BOUT_DUELS_MAX)
            });
        duels.clamp(BOUT_DUELS_MAX, Settings::EPS_MAX)
    }

    fn tasks_per_launch(&self, contest: &Contest) -> u32 {
        let Some((card, kernel)) = self.card() else {
            return u32::MAX;
        };
        let steps = match (self.brain, kernel.sm) {
            (Brain::Int8, DP4A_SM..) => DP4A_LAUNCH_STEPS_MAX,
            _ => PLAIN_LAUNCH_STEPS_MAX,
        };
        let steps = steps * Shape::plain(32).products() / self.shape.products();
        let tasks = steps as u32 / (BOUT_DUELS_MAX * contest.steps);
        tasks
            .max(kernel.resident_blocks)
            .saturating_mul(card.multiprocessors)
    }

    /// How the device plays, for people.
    pub fn summary(&self) -> String {
        let brain = self.brain.name();
        let Some((_, kernel)) = self.card() else {
            return format!("{brain} on the CPU");
        };
        let units = match (self.brain, kernel.sm) {
            (Brain::Int8, TENSOR_SM..) => "on tensor cores",
            (Brain::Int8, DP4A_SM..) => "with dp4a",
            _ => "on plain cores",
        };
        let Resources {
            registers,
            resident_blocks,
            ..
        } = kernel;
        format!("{brain} {units}, {registers} registers, {resident_blocks} warps an SM")
    }
}
