//! `gens.tsv`: one row a generation, appended to across segments.

mod log;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{atomic, net, text};
pub use log::{Log, Mending};

const COLUMNS: [&str; 12] = [
    "gen",
    "best",
    "mean",
    "play_s",
    "steps_per_s",
    "net_gflops",
    "hall",
    "yard_win",
    "yard_draw",
    "yard_loss",
    "ladder_score",
    "ladder_top",
];
/// The original's first version had no ladder.
const FIRST_VERSION_COLUMNS: usize = 10;
/// The column that follows ours in the WORLD game's tables.
const WORLD_COLUMN: &str = "pill_taken";
const NO_SHARE: f64 = -1.0;
const NO_SCORE: f64 = -9.0;
/// About twelve million generations.
const BYTES_MAX: u64 = 1 << 30;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub generation: u32,
    pub best: f64,
    pub mean: f64,
    pub play_seconds: f64,
    pub steps_per_second: f64,
    pub net_gflops: f64,
    pub hall: u32,
    /// The shares won, drawn and lost, if they were measured.
    pub yardstick: Option<[f64; 3]>,
    pub ladder: Option<Ladder>,
}

/// The share won less the share lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ladder {
    /// The mean over the rungs.
    pub score: f64,
    /// Against the newest rung.
    pub top: f64,
}

impl Row {
    fn parse(fields: &[&str]) -> Result<Self> {
        ensure!(
            [FIRST_VERSION_COLUMNS, COLUMNS.len()].contains(&fields.len()),
            "it has {} fields, not {FIRST_VERSION_COLUMNS} or {}",
            fields.len(),
            COLUMNS.len()
        );
        let count = |column: usize| text::count(COLUMNS[column], fields[column]);
        let real = |column: usize| text::real(COLUMNS[column], fields[column]);
        let share = |column: usize| text::share(COLUMNS[column], fields[column]);
        let has_ladder = fields.len() == COLUMNS.len() && real(10)? != NO_SCORE;
        Ok(Self {
            generation: count(0)?,
            best: real(1)?,
            mean: real(2)?,
            play_seconds: real(3)?,
            steps_per_second: real(4)?,
            net_gflops: real(5)?,
            hall: count(6)?,
            yardstick: match real(7)? {
                NO_SHARE => None,
                _ => Some([share(7)?, share(8)?, share(9)?]),
            },
            ladder: match has_ladder {
                true => Some(Ladder {
                    score: real(10)?,
                    top: real(11)?,
                }),
                false => None,
            },
        })
    }
}

/// The row as the file holds it, without its line's end.
impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [win, draw, loss] = self.yardstick.unwrap_or([NO_SHARE; 3]);
        let [score, top] = self
            .ladder
            .map_or([NO_SCORE; 2], |ladder| [ladder.score, ladder.top]);
        write!(
            formatter,
            "{}\t{:.4}\t{:.4}\t{:.4}\t{:.0}\t{:.1}\t{}\t{win:.4}\t{draw:.4}\t{loss:.4}\t{score:.4}\t{top:.4}",
            self.generation,
            self.best,
            self.mean,
            self.play_seconds,
            self.steps_per_second,
            self.net_gflops,
            self.hall
        )
    }
}

/// The rows in rising order of generation. A torn last line is left out, since a run may be
/// writing it.
pub fn read(path: &Path) -> Result<Vec<Row>> {
    let table = text::read(path, BYTES_MAX)?;
    parse(&table).with_context(|| format!("cannot read {}", path.display()))
}

fn parse(table: &str) -> Result<Vec<Row>> {
    let scan = Scan::of(table)?;
    if let Some((number, error)) = scan.first_damage {
        bail!("line {number}: {error}; mend or delete that line");
    }
    Ok(scan.rows)
}

/// The upper median of the rows' speeds, in tank-steps a second.
pub fn median_speed(rows: &[Row]) -> Option<f64> {
    let mut speeds: Vec<f64> = rows.iter().map(|row| row.steps_per_second).collect();
    speeds.sort_unstable_by(f64::total_cmp);
    speeds.get(speeds.len() / 2).copied()
}

/// Replaces `path` with a whole table.
fn write(path: &Path, rows: &[Row]) -> Result<()> {
    atomic::write_with(path, |file| {
        writeln!(file, "{}", COLUMNS.join("\t"))?;
        rows.iter().try_for_each(|row| writeln!(file, "{row}"))
    })
}

/// What a table holds, however it was cut or run over.
#[derive(Default)]
struct Scan {
    /// The last run's row of each generation.
    rows: Vec<Row>,
    /// Whole lines that are not in `rows`: damaged ones, and those that a later run went back over.
    dropped: usize,
    first_damage: Option<(usize, anyhow::Error)>,
    /// Whether the last line was cut short.
    torn: bool,
}

impl Scan {
    fn of(table: &str) -> Result<Self> {
        let mut scan = Self::default();
        let header = COLUMNS.join("\t");
        if header.starts_with(table) {
            scan.torn = !table.is_empty();
            return Ok(scan);
        }
        let mut lines = text::rows(table);
        let Some((_, names)) = lines.next() else {
            return Ok(scan);
        };
        if names.get(COLUMNS.len()) == Some(&WORLD_COLUMN) {
            return Err(net::later_game("WORLD"));
        }
        ensure!(
            is_header(&names),
            "it is not a table of generations, whose first line is `{}` with tabs between",
            COLUMNS.join(" ")
        );
        let unended = (!table.ends_with('\n')).then(|| table.lines().count());
        let mut previous = Vec::new();
        let mut damaged = 0;
        for (number, fields) in lines.filter(|(_, fields)| !is_header(fields)) {
            match Row::parse(&fields) {
                row if unended == Some(number)
                    && (row.is_err()
                        || fields.len() < names.len()
                        || is_cut(&fields, &previous)) =>
                {
                    scan.torn = true;
                }
                Ok(row) => {
                    scan.rewind_to(row.generation);
                    scan.rows.push(row);
                }
                Err(error) => {
                    damaged += 1;
                    scan.first_damage.get_or_insert((number, error));
                }
            }
            previous = fields;
        }
        // A crash spoils a line or two. Most of them are spoilt only by saving in another format.
        let is_foreign = damaged > (scan.rows.len() + scan.dropped).max(1);
        if let Some((number, error)) = scan.first_damage.take_if(|_| is_foreign) {
            bail!(
                "line {number}: {error}, and most lines are like it; save the numbers as plain decimals"
            );
        }
        scan.dropped += damaged;
        Ok(scan)
    }

    /// Drops the rows from `generation` on.
    fn rewind_to(&mut self, generation: u32) {
        while self
            .rows
            .pop_if(|row| row.generation >= generation)
            .is_some()
        {
            self.dropped += 1;
        }
    }
}

/// Tables that were joined end to end have a header in the middle too.
fn is_header(fields: &[&str]) -> bool {
    text::is_header(fields, &COLUMNS) || text::is_header(fields, &COLUMNS[..FIRST_VERSION_COLUMNS])
}

/// Whether a last line with no end lost part of its last number, or merely came from an editor
/// that ends no file with a newline. Programs write four decimals there; spreadsheets write fewer.
fn is_cut(fields: &[&str], previous: &[&str]) -> bool {
    let has_four_decimals = |field: &&str| {
        field
            .split_once('.')
            .is_some_and(|(_, decimals)| decimals.len() == 4)
    };
    previous.last().is_none_or(has_four_decimals) && !fields.last().is_some_and(has_four_decimals)
}
