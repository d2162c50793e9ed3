use std::fs;

use proptest::prelude::*;

use super::*;
use crate::formats::testing::{damaged, seeded};

/// Twenty rows of ten columns, as the original wrote them.
const ORIGINAL: &str = include_str!("../../../tests/data/seed7-gens.tsv");

fn row(generation: u32) -> Row {
    Row {
        generation,
        best: 1.5,
        mean: -0.25,
        play_seconds: 0.0781,
        steps_per_second: 2572316766.0,
        net_gflops: 11030.1,
        hall: 3,
        yardstick: (generation % 2 == 1).then_some([0.5, 0.375, 0.125]),
        ladder: (generation % 2 == 1).then_some(Ladder {
            score: -1.0,
            top: 0.0625,
        }),
    }
}

fn table(generations: impl IntoIterator<Item = u32>) -> String {
    let rows = generations
        .into_iter()
        .map(|generation| format!("{}\n", row(generation)));
    COLUMNS.join("\t") + "\n" + &rows.collect::<String>()
}

/// What becomes of `before` when a run appends the row of `generation`.
fn resumed(before: &[u8], generation: u32) -> Result<(String, Option<Mending>)> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("gens.tsv");
    fs::write(&path, before)?;
    let (mut log, mending) = Log::open(&path, generation)?;
    log.append(&row(generation))?;
    if let Some(Mending::Rows { backup, .. }) = &mending {
        assert_eq!(fs::read(backup)?, before);
    }
    Ok((fs::read_to_string(&path)?, mending))
}

#[test]
fn rows_have_the_planners_format() {
    let common = "1.5000\t-0.2500\t0.0781\t2572316766\t11030.1\t3";
    let unmeasured = "-1.0000\t-1.0000\t-1.0000\t-9.0000\t-9.0000";
    assert_eq!(row(0).to_string(), format!("0\t{common}\t{unmeasured}"));
    assert_eq!(parse(&table(0..2)).unwrap(), [row(0), row(1)]);
}

#[test]
fn the_originals_ten_columns_read_and_can_be_continued() {
    let rows = parse(ORIGINAL).unwrap();
    assert_eq!(
        (rows.len(), rows[0].mean, rows[0].yardstick),
        (20, -2.1283, None)
    );
    assert!(rows[9].yardstick.is_some() && rows[9].ladder.is_none());
    let (after, mending) = resumed(ORIGINAL.as_bytes(), 20).unwrap();
    assert!(after.starts_with(ORIGINAL) && mending.is_none());
    assert_eq!(parse(&after).unwrap().len(), 21);
}

#[test]
fn an_editors_copy_reads_the_same() {
    let saved = table(0..4).to_uppercase().replace('\n', " \r\n\r\n");
    assert_eq!(
        parse(saved.trim_end()).unwrap(),
        parse(&table(0..4)).unwrap()
    );
}

#[test]
fn a_cut_anywhere_gives_only_whole_rows() {
    let whole = table(0..4);
    for length in 0..whole.len() {
        let ends = whole[..=length].matches('\n').count() as u32;
        let expected: Vec<Row> = (0..ends.saturating_sub(1)).map(row).collect();
        assert_eq!(parse(&whole[..length]).unwrap(), expected, "{length} bytes");
    }
}

#[test]
fn resuming_leaves_one_row_a_generation() {
    let torn = table(0..3) + "3\t1.50";
    let torn_then_run_over = table(0..3) + "3\t1.50" + &row(2).to_string() + "\n";
    for before in [
        torn,
        torn_then_run_over,
        table(0..6),
        table([0, 1, 2, 1, 2]),
    ] {
        let (after, mending) = resumed(before.as_bytes(), 3).unwrap();
        assert_eq!(after, table(0..4));
        assert!(mending.is_some());
    }
    for before in ["", "gen\tbe", "\n", "\u{feff}", &table([])] {
        assert_eq!(resumed(before.as_bytes(), 0).unwrap().0, table([0]));
    }
}

#[test]
fn other_tables_and_damage_are_named() {
    let world = COLUMNS.join("\t") + "\tpill_taken\tpill_killed\tshots\thit_rate\n";
    for (text, cause) in [
        (world, "the WORLD game"),
        (table(0..2).replace('\t', ","), "with tabs between"),
        (
            table(0..2).replace("1.5000", "NaN"),
            "line 2: best is \"NaN\"",
        ),
    ] {
        let error = parse(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_table_in_another_format_is_not_mended_away() {
    let error = resumed(table(0..4).replace('.', ",").as_bytes(), 4).unwrap_err();
    assert!(
        format!("{error:#}").contains("line 2: ladder_score is \"-9,0000\""),
        "{error:#}"
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn whatever_is_accepted_rises(bytes in damaged(table(0..6).into())) {
        if let Ok(rows) = parse(&String::from_utf8_lossy(&bytes)) {
            prop_assert!(rows.is_sorted_by(|first, second| first.generation < second.generation));
        }
    }

    #[test]
    fn whatever_is_mended_reads(bytes in damaged(table(0..6).into()), generation in 0..8u32) {
        if let Ok((after, _)) = resumed(&bytes, generation) {
            prop_assert_eq!(parse(&after).unwrap().pop(), Some(row(generation)));
        }
    }
}
