//! `exam.tsv`: how a champion fared against the yardstick and each rung.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::text;

/// The opponent of the first row.
pub const YARDSTICK: &str = "yardstick";
/// Begins the row in which the newest rung, not the champion, plays the yardstick.
pub const NEWEST_RUNG_PREFIX: &str = "yardstick@";

const COLUMNS: [&str; 5] = ["opponent", "win", "draw", "loss", "duels"];
const BYTES_MAX: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub opponent: String,
    pub win: f64,
    pub draw: f64,
    pub loss: f64,
    pub duels: u32,
}

impl Row {
    /// Whether this is the champion against a rung.
    pub fn is_rung(&self) -> bool {
        let opponent = self.opponent.to_ascii_lowercase();
        opponent != YARDSTICK && !opponent.starts_with(NEWEST_RUNG_PREFIX)
    }

    fn parse(fields: &[&str]) -> Result<Self> {
        let &[opponent, win, draw, loss, duels] = fields else {
            bail!("it has {} fields, not {}", fields.len(), COLUMNS.len());
        };
        let row = Self {
            opponent: opponent.to_owned(),
            win: text::share("win", win)?,
            draw: text::share("draw", draw)?,
            loss: text::share("loss", loss)?,
            duels: text::count("duels", duels)?,
        };
        ensure!(row.duels > 0, "it counts no duels");
        Ok(row)
    }
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let table = text::read(path, BYTES_MAX)?;
    parse(&table).with_context(|| format!("cannot read {}", path.display()))
}

fn parse(table: &str) -> Result<Vec<Row>> {
    let mut lines = text::rows(table);
    ensure!(
        lines
            .next()
            .is_some_and(|(_, fields)| text::is_header(&fields, &COLUMNS)),
        "it is not an exam, whose first line is `{}` with tabs between",
        COLUMNS.join(" ")
    );
    let rows: Vec<Row> = lines
        .map(|(number, fields)| Row::parse(&fields).with_context(|| format!("line {number}")))
        .collect::<Result<_>>()?;
    ensure!(!rows.is_empty(), "it has no rows; run the exam again");
    Ok(rows)
}

/// The file's text.
pub fn render(rows: &[Row]) -> String {
    let mut table = COLUMNS.join("\t") + "\n";
    for Row {
        opponent,
        win,
        draw,
        loss,
        duels,
    } in rows
    {
        // The planner needs exactly five fields, whatever a file is called.
        let opponent = opponent.replace(char::is_control, "?");
        table += &format!("{opponent}\t{win:.4}\t{draw:.4}\t{loss:.4}\t{duels}\n");
    }
    table
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::testing::{damaged, seeded};

    const SAMPLE: &str = "opponent\twin\tdraw\tloss\tduels\n\
        yardstick\t0.8171\t0.0426\t0.1403\t2048\n\
        yardstick@M0001.bin\t0.5000\t0.2500\t0.2500\t2048\n\
        M0001.bin\t0.0312\t0.9688\t0.0000\t2048\n";

    #[test]
    fn rows_read_and_write_alike() {
        let rows = parse(SAMPLE).unwrap();
        assert_eq!(render(&rows), SAMPLE);
        assert_eq!(
            rows.iter().map(Row::is_rung).collect::<Vec<_>>(),
            [false, false, true]
        );
    }

    #[test]
    fn a_spreadsheets_copy_reads_the_same() {
        let saved = SAMPLE.replace('\n', "\t\r\n\r\n").replace("win", "\"Win\"");
        assert_eq!(parse(&saved).unwrap(), parse(SAMPLE).unwrap());
    }

    #[test]
    fn a_bad_value_is_named() {
        let error = parse(&SAMPLE.replace("0.0312", "0,0312")).unwrap_err();
        assert_eq!(
            format!("{error:#}"),
            "line 4: win is \"0,0312\", not a number such as 0.25"
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn whatever_is_accepted_is_written_with_five_fields(bytes in damaged(SAMPLE.into())) {
            if let Ok(rows) = parse(&String::from_utf8_lossy(&bytes)) {
                let table = render(&rows);
                prop_assert!(table.lines().all(|line| line.split('\t').count() == 5));
                prop_assert_eq!(parse(&table).unwrap().len(), rows.len());
            }
        }
    }
}
