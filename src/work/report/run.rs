//! Reads a run's folder or a lone gens file.
//!
//! A record names the files of its run and vouches for their bytes, so it is asked first. Without
//! one, as after the original program, a folder's files are known by their names.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::model::{ExamRow, Span};
use super::replay::Entrant;
use super::{Findings, curve, name_of, toolchains};
use crate::formats::fleet::segment::{CHAMPION, EXAM, GENS};
use crate::formats::record::{FileDigest, Record, Role, Training};
use crate::formats::{atomic, champion, exam, gens, state, text};

/// Enough of a table to find its header in.
const HEAD_BYTES: u64 = 4096;

pub fn read(source: &Path) -> Result<Findings> {
    let mut findings = Findings::default();
    if source.is_dir() {
        let files =
            files_in(source).with_context(|| format!("cannot read {}", source.display()))?;
        let tables: Vec<_> = with_extension(&files, "tsv")
            .filter(|path| holds_gens(path))
            .collect();
        ensure!(
            !tables.is_empty(),
            "{} holds neither a fleet nor a gens file; name the folder that `crucible fleet --dir` \
             was given, or the file that `crucible train --out` wrote",
            source.display()
        );
        let records = read_records(&mut findings, &files);
        gather(&mut findings, &tables, &records, &files)?;
    } else {
        ensure!(
            state::Reader::open(source).is_err(),
            "{} is a state, not a gens file; name the file that `crucible train --out` wrote, or \
             its folder",
            source.display()
        );
        // The neighbours only add to the page, so a folder that cannot be listed is no failure.
        let neighbours = files_in(atomic::folder_of(source)).unwrap_or_default();
        let mut records = read_records(&mut findings, &neighbours);
        records.retain(|(_, record)| rows_in(record, source).is_some());
        gather(&mut findings, &[source], &records, &[])?;
    }
    Ok(findings)
}

/// `loose` are the files that may be taken by name.
fn gather(
    findings: &mut Findings,
    tables: &[&Path],
    records: &[(String, Record)],
    loose: &[PathBuf],
) -> Result<()> {
    for &table in tables {
        let rows = gens::read(table)?;
        if rows.is_empty() {
            findings
                .notes
                .push(format!("{} holds no generations yet.", name_of(table)));
        }
        let recorded: Vec<_> = records
            .iter()
            .filter_map(|(_, record)| rows_in(record, table))
            .collect();
        for gap in gaps(rows.iter().map(|row| row.generation), &recorded) {
            findings
                .toolchains
                .add_unrecorded(name_of(table), Some(gap));
        }
        findings
            .islands
            .push(curve::island(name_of(table), &rows, tables.len()));
    }
    for (name, record) in records {
        findings.toolchains.add(record, name.clone(), None);
    }

    let newest = records
        .last()
        .and_then(|(_, record)| record.work.training());
    let output = |role| newest?.output(role).and_then(|file| unchanged(file).ok());
    let named = |name| {
        loose
            .iter()
            .map(PathBuf::as_path)
            .find(|path| path.ends_with(name))
    };
    let net = match output(Role::Export).or_else(|| named(CHAMPION)) {
        Some(path) => Some((path, champion::read(path))),
        None => {
            (output(Role::Save).or_else(|| with_extension(loose, "state").next())).map(|path| {
                (
                    path,
                    state::Reader::open(path).and_then(|state| state.champion()),
                )
            })
        }
    };
    if let Some((path, net)) = net {
        findings.champion = findings
            .spare(net)
            .map(|net| Entrant::new(name_of(path), net));
    }
    if let Some(path) = output(Role::Exam).or_else(|| named(EXAM)) {
        let rows = findings.spare(exam::read(path)).unwrap_or_default();
        findings.exam = rows.into_iter().map(exam_entry).collect();
    }
    if let Some(rung) = newest.and_then(newest_rung) {
        let net = findings.spare(unchanged(rung).and_then(champion::read));
        findings.newest_milestone = net.map(|net| Entrant::new(name_of(&rung.path), net));
    }
    findings.settings = newest.map(|training| training.settings.clone());
    Ok(())
}

/// The regular files of a folder, by name.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        files.extend(Some(entry?.path()).filter(|path| path.is_file()));
    }
    files.sort();
    Ok(files)
}

fn with_extension<'a>(files: &'a [PathBuf], wanted: &'a str) -> impl Iterator<Item = &'a Path> {
    (files.iter().map(PathBuf::as_path)).filter(move |path| {
        path.extension()
            .is_some_and(|found| found.eq_ignore_ascii_case(wanted))
    })
}

/// Tells a gens file from a folder's other tables, by its usual name or its first column's.
fn holds_gens(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let head = String::from_utf8_lossy(&head);
    let header = text::rows(head.trim_start_matches('\u{feff}')).next();
    path.ends_with(GENS)
        || (read.is_ok() && header.is_some_and(|(_, names)| names[0].eq_ignore_ascii_case("gen")))
}

/// The records of training among `files`, with their names, oldest first and each run's only once.
fn read_records(findings: &mut Findings, files: &[PathBuf]) -> Vec<(String, Record)> {
    let mut records = Vec::new();
    for path in with_extension(files, "json") {
        let name = name_of(path);
        let record = match toolchains::read_intact(path) {
            // Other programs' JSON is worth no note.
            Err(_) if !name.contains("record") => None,
            read => findings.spare(read),
        };
        let trained = |record: &Record| record.work.training().is_some_and(|work| !work.bench);
        records.extend(record.filter(trained).map(|record| (name, record)));
    }
    records.sort_by_key(|(_, record)| {
        let first_generation = record.work.training().map(|work| work.first_generation);
        (record.work.timing().started.clone(), first_generation)
    });
    records.dedup_by(|(_, one), (_, other)| one == other);
    records
}

/// The generations of `table` that the record's run wrote.
fn rows_in(record: &Record, table: &Path) -> Option<Span> {
    let training = record.work.training()?;
    // The rows hold timings, so only the very file that the run wrote has this digest.
    training.output(Role::Out)?.check(table).ok()?;
    toolchains::span(training)
}

/// The stretches of `generations` that lie in none of the `recorded` spans.
fn gaps(generations: impl Iterator<Item = u32>, recorded: &[Span]) -> Vec<Span> {
    let mut gaps: Vec<Span> = Vec::new();
    let mut in_gap = false;
    for generation in generations {
        let unrecorded =
            !(recorded.iter()).any(|&[first, last]| (first..=last).contains(&generation));
        match gaps.last_mut() {
            Some([_, last]) if unrecorded && in_gap => *last = generation,
            _ if unrecorded => gaps.push([generation; 2]),
            _ => {}
        }
        in_gap = unrecorded;
    }
    gaps
}

fn unchanged(file: &FileDigest) -> Result<&Path> {
    file.check(&file.path)?;
    Ok(&file.path)
}

fn newest_rung(training: &Training) -> Option<&FileDigest> {
    training
        .inputs
        .iter()
        .rfind(|file| file.role == Role::Ladder)
}

fn exam_entry(row: exam::Row) -> ExamRow {
    ExamRow {
        // This one row is not the champion's.
        name: match row.opponent.strip_prefix(exam::NEWEST_RUNG_PREFIX) {
            Some(rung) => format!("{rung} vs {}", exam::YARDSTICK),
            None => format!("champion vs {}", row.opponent),
        },
        shares: [row.win, row.draw, row.loss],
        duels: row.duels,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generations_outside_every_record_are_gaps() {
        assert_eq!(
            gaps(0..50, &[[10, 19], [20, 29], [31, 39]]),
            [[0, 9], [30, 30], [40, 49]]
        );
        assert_eq!(gaps(5..9, &[]), [[5, 8]]);
        assert!(gaps(5..9, &[[0, 8]]).is_empty());
    }
}
