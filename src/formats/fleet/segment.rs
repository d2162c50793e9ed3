//! A segment: one island's share of one round, and the files that it leaves.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::json;
use super::plan::{Island, ROUNDS_MAX};

pub const CHAMPION: &str = "champ.bin";
pub const EXAM: &str = "exam.tsv";
/// Holds this segment's generations only.
pub const GENS: &str = "gens.tsv";
pub const RECORD: &str = "record.json";
/// Pruned from all but an island's newest segments.
pub const STATE: &str = "island.state";
const RECEIPT: &str = "receipt.json";
pub const TIME_FORMAT: &str = "%Y-%m-%dT%H:%M:%S";

/// Prints as `x-ISLAND-0001`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SegmentId {
    pub island: Island,
    /// From 1.
    pub round: u32,
}

impl SegmentId {
    /// The island's segment of the round before.
    pub fn previous(self) -> Option<Self> {
        let round = self.round - 1;
        (round > 0).then_some(Self { round, ..self })
    }
}

impl Display for SegmentId {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "x-{}-{:04}", self.island, self.round)
    }
}

impl FromStr for SegmentId {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let parse = || {
            let (island, round) = name
                .strip_prefix(['x', 'X'])?
                .strip_prefix('-')?
                .split_once('-')?;
            let round = round.parse().ok()?;
            let island = island.parse().ok()?;
            (1..=ROUNDS_MAX)
                .contains(&round)
                .then_some(Self { island, round })
        };
        parse().with_context(|| "its job is not a segment's name, such as x-a-0001")
    }
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub id: SegmentId,
    pub folder: PathBuf,
}

/// What the controller notes of a segment when it accepts it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// The controller's local time, as `YYYY-MM-DDTHH:MM:SS`.
    pub time: String,
    /// As the user or Slurm names it; `:` is the controller's machine.
    pub host: String,
    /// Migrants for which the population had no room beside its elite.
    pub skipped: u32,
}

impl Segment {
    /// The path of one of this module's named files.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn is_finished(&self) -> bool {
        self.folder.exists()
    }

    pub fn receipt(&self) -> Result<Receipt> {
        let path = self.file(RECEIPT);
        let receipt: Receipt =
            json::read(&path, "any other segment's receipt can stand in for it")?;
        ensure!(
            jiff::civil::DateTime::strptime(TIME_FORMAT, &receipt.time).is_ok(),
            "cannot read {}: its time is damaged",
            path.display()
        );
        Ok(receipt)
    }

    pub fn write_receipt(&self, receipt: &Receipt) -> Result<()> {
        json::write(&self.file(RECEIPT), receipt)
    }
}
