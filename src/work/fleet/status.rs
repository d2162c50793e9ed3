//! What `crucible fleet status` tells, gathered from a folder that may be in use.

use anyhow::Result;
use serde::Serialize;

use super::folder;
use crate::formats::fleet::health::{Failure, Health, Host};
use crate::formats::fleet::lineage::{self, Row};
use crate::formats::fleet::plan::Island;
use crate::formats::fleet::segment::{self, Segment};
use crate::formats::fleet::{Folder, Milestone};
use crate::formats::gens;

/// Raised when a key of the JSON goes or changes its meaning.
const FORMAT: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Status {
    pub format: u32,
    /// Whether a controller holds the folder.
    pub running: bool,
    pub rounds_finished: u32,
    pub rounds_asked: u32,
    pub milestones: usize,
    pub newest_milestone: Option<String>,
    pub rounds_since_milestone: u32,
    pub islands: Vec<IslandStatus>,
    pub hosts: Vec<Host>,
    /// The newest failed tries, oldest first.
    pub failures: Vec<Failure>,
}

#[derive(Debug, Serialize)]
pub struct IslandStatus {
    pub name: String,
    pub segments: u32,
    pub generations: u64,
    /// In the newest exam that was judged.
    pub yardstick_win: Option<f64>,
    /// Of the newest segment, like the host.
    pub steps_per_second: Option<f64>,
    pub host: Option<String>,
    pub retries: u64,
    pub skipped_imports: u64,
    /// Since this island's own last milestone, or else since the start.
    pub rounds_since_milestone: u32,
}

pub fn gather(fleet: &Folder) -> Result<Status> {
    let plan = fleet.plan()?;
    let rows = fleet.lineage()?;
    let health = Health::read(&fleet.health_path())?;
    let milestones = lineage::milestones(&rows);
    let rounds_finished = rows.last().map_or(0, |row| row.segment.round);
    let rounds_since = |milestone: Option<&Milestone>| {
        rounds_finished.saturating_sub(milestone.map_or(0, |milestone| milestone.segment.round))
    };
    let describe = |island: Island| -> Result<IslandStatus> {
        let name = island.to_string();
        let mut skipped_imports = health.skipped.get(&name).copied().unwrap_or(0);
        let mut newest = None;
        for segment in fleet.segments(island) {
            let receipt = segment.receipt()?;
            skipped_imports = skipped_imports.saturating_add(receipt.skipped.into());
            newest = Some((segment, receipt.host));
        }
        let (newest, host) = newest.unzip();
        let segments = newest.as_ref().map_or(0, |segment| segment.id.round);
        let judged: Option<&Row> = rows.iter().rfind(|row| row.segment.island == island);
        let own = milestones
            .iter()
            .rfind(|milestone| milestone.segment.island == island);
        Ok(IslandStatus {
            segments,
            generations: u64::from(segments) * u64::from(plan.gens),
            yardstick_win: judged.map(|row| row.yardstick_win),
            steps_per_second: newest.as_ref().map(speed).transpose()?.flatten(),
            host,
            retries: health.retries.get(&name).copied().unwrap_or(0),
            skipped_imports,
            rounds_since_milestone: rounds_since(own),
            name,
        })
    };
    Ok(Status {
        format: FORMAT,
        running: folder::is_claimed(fleet),
        rounds_finished,
        rounds_asked: health.rounds.max(rounds_finished),
        milestones: milestones.len(),
        newest_milestone: milestones.last().map(|milestone| milestone.name.clone()),
        rounds_since_milestone: rounds_since(milestones.last()),
        islands: plan.islands().map(describe).collect::<Result<_>>()?,
        hosts: health.hosts,
        failures: health.failures,
    })
}

/// The median of a segment's generations, in tank-steps a second.
fn speed(segment: &Segment) -> Result<Option<f64>> {
    let rows = gens::read(&segment.file(segment::GENS))?;
    Ok(gens::median_speed(&rows))
}
