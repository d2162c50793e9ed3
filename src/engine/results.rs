//! What play shows.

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
    /// Covers the end of every training duel, and who became champion.
    pub digest: u64,
}

#[derive(Clone, Debug)]
pub struct Exam {
    pub yardstick: Outcomes,
    /// The newest rung against the yardstick, if there is a ladder.
    pub newest_rung: Option<Outcomes>,
    pub rungs: Vec<Outcomes>,
}
