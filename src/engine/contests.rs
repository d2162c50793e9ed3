//! The contests of a run: a generation's training duels, and the matches that measure one net.

use std::sync::atomic::AtomicBool;

use anyhow::Result;

use super::Outcomes;
use super::arena::{Arena, BOUT_DUELS_MAX, Players};
use super::kernels::{Contest, Pairing, Tally};
use crate::device::Buffer;
use crate::formats::settings::{self, Settings};

/// With fewer opponents than this, a shared generation's ranking would be about one of them.
const SHARED_BOUTS_MIN: u32 = 4;

/// Duels in a reading taken during training, and the salts of the original's matches.
const READ_DUELS: u32 = 4096;
const YARDSTICK_SALT: u32 = 0xa5a5;
const LADDER_SALT: u32 = 0x5a5a;
const EXAM_SALT: u32 = 0xe8a3;

/// How far the hall of fame, a ring of slots, is filled.
#[derive(Clone, Copy)]
pub struct Hall {
    pub count: u32,
    pub next: u32,
}

impl Hall {
    /// Takes the next of `slots` slots.
    pub fn enter(&mut self, slots: u32) -> usize {
        let slot = self.next;
        self.next = (slot + 1) % slots;
        self.count = slots.min(self.count + 1);
        slot as usize
    }
}

pub fn training(settings: &Settings, generation: u32, hall: Hall, rungs: usize) -> Contest {
    let bouts = settings.eps.div_ceil(BOUT_DUELS_MAX);
    let (pairing, bouts) = match settings.pairing {
        settings::Pairing::Solo => (Pairing::Solo, bouts),
        settings::Pairing::Shared => (
            Pairing::Shared,
            bouts.max(SHARED_BOUTS_MIN).min(settings.eps),
        ),
    };
    Contest {
        pairing,
        seed: settings.seed,
        generation,
        entrants: settings.pop,
        groups: 1,
        duels: settings.eps,
        bouts,
        steps: settings.steps,
        sparring_share: settings.spar,
        ladder_share: settings.lad,
        rungs: rungs as u32,
        hall_count: hall.count,
        hall_next: hall.next,
        hall_slots: settings.cap,
    }
}

/// Measures one net: the same duels, in whole groups of `--eps`, against each opponent.
#[derive(Clone, Copy)]
pub struct Match(pub Contest);

impl Match {
    fn against_yardstick(settings: &Settings, salt: u32, generation: u32, duels: u32) -> Self {
        let groups = (duels / settings.eps).max(1);
        Self(Contest {
            pairing: Pairing::Yardstick,
            seed: settings.seed ^ salt,
            entrants: groups,
            groups,
            bouts: settings.eps.div_ceil(BOUT_DUELS_MAX),
            ..training(settings, generation, Hall { count: 0, next: 0 }, 0)
        })
    }

    /// The readings of a champion during training: against the yardstick, and against the ladder.
    pub fn readings(settings: &Settings, generation: u32, rungs: usize) -> [Self; 2] {
        let each = READ_DUELS / rungs.max(1) as u32;
        [
            Self::against_yardstick(settings, YARDSTICK_SALT, generation, READ_DUELS),
            Self::against_yardstick(settings, LADDER_SALT, generation, each).against_ladder(rungs),
        ]
    }

    /// An exam's row against the yardstick.
    pub fn exam(settings: &Settings, generation: u32, duels: u32) -> Self {
        Self::against_yardstick(settings, EXAM_SALT, generation, duels)
    }

    /// The same duels against each rung in turn.
    pub fn against_ladder(self, rungs: usize) -> Self {
        let entrants = self.0.groups * rungs as u32;
        Self(Contest {
            pairing: Pairing::Ladder,
            entrants,
            ..self.0
        })
    }

    /// The outcomes against each opponent, or `None` if stopped.
    pub fn play(
        self,
        arena: &Arena<'_>,
        players: &Players,
        tallies: &mut Buffer<'_, Tally>,
        stop: &AtomicBool,
    ) -> Result<Option<Vec<Outcomes>>> {
        let played = arena.play(self.0, players, tallies, stop)?;
        played.map(|_| self.outcomes(tallies)).transpose()
    }

    pub fn outcomes(self, tallies: &Buffer<'_, Tally>) -> Result<Vec<Outcomes>> {
        let duels = self.0.groups * self.0.duels;
        let opponents = (self.0.entrants / self.0.groups) as usize;
        let outcomes = |tally: Tally| {
            let (won, lost) = (tally.won as u32, tally.lost as u32);
            Outcomes {
                won,
                drawn: duels - won - lost,
                lost,
            }
        };
        Ok(tallies
            .read(1..1 + opponents)?
            .into_iter()
            .map(outcomes)
            .collect())
    }
}
