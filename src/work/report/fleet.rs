//! Reads a fleet's folder. It takes no lock, so the fleet may be running.

use std::collections::BTreeMap;

use anyhow::Result;
use indicatif::ProgressIterator;

use super::replay::Entrant;
use super::{Findings, curve, model, toolchains};
use crate::formats::fleet::plan::Island;
use crate::formats::fleet::segment::{self, Segment};
use crate::formats::fleet::{Folder, lineage};
use crate::formats::{champion, gens};
use crate::work::fleet::protocol;

pub fn read(folder: &Folder) -> Result<Findings> {
    let plan = folder.plan()?;
    // The lineage is read first, so that every segment in it is found below.
    let rows = folder.lineage()?;
    let islands: Vec<Island> = plan.islands().collect();
    let mut findings = Findings::default();
    if rows.is_empty() {
        findings
            .notes
            .push("The fleet has not finished a round yet.".to_owned());
    }
    let mut segments = Vec::new();
    for &island in islands.iter().progress() {
        let mut generations = Vec::new();
        for segment in folder.segments(island) {
            let read = gens::read(&segment.file(segment::GENS));
            generations.extend(findings.spare(read).into_iter().flatten());
            segments.push(segment);
        }
        let name = format!("island {island}");
        (findings.islands).push(curve::island(name, &generations, islands.len()));
    }
    segments.sort_by_key(|segment| std::cmp::Reverse(segment.id.round));
    let toolchains: BTreeMap<String, usize> = (segments.iter().progress())
        .filter_map(|segment| {
            Some((
                segment.id.to_string(),
                file_toolchain(&mut findings, segment)?,
            ))
        })
        .collect();

    if let Some(row) = leader(&rows) {
        let net = champion::read(&folder.segment(row.segment).file(segment::CHAMPION));
        let name = format!("island {}", row.segment.island);
        findings.champion = findings.spare(net).map(|net| Entrant::new(name, net));
    }
    let milestones = lineage::milestones(&rows);
    if let Some(newest) = milestones.last() {
        let net = findings.spare(champion::read(&folder.milestone_path(newest)));
        findings.newest_milestone = net.map(|net| Entrant::new(newest.name.clone(), net));
    }
    findings.fleet = Some(model::Fleet {
        ladder: (protocol::ladder(&milestones).iter())
            .map(|rung| rung.name.clone())
            .collect(),
        lineage: (rows.into_iter())
            .filter_map(|row| {
                let island = islands.binary_search(&row.segment.island).ok()?;
                let toolchain = toolchains.get(&row.segment.to_string()).copied();
                Some(lineage_entry(row, island, toolchain))
            })
            .collect(),
    });
    findings.settings = Some(plan.settings);
    Ok(findings)
}

/// Files a segment under its toolchain, and gives that toolchain's index.
fn file_toolchain(findings: &mut Findings, segment: &Segment) -> Option<usize> {
    let name = segment.id.to_string();
    let Some(record) = findings.spare(toolchains::read_intact(&segment.file(segment::RECORD)))
    else {
        findings.toolchains.add_unrecorded(name, None);
        return None;
    };
    let host = findings
        .spare(segment.receipt())
        .map(|receipt| receipt.host);
    Some(findings.toolchains.add(&record, name, host))
}

/// The fleet's champion: of the last finished round's, the one that beat the yardstick most often.
fn leader(rows: &[lineage::Row]) -> Option<&lineage::Row> {
    rows.iter().max_by(|one, other| {
        let by_round = one.segment.round.cmp(&other.segment.round);
        by_round.then(one.yardstick_win.total_cmp(&other.yardstick_win))
    })
}

fn lineage_entry(row: lineage::Row, island: usize, toolchain: Option<usize>) -> model::Segment {
    model::Segment {
        name: row.segment.to_string(),
        island,
        generation: row.generation,
        yardstick_win: row.yardstick_win,
        challenge: row.challenge.map(|challenge| model::Challenge {
            against: challenge.against,
            shares: [challenge.win, challenge.draw, challenge.loss],
            margin: challenge.margin,
        }),
        milestone: row.milestone.map(|milestone| milestone.name),
        reason: row.reason,
        toolchain,
    }
}
