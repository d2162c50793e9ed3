//! `lineage.tsv`: how each segment's champion did in its exam, and whether it was promoted.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Milestone;
use super::segment::SegmentId;
use crate::formats::{atomic, text};

const COLUMNS: [&str; 12] = [
    "time",
    "job",
    "island",
    "gen",
    "yard_win",
    "against",
    "win",
    "draw",
    "loss",
    "margin_se",
    "ladder_mean",
    "result",
];
const MISSING: &str = "-";
const BYTES_MAX: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// `YYYY-MM-DDTHH:MM:SS`.
    pub time: String,
    pub segment: SegmentId,
    /// Generations that the island has completed.
    pub generation: u32,
    /// The share of its exam's duels that the champion won against the yardstick.
    pub yardstick_win: f64,
    /// `None` while there is no milestone to meet.
    pub challenge: Option<Challenge>,
    /// The milestone that the champion became.
    pub milestone: Option<Milestone>,
    /// Why it was promoted, or why not.
    pub reason: String,
}

/// A champion's exam against the ladder.
#[derive(Clone, Debug, PartialEq)]
pub struct Challenge {
    /// The name of the newest milestone, which the next four are about.
    pub against: String,
    pub win: f64,
    pub draw: f64,
    pub loss: f64,
    /// Won less lost, in standard errors.
    pub margin: f64,
    /// Won less lost, averaged over the rungs.
    pub ladder_mean: f64,
}

/// The milestones that `rows` tell of, oldest first.
pub fn milestones(rows: &[Row]) -> Vec<Milestone> {
    rows.iter()
        .filter_map(|row| row.milestone.clone())
        .collect()
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    parse(&text::read(path, BYTES_MAX)?).map_err(|error| {
        let path = path.display();
        anyhow!("{path} is damaged ({error:#}); run the fleet again, which writes it anew")
    })
}

pub fn write(path: &Path, rows: &[Row]) -> Result<()> {
    atomic::write(path, render(rows).as_bytes())
}

fn render(rows: &[Row]) -> String {
    let lines = rows.iter().map(|row| render_row(row) + "\n");
    COLUMNS.join("\t") + "\n" + &lines.collect::<String>()
}

fn render_row(row: &Row) -> String {
    let challenge = match &row.challenge {
        Some(Challenge {
            against,
            win,
            draw,
            loss,
            margin,
            ladder_mean,
        }) => {
            format!("{against}\t{win:.4}\t{draw:.4}\t{loss:.4}\t{margin:.4}\t{ladder_mean:.4}")
        }
        None => [MISSING; 6].join("\t"),
    };
    let verdict = match &row.milestone {
        Some(milestone) => format!("milestone {}", milestone.name),
        None => "kept".to_owned(),
    };
    format!(
        "{}\t{}\t{}\t{}\t{:.4}\t{challenge}\t{verdict}: {}",
        row.time, row.segment, row.segment.island, row.generation, row.yardstick_win, row.reason
    )
}

fn parse(text: &str) -> Result<Vec<Row>> {
    let mut lines = text::rows(text);
    ensure!(
        lines
            .next()
            .is_some_and(|(_, fields)| text::is_header(&fields, &COLUMNS)),
        "its first line is not the {} tab-separated column names",
        COLUMNS.len()
    );
    let mut promoted = 0;
    let mut rows = Vec::new();
    for (line, fields) in lines {
        let row = parse_row(&fields, promoted).with_context(|| format!("line {line}"))?;
        promoted += usize::from(row.milestone.is_some());
        rows.push(row);
    }
    Ok(rows)
}

/// Reads the row that follows `promoted` milestones.
fn parse_row(fields: &[&str], promoted: usize) -> Result<Row> {
    let &[
        time,
        job,
        _,
        generation,
        yardstick_win,
        against,
        win,
        draw,
        loss,
        margin,
        ladder_mean,
        result,
    ] = fields
    else {
        bail!("it has {} fields, not {}", fields.len(), COLUMNS.len());
    };
    let segment = job.parse()?;
    let generation = text::count("gen", generation)?;
    let challenge = match against {
        MISSING => None,
        _ => Some(Challenge {
            against: against.to_owned(),
            win: text::share("win", win)?,
            draw: text::share("draw", draw)?,
            loss: text::share("loss", loss)?,
            margin: text::real("margin_se", margin)?,
            ladder_mean: text::real("ladder_mean", ladder_mean)?,
        }),
    };
    // A milestone's name becomes a path, so it is made here and only compared with the file's.
    let next = Milestone::new(promoted + 1, segment, generation);
    let (milestone, reason) = match result.split_once(": ") {
        Some((verdict, reason)) if verdict.eq_ignore_ascii_case("kept") => (None, reason),
        Some((verdict, reason))
            if verdict.eq_ignore_ascii_case(&format!("milestone {}", next.name)) =>
        {
            (Some(next), reason)
        }
        _ => bail!("its result is neither `kept` nor `milestone {}`", next.name),
    };
    Ok(Row {
        time: time.to_owned(),
        segment,
        generation,
        yardstick_win: text::share("yard_win", yardstick_win)?,
        challenge,
        milestone,
        reason: reason.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::testing::{damaged, seeded};

    const SAMPLE: &str = include_str!("../../../tests/data/fleet/lineage.tsv");

    #[test]
    fn what_is_read_is_written_back_the_same() {
        assert_eq!(render(&parse(SAMPLE).unwrap()), SAMPLE);
    }

    #[test]
    fn line_ends_and_blank_lines_change_nothing() {
        assert_eq!(
            parse(&SAMPLE.replace('\n', "\r\n\r\n")).unwrap(),
            parse(SAMPLE).unwrap()
        );
    }

    #[test]
    fn a_milestone_cannot_be_named_by_a_path() {
        let error = parse(&SAMPLE.replace("milestone M0001", "milestone ../M0001")).unwrap_err();
        assert!(format!("{error:#}").contains("neither `kept` nor"));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn damage_is_refused_or_leaves_milestones_in_order(bytes in damaged(SAMPLE.into())) {
            let rows = parse(&String::from_utf8_lossy(&bytes)).unwrap_or_default();
            for (number, milestone) in (1..).zip(milestones(&rows)) {
                let start = format!("M{number:04}-{}-g", milestone.segment.island);
                prop_assert!(milestone.name.starts_with(&start));
            }
        }
    }
}
