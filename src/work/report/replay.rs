//! Records the duels that the page plays back.

use anyhow::Result;

use super::model::{Contender, Duel, Frame, Match, Outcome, Tank};
use crate::engine::{self, Replay, TankView};
use crate::formats::net::{Net, Shape};

/// Every report shows the same arenas, so that two can be compared and none is picked to flatter.
const SEED: u32 = 1;
const DUELS_PER_MATCH: u32 = 6;

/// A net, and what the page calls it.
pub struct Entrant {
    name: String,
    net: Net,
}

impl Entrant {
    pub fn new(name: String, net: Net) -> Self {
        Self { name, net }
    }
}

/// Plays `entrant` against the yardstick, and against the milestone if there is one.
pub fn record(entrant: &Entrant, milestone: Option<&Entrant>) -> Result<Contender> {
    let opponents = std::iter::once(None).chain(milestone.map(Some));
    Ok(Contender {
        name: entrant.name.clone(),
        matches: opponents
            .map(|opponent| play(&entrant.net, opponent))
            .collect::<Result<_>>()?,
    })
}

fn play(net: &Net, opponent: Option<&Entrant>) -> Result<Match> {
    let rival = opponent.map(|opponent| &opponent.net);
    let width = (net.shape.playable_width()).max(rival.unwrap_or(net).shape.playable_width());
    let widen = |net: &Net| net.widened(Shape::plain(width as usize));
    let weights = widen(net)?.weights;
    let rival_weights = rival.map(widen).transpose()?.map(|net| net.weights);
    let duels = (0..DUELS_PER_MATCH)
        .map(|duel| engine::replay(width, &weights, rival_weights.as_deref(), SEED, duel))
        .map(|replay| replay.map(rounded))
        .collect::<Result<_>>()?;
    Ok(Match {
        opponent: opponent.map_or("yardstick", |rival| &rival.name).to_owned(),
        mirror: rival_weights == Some(weights),
        duels,
    })
}

fn rounded(replay: Replay) -> Duel {
    let survivors =
        (replay.frames.last()).map(|tanks| tanks.each_ref().map(|tank| tank.hit_points > 0));
    Duel {
        outcome: match survivors {
            Some([true, false]) => Outcome::Won,
            Some([false, true]) => Outcome::Lost,
            _ => Outcome::Drawn,
        },
        side: replay.side,
        tank_radius: replay.tank_radius,
        step_seconds: replay.step_seconds,
        pillars: replay.pillars,
        frames: replay.frames.iter().map(frame).collect(),
    }
}

fn frame(tanks: &[TankView; 2]) -> Frame {
    let rays = &tanks[0].rays;
    let lengths = rays.iter().map(|ray| tenths(ray.length)).collect();
    let seeing = (rays.iter().enumerate()).map(|(index, ray)| u32::from(ray.sees_foe) << index);
    Frame(tanks.each_ref().map(tank), lengths, seeing.sum())
}

fn tank(view: &TankView) -> Tank {
    let [x, y] = view.position.map(hundredths);
    let degrees = tenths(view.heading[1].atan2(view.heading[0]).to_degrees());
    let shell = view.shell.map(|place| place.map(tenths));
    Tank(x, y, degrees, view.hit_points, shell)
}

fn tenths(value: f32) -> f32 {
    (value * 10.0).round() / 10.0
}

fn hundredths(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}
