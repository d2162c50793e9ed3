//! The data that the page is given, as JSON. `page/script/types.js` mirrors it.

use serde::Serialize;

/// The shares of duels won, drawn and lost.
pub type Shares = [f64; 3];
/// The first and the last of a stretch of generations.
pub type Span = [u32; 2];

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub title: String,
    pub program: &'static str,
    /// The training flags that differ from their defaults, if they are known.
    pub flags: Vec<String>,
    /// A fleet's islands, or one for each gens file; never empty.
    pub islands: Vec<Island>,
    pub contenders: Vec<Contender>,
    /// A lone run's exam.
    pub exam: Vec<ExamRow>,
    pub fleet: Option<Fleet>,
    pub origins: Origins,
    /// What the page lacks, and why.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Island {
    pub name: String,
    pub generations: Option<Span>,
    pub rows: usize,
    /// The latest measurement.
    pub yardstick: Option<Shares>,
    /// In tank-steps a second.
    pub median_speed: f64,
    pub tank_steps: f64,
    pub play_seconds: f64,
    pub curves: Curves,
}

#[derive(Debug, Serialize)]
pub struct Curves {
    pub yardstick: Vec<Point>,
    pub ladder: Vec<Point>,
    pub best: Vec<Point>,
    pub mean: Vec<Point>,
    pub speed: Vec<Point>,
}

/// A first and a last generation, and the mean, the lowest and the highest value between them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Point(pub u32, pub u32, pub f64, pub f64, pub f64);

#[derive(Debug, Serialize)]
pub struct ExamRow {
    /// Who played whom.
    pub name: String,
    pub shares: Shares,
    pub duels: u32,
}

#[derive(Debug, Serialize)]
pub struct Fleet {
    /// Oldest first.
    pub lineage: Vec<Segment>,
    /// The names of the milestones that are rungs now.
    pub ladder: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Segment {
    pub name: String,
    /// An index into `Report::islands`.
    pub island: usize,
    pub generation: u32,
    pub yardstick_win: f64,
    pub challenge: Option<Challenge>,
    /// The name of the milestone that its champion became.
    pub milestone: Option<String>,
    pub reason: String,
    /// An index into `Origins::toolchains`.
    pub toolchain: Option<usize>,
}

/// A champion's exam against the milestone that was then the newest.
#[derive(Debug, Serialize)]
pub struct Challenge {
    pub against: String,
    pub shares: Shares,
    /// Won less lost, in standard errors.
    pub margin: f64,
}

#[derive(Debug, Default, Serialize)]
pub struct Origins {
    pub toolchains: Vec<Toolchain>,
    /// Results that no record vouches for.
    pub unrecorded: Vec<Product>,
}

/// One build on one kind of machine.
#[derive(Debug, Serialize)]
pub struct Toolchain {
    pub title: String,
    /// Labels, with their values where known.
    pub facts: Vec<(String, Option<String>)>,
    pub results: Vec<Product>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Product {
    pub name: String,
    pub generations: Option<Span>,
    pub host: Option<String>,
    pub digest: Option<String>,
}

/// A net whose duels can be watched.
#[derive(Debug, Serialize)]
pub struct Contender {
    pub name: String,
    pub matches: Vec<Match>,
}

#[derive(Debug, Serialize)]
pub struct Match {
    pub opponent: String,
    /// Whether the opponent is the very same net.
    pub mirror: bool,
    pub duels: Vec<Duel>,
}

/// An `engine::Replay`, rounded to what a screen can show.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Duel {
    pub outcome: Outcome,
    pub side: f32,
    pub tank_radius: f32,
    pub step_seconds: f32,
    pub pillars: Vec<[f32; 3]>,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Won,
    Drawn,
    Lost,
}

/// Both tanks, the lengths of the first one's rays, and a bit for each ray that sees the foe.
#[derive(Debug, Serialize)]
pub struct Frame(pub [Tank; 2], pub Vec<f32>, pub u32);

/// x, y, heading in degrees, hit points, and the place of its shell.
#[derive(Debug, PartialEq, Serialize)]
pub struct Tank(pub f32, pub f32, pub f32, pub u32, pub Option<[f32; 2]>);
