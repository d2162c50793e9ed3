//! The words before a state's nets, as the original lays them out.

use anyhow::{Result, bail, ensure};

use super::{Snapshot, bytes_of, damaged, nets_bytes, words};
use crate::formats::net::{self, Shape};
use crate::formats::settings::Settings;

/// The original counts generations in a signed word.
pub const GENERATION_MAX: u32 = i32::MAX as u32;
/// The size of a v2 header, which is what crucible writes.
pub(super) const BYTES: usize = 28;
const V1_BYTES: usize = 24;
const V1_MARK: u32 = 0x6372_7563;
const V2_MARK: u32 = 0x6372_7532;
const V3_MARK: u32 = 0x6372_7533;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub shape: Shape,
    pub pop: u32,
    pub cap: u32,
    /// Generations completed.
    pub generation: u32,
    pub hall_count: u32,
    /// v1 does not store it.
    hall_next: Option<u32>,
}

impl Header {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        let short = || damaged(format!("it has only {} bytes", bytes.len()));
        let [mark] = words(bytes).ok_or_else(short)?;
        let hall_next = match mark {
            V1_MARK => None,
            V2_MARK => Some(
                words(bytes)
                    .map(|[.., next]: [u32; 7]| next)
                    .ok_or_else(short)?,
            ),
            V3_MARK => return Err(net::later_game("WORLD")),
            _ => bail!("it is not a state; name a file that --save wrote"),
        };
        let [_, weights, pop, cap, generation, hall_count] = words(bytes).ok_or_else(short)?;
        let shape = Shape::of_weights(weights.into())?;
        for (count, what, range) in [
            (pop, "individuals", 1..=Settings::POP_MAX),
            (cap, "hall slots", 1..=Settings::CAP_MAX),
            (generation, "generations", 0..=GENERATION_MAX),
            (hall_count, "nets in the hall", 1..=cap),
        ] {
            let (least, most) = (range.start(), range.end());
            ensure!(
                range.contains(&count),
                damaged(format!(
                    "its header claims {count} {what} where {least} to {most} are possible"
                ))
            );
        }
        // A hall fills from slot 0, and only a full one goes round.
        if let Some(next) =
            hall_next.filter(|&next| next >= cap || (hall_count < cap && next != hall_count))
        {
            return Err(damaged(format!(
                "its hall of {hall_count} nets in {cap} slots cannot go on at slot {next}"
            )));
        }
        Ok(Self {
            shape,
            pop,
            cap,
            generation,
            hall_count,
            hall_next,
        })
    }

    /// The size of the population and the hall.
    pub fn net_bytes(&self) -> u64 {
        nets_bytes(self.pop, self.cap, self.shape)
    }

    pub(super) fn bytes(&self) -> usize {
        if self.hall_next.is_some() {
            BYTES
        } else {
            V1_BYTES
        }
    }

    /// The hall's next slot. For v1 it follows from one entry at the start and one each `every`.
    pub(super) fn hall_next(&self, every: u32) -> u32 {
        match self.hall_next {
            Some(next) => next,
            None if self.hall_count < self.cap => self.hall_count,
            None => (1 + self.generation / every) % self.cap,
        }
    }
}

pub(super) fn encode(snapshot: &Snapshot, settings: &Settings) -> Vec<u8> {
    bytes_of(&[
        V2_MARK,
        settings.shape().weights() as u32,
        settings.pop,
        settings.cap,
        snapshot.generation,
        snapshot.hall_count,
        snapshot.hall_next,
    ])
}
