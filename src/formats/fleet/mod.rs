//! A fleet's folder.
//!
//! ```text
//! fleet.json                    the plan, fixed when the folder is made
//! segments/x-ISLAND-0001/       a finished segment, which appears whole or not at all
//! milestones/M0001-ISLAND-g50.bin
//! lineage.tsv                   a row for each segment of each finished round
//! health.json                   hosts and failed tries
//! scratch/                      work under way
//! ```
//!
//! The plan and the segments are the fleet; the milestones and the lineage are worked out from
//! them. Every file is replaced by a rename, so readers need no lock.

pub mod health;
mod json;
pub mod lineage;
pub mod plan;
pub mod segment;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::plan::Plan;
use self::segment::{Segment, SegmentId};

pub const SEGMENTS: &str = "segments";
pub const MILESTONES: &str = "milestones";

/// Where everything lies in a fleet's folder.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
}

/// A champion that was promoted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Milestone {
    /// `M0001-ISLAND-g50`.
    pub name: String,
    /// The segment whose champion it is.
    pub segment: SegmentId,
}

impl Milestone {
    /// Milestone number `number`, counted from 1.
    pub fn new(number: usize, segment: SegmentId, generation: u32) -> Self {
        let name = format!("M{number:04}-{}-g{generation}", segment.island);
        Self { name, segment }
    }

    pub fn file_name(&self) -> String {
        format!("{}.bin", self.name)
    }
}

impl Folder {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn holds_a_fleet(&self) -> bool {
        self.plan_path().exists()
    }

    /// Whether any segment has finished.
    pub fn has_segments(&self) -> bool {
        let segments = self.root.join(SEGMENTS).read_dir();
        segments.is_ok_and(|mut segments| segments.next().is_some())
    }

    pub fn plan_path(&self) -> PathBuf {
        self.root.join("fleet.json")
    }

    pub fn lineage_path(&self) -> PathBuf {
        self.root.join("lineage.tsv")
    }

    pub fn health_path(&self) -> PathBuf {
        self.root.join("health.json")
    }

    pub fn lock_path(&self) -> PathBuf {
        self.root.join("controller.lock")
    }

    pub fn scratch_path(&self) -> PathBuf {
        self.root.join("scratch")
    }

    pub fn milestone_path(&self, milestone: &Milestone) -> PathBuf {
        self.root.join(MILESTONES).join(milestone.file_name())
    }

    pub fn segment(&self, id: SegmentId) -> Segment {
        let folder = self.root.join(SEGMENTS).join(id.to_string());
        Segment { id, folder }
    }

    pub fn plan(&self) -> Result<Plan> {
        ensure!(
            self.holds_a_fleet(),
            "{} is not a fleet's folder, for it has no fleet.json; \
             name the folder that was given to `crucible fleet --dir`",
            self.root.display()
        );
        Plan::read(&self.plan_path())
    }

    /// An island's finished segments, oldest first.
    pub fn segments(&self, island: plan::Island) -> impl Iterator<Item = Segment> {
        (1..=plan::ROUNDS_MAX)
            .map(move |round| self.segment(SegmentId { island, round }))
            .take_while(Segment::is_finished)
    }

    /// The lineage's rows; there are none until the first round ends.
    pub fn lineage(&self) -> Result<Vec<lineage::Row>> {
        let path = self.lineage_path();
        if path.exists() {
            lineage::read(&path)
        } else {
            Ok(Vec::new())
        }
    }
}
