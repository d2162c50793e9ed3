//! The finished rounds, from which alone the next round's assignments follow.

use std::path::PathBuf;

use super::assignment::{Assignment, Harvest};
use super::protocol::{self, Candidate};
use crate::formats::fleet::lineage::Row;
use crate::formats::fleet::plan::{Island, Plan};
use crate::formats::fleet::segment::SegmentId;
use crate::formats::fleet::{MILESTONES, Milestone};
use crate::formats::record::{FileDigest, Role};

/// A segment that counts.
#[derive(Clone, Debug)]
pub struct Finished {
    pub segment: SegmentId,
    pub time: String,
    pub harvest: Harvest,
}

#[derive(Debug)]
pub struct History {
    plan: Plan,
    rounds: u32,
    /// The last round's segments, in the islands' order.
    latest: Vec<Finished>,
    /// Oldest first, each with its file.
    milestones: Vec<(Milestone, FileDigest)>,
    lineage: Vec<Row>,
}

impl History {
    pub fn new(plan: Plan) -> Self {
        Self {
            plan,
            rounds: 0,
            latest: Vec::new(),
            milestones: Vec::new(),
            lineage: Vec::new(),
        }
    }

    /// Rounds finished.
    pub fn rounds(&self) -> u32 {
        self.rounds
    }

    pub fn lineage(&self) -> &[Row] {
        &self.lineage
    }

    /// The next round's work, in the islands' order.
    pub fn assignments(&self) -> Vec<Assignment> {
        self.plan
            .islands()
            .map(|island| self.assignment(island))
            .collect()
    }

    fn assignment(&self, island: Island) -> Assignment {
        let settings = protocol::settings(&self.plan, island);
        let (own, others): (Vec<_>, Vec<_>) = self
            .latest
            .iter()
            .partition(|finished| finished.segment.island == island);
        let mut visitors: Vec<&FileDigest> =
            others.iter().map(|other| &other.harvest.champion).collect();
        // A milestone of the last round is one of the latest champions, and so is here already.
        let newest = self.milestones.last();
        visitors.extend(
            newest
                .filter(|(milestone, _)| milestone.segment.round < self.rounds)
                .map(|(_, file)| file),
        );
        let room = settings.pop.saturating_sub(settings.elite) as usize;
        let (migrants, left_out) = visitors.split_at(room.min(visitors.len()));
        let rungs = protocol::ladder(&self.milestones).into_iter();

        let inputs = (own.iter().map(|own| (Role::Load, &own.harvest.state)))
            .chain(visitors.iter().map(|&file| (Role::Import, file)))
            .chain(migrants.iter().map(|&file| (Role::Migrate, file)))
            .chain(rungs.map(|(_, file)| (Role::Ladder, file)))
            .map(|(role, file)| FileDigest {
                role,
                ..file.clone()
            });
        Assignment {
            segment: SegmentId {
                island,
                round: self.rounds + 1,
            },
            plan: self.plan.clone(),
            settings,
            inputs: inputs.collect(),
            migrants_left_out: left_out.len() as u32,
        }
    }

    /// Judges the next round from its segments, in the islands' order, and returns its rows.
    pub fn add_round(&mut self, segments: Vec<Finished>) -> &[Row] {
        let candidate = |finished: &Finished| Candidate {
            time: finished.time.clone(),
            segment: finished.segment,
            generation: finished.harvest.generation,
            yardstick_win: finished.harvest.yardstick_win,
            rungs: finished.harvest.rungs.clone(),
        };
        let candidates: Vec<Candidate> = segments.iter().map(candidate).collect();
        let rows = protocol::elect(&candidates, self.milestones.len());
        for (row, finished) in rows.iter().zip(&segments) {
            if let Some(milestone) = &row.milestone {
                let path = PathBuf::from(MILESTONES).join(milestone.file_name());
                let file = FileDigest {
                    path,
                    ..finished.harvest.champion.clone()
                };
                self.milestones.push((milestone.clone(), file));
            }
        }
        self.rounds += 1;
        self.latest = segments;
        let earlier = self.lineage.len();
        self.lineage.extend(rows);
        &self.lineage[earlier..]
    }
}
