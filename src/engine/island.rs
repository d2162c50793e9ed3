//! One population with its hall of fame and ladder, and the loop of a generation.

use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};

use super::arena::{Arena, Players};
use super::contests::{self, Hall, Match};
use super::kernels::{BreedArguments, Kernels, NET_PIECES, SeedArguments, Tally};
use super::nets::{Layout, Nets};
use super::ranking::Ranking;
use super::{Exam, Generation, Play};
use crate::device::{Buffer, Device, Timing};
use crate::formats::settings::{Brain, Pairing, Settings};
use crate::formats::state::Snapshot;

/// Every net passed in has `settings.shape()`. Methods that take `stop` give `None` soon after it
/// is raised, and leave the island at its last whole generation.
pub struct Island<'device> {
    device: &'device Device,
    settings: Settings,
    kernels: Kernels<'device>,
    arena: Arena<'device>,
    generation: u32,
    population: Nets<'device>,
    /// Where children are bred; it then trades places with the population's floats.
    nursery: Buffer<'device, f32>,
    hall: Hall,
    hall_nets: Nets<'device>,
    ladder: Nets<'device>,
    tallies: Buffer<'device, Tally>,
    /// For matches against the yardstick, and against the ladder.
    match_tallies: [Buffer<'device, Tally>; 2],
    /// The seconds that the next generation's duels took, if `tallies` holds them already.
    played_ahead: Option<f64>,
    ranking: Ranking<'device>,
}

impl<'device> Island<'device> {
    fn empty(device: &'device Device, settings: &Settings) -> Result<Self> {
        let pop = settings.pop as usize;
        Ok(Self {
            device,
            settings: settings.clone(),
            kernels: Kernels::find(device, settings)?,
            arena: Arena::new(device, settings, settings.brain)?,
            generation: 0,
            population: Nets::zeros(device, settings, pop)?,
            nursery: device.zeros(pop * Layout::of(settings).stride)?,
            hall: Hall { count: 0, next: 0 },
            hall_nets: Nets::zeros(device, settings, settings.cap as usize)?,
            ladder: Nets::zeros(device, settings, 0)?,
            tallies: device.zeros(1 + pop)?,
            match_tallies: [device.zeros(2)?, device.zeros(1 + super::RUNGS_MAX)?],
            played_ahead: None,
            ranking: Ranking::new(device, settings)?,
        })
    }

    /// A first population, with a copy of individual 0 in the hall.
    pub fn seeded(device: &'device Device, settings: &Settings) -> Result<Self> {
        let mut island = Self::empty(device, settings)?;
        let layout = island.population.layout;
        let arguments = SeedArguments {
            nets: island.population.floats.pointer_mut(0),
            stride: layout.stride as u32,
            weights: layout.weights as u32,
            seed: settings.seed,
        };
        island
            .kernels
            .seed
            .launch(&arguments, settings.pop * NET_PIECES)?;
        island
            .population
            .round(&island.kernels, 0..settings.pop as usize)?;
        island.honour_champion()?;
        Ok(island)
    }

    pub fn restored(
        device: &'device Device,
        settings: &Settings,
        snapshot: &Snapshot,
    ) -> Result<Self> {
        let mut island = Self::empty(device, settings)?;
        island
            .population
            .store(&island.kernels, 0, &snapshot.population)?;
        island.hall_nets.store(&island.kernels, 0, &snapshot.hall)?;
        island.generation = snapshot.generation;
        island.hall = Hall {
            count: snapshot.hall_count,
            next: snapshot.hall_next,
        };
        Ok(island)
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot {
            generation: self.generation,
            population: self.population.fetch(self.population.count)?,
            hall: self.hall_nets.fetch(self.hall_nets.count)?,
            hall_count: self.hall.count,
            hall_next: self.hall.next,
        })
    }

    /// Generations completed.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    pub fn hall_count(&self) -> u32 {
        self.hall.count
    }

    /// Individual 0, the last generation's champion.
    pub fn champion(&self) -> Result<Vec<f32>> {
        self.population.fetch(1)
    }

    /// How the device plays, for people.
    pub fn kernel_summary(&self) -> String {
        self.arena.summary()
    }

    /// Enters a net in the hall of fame.
    pub fn import(&mut self, net: &[f32]) -> Result<()> {
        self.played_ahead = None;
        let slot = self.hall.enter(self.settings.cap);
        self.hall_nets.store(&self.kernels, slot, net)
    }

    /// Replaces the last individuals, sparing the elite, and tells how many nets were taken.
    pub fn migrate(&mut self, nets: &[Vec<f32>]) -> Result<usize> {
        self.played_ahead = None;
        let places = (self.settings.elite as usize..self.population.count).rev();
        let taken = places.len().min(nets.len());
        for (place, net) in places.zip(nets) {
            self.population.store(&self.kernels, place, net)?;
        }
        Ok(taken)
    }

    /// Sets at most [`super::RUNGS_MAX`] rungs, oldest first.
    pub fn set_ladder(&mut self, rungs: &[Vec<f32>]) -> Result<()> {
        assert!(rungs.len() <= super::RUNGS_MAX);
        self.played_ahead = None;
        self.ladder = Nets::zeros(self.device, &self.settings, rungs.len())?;
        self.ladder.store(&self.kernels, 0, &rungs.concat())
    }

    /// Plays, ranks, breeds and measures one generation. Unless it `is_last`, a card may get on
    /// with the next one's duels while it measures.
    pub fn evolve(&mut self, is_last: bool, stop: &AtomicBool) -> Result<Option<Generation>> {
        let number = self.generation;
        let completed = number
            .checked_add(1)
            .context("the generation count is at its limit")?;
        let Some(seconds) = self.play_and_breed(stop)? else {
            return Ok(None);
        };
        let total = self.tallies.read(0..1)?[0];
        let (champion, best) = self.ranking.champion()?;

        // Breeding put the champion first, so it is measured and honoured there.
        let is_due = self.settings.yard > 0 && completed.is_multiple_of(self.settings.yard);
        let matches = Match::readings(&self.settings, number, self.ladder.count);
        let overlaps = !is_last && matches.iter().all(|each| self.arena.fits_aside(&each.0));
        if is_due && !self.start_matches(matches, overlaps, stop)? {
            self.trade_with_nursery()?;
            return Ok(None);
        }
        if completed.is_multiple_of(self.settings.every) {
            self.honour_champion()?;
        }
        self.generation = completed;
        if is_due && overlaps {
            self.played_ahead = self
                .play(completed, stop)?
                .map(Timing::seconds)
                .transpose()?;
            self.device.join()?;
        }

        let [yardstick, ladder] = [0, 1].map(|which| {
            let outcomes = is_due.then(|| matches[which].outcomes(&self.match_tallies[which]));
            outcomes.transpose().map(Option::unwrap_or_default)
        });
        Ok(Some(Generation {
            number,
            best,
            mean: self.ranking.mean(&total),
            play: Play {
                tank_steps: 2 * total.steps,
                seconds,
            },
            hall_count: self.hall.count,
            yardstick: yardstick?.pop(),
            ladder: ladder?,
            digest: u64::from(total.digest as u32) | (total.points ^ champion) << 32,
        }))
    }

    /// Only plays the duels of the generation `ahead` past the current one.
    pub fn rehearse(&mut self, ahead: u32, stop: &AtomicBool) -> Result<Option<Play>> {
        self.played_ahead = None;
        let Some(timing) = self.play(self.generation.wrapping_add(ahead), stop)? else {
            return Ok(None);
        };
        let tank_steps = 2 * self.tallies.read(0..1)?[0].steps;
        Ok(Some(Play {
            tank_steps,
            seconds: timing.seconds()?,
        }))
    }

    /// Examines individual 0 in f32, with about `duels` duels a row.
    pub fn exam(&mut self, duels: u32, stop: &AtomicBool) -> Result<Option<Exam>> {
        let arena = Arena::new(self.device, &self.settings, Brain::F32)?;
        let row = Match::exam(&self.settings, self.generation, duels);
        let champion = self.players(Brain::F32);
        let newest_rung = self.ladder.count.checked_sub(1).map(|newest| Players {
            learners: self.ladder.playable(Brain::F32, newest),
            ..champion
        });
        let mut play = |row: Match, players: &Players| {
            row.play(&arena, players, &mut self.match_tallies[1], stop)
        };
        let yardstick = play(row, &champion)?;
        let newest_rung = newest_rung.map_or(Ok(Some(Vec::new())), |rung| play(row, &rung))?;
        let rungs = play(row.against_ladder(self.ladder.count), &champion)?;
        let (Some(yardstick), Some(mut newest_rung), Some(rungs)) = (yardstick, newest_rung, rungs)
        else {
            return Ok(None);
        };
        Ok(Some(Exam {
            yardstick: yardstick[0],
            newest_rung: newest_rung.pop(),
            rungs,
        }))
    }

    fn players(&self, brain: Brain) -> Players {
        Players {
            learners: self.population.playable(brain, 0),
            hall: self.hall_nets.playable(brain, 0),
            ladder: self.ladder.playable(brain, 0),
        }
    }

    fn play(&mut self, generation: u32, stop: &AtomicBool) -> Result<Option<Timing<'device>>> {
        let contest = contests::training(&self.settings, generation, self.hall, self.ladder.count);
        let players = self.players(self.arena.brain);
        self.arena.play(contest, &players, &mut self.tallies, stop)
    }

    /// Gives the seconds of play. Breeding is queued before they are read, so a card never waits.
    fn play_and_breed(&mut self, stop: &AtomicBool) -> Result<Option<f64>> {
        if let Some(seconds) = self.played_ahead.take() {
            self.breed()?;
            return Ok(Some(seconds));
        }
        let Some(timing) = self.play(self.generation, stop)? else {
            return Ok(None);
        };
        self.breed()?;
        timing.seconds().map(Some)
    }

    fn breed(&mut self) -> Result<()> {
        let arguments = BreedArguments {
            parents: self.population.floats.pointer(0),
            ranking: self.ranking.rank(&self.kernels, &self.tallies)?,
            children: self.nursery.pointer_mut(0),
            stride: self.population.layout.stride as u32,
            population: self.settings.pop,
            elite: self.settings.elite,
            seed: self.settings.seed,
            generation: self.generation,
            sigma: self.settings.sigma,
            retention: retention(&self.settings),
        };
        self.kernels
            .breed
            .launch(&arguments, self.settings.pop * NET_PIECES)?;
        self.trade_with_nursery()
    }

    /// Makes the children the population; a second call brings the parents back.
    fn trade_with_nursery(&mut self) -> Result<()> {
        std::mem::swap(&mut self.population.floats, &mut self.nursery);
        self.population
            .round(&self.kernels, 0..self.population.count)
    }

    /// Plays individual 0's matches, or only starts them if `aside`; false if stopped.
    fn start_matches(
        &mut self,
        matches: [Match; 2],
        aside: bool,
        stop: &AtomicBool,
    ) -> Result<bool> {
        let champion = self.players(self.arena.brain);
        for (Match(contest), tallies) in matches.into_iter().zip(&mut self.match_tallies) {
            if aside {
                self.arena.play_aside(contest, &champion, tallies)?;
            } else if self
                .arena
                .play(contest, &champion, tallies, stop)?
                .is_none()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn honour_champion(&mut self) -> Result<()> {
        let slot = self.hall.enter(self.settings.cap);
        self.hall_nets
            .copy_first_of(&self.kernels, &self.population, slot)
    }
}

/// The share of a parent's weight that a mutated child keeps.
///
/// Left to wander, as the original leaves them, weights grow until rounding a net to bytes changes
/// it as much as a mutation does, and its int8 and f32 selves part. This holds their size near 1.
fn retention(settings: &Settings) -> f32 {
    let sigma = f64::from(settings.sigma);
    match settings.pairing {
        Pairing::Solo => 1.0,
        Pairing::Shared => (1.0 / (1.0 + sigma * sigma).sqrt()) as f32,
    }
}
