//! The rounds, one after another.
//!
//! The controller keeps no progress of its own. Each start reads and checks the finished segments
//! from the first round on, and runs those that are missing, so a start after a kill is no special
//! case.

use anyhow::{Result, anyhow};

use super::assignment::Assignment;
use super::dispatch::Dispatcher;
use super::history::{Finished, History};
use super::{Request, folder};
use crate::formats::fleet::Folder;
use crate::formats::fleet::lineage::{self, Row};

/// Runs the fleet to the end of `request.rounds`, showing `report` each round that it finishes.
pub fn run(request: &Request, mut report: impl FnMut(&[Row])) -> Result<()> {
    let fleet = &request.folder;
    let _lock = folder::claim(fleet, &request.plan)?;
    let mut history = History::new(request.plan.clone());
    // Opened with the first missing segment, for a finished fleet needs no engine and no host.
    let mut dispatcher: Option<Dispatcher<'_>> = None;
    loop {
        let assignments = history.assignments();
        let is_new = !assignments
            .iter()
            .all(|work| fleet.segment(work.segment).is_finished());
        if is_new {
            if history.rounds() >= request.rounds {
                break;
            }
            lineage::write(&fleet.lineage_path(), history.lineage())?;
            let dispatcher = match &mut dispatcher {
                Some(dispatcher) => dispatcher,
                None => dispatcher.insert(Dispatcher::open(request, &assignments)?),
            };
            dispatcher.finish(&assignments)?;
        }
        let segments = assignments.iter().map(|work| read_finished(fleet, work));
        let rows = history.add_round(segments.collect::<Result<_>>()?);
        for row in rows {
            if let Some(milestone) = &row.milestone {
                folder::keep_milestone(fleet, milestone)?;
            }
            folder::prune(fleet, row.segment)?;
        }
        if is_new {
            report(rows);
        }
    }
    lineage::write(&fleet.lineage_path(), history.lineage())?;
    match dispatcher {
        Some(dispatcher) => dispatcher.close()?,
        None => note!(
            "{} has already finished round {}; raise --rounds to go on",
            fleet.root().display(),
            history.rounds()
        ),
    }
    folder::clear_scratch(fleet)
}

fn read_finished(fleet: &Folder, assignment: &Assignment) -> Result<Finished> {
    let segment = fleet.segment(assignment.segment);
    let read = || -> Result<Finished> {
        Ok(Finished {
            segment: segment.id,
            harvest: assignment.check(&segment)?,
            time: segment.receipt()?.time,
        })
    };
    read().map_err(|error| {
        let folder = segment.folder.display();
        anyhow!("{folder} is damaged ({error:#}); restore it, or remove it to have it run again")
    })
}
