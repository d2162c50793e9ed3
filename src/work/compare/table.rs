//! Shows side by side the facts in which two records differ.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::record::{DIGEST_DIGITS_SHOWN, Fact, Record};

const ABSENT: &str = "absent";
/// A commit's length: a shorter hexadecimal word is not taken for a digest.
const DIGEST_DIGITS_MIN: usize = 40;
/// A longer value, such as a list of flags, does not widen its column for the other rows.
const COLUMN_WIDTH_MAX: usize = 44;

pub struct Row {
    pub label: String,
    pub values: [String; 2],
}

type Section = (&'static str, [Vec<Fact>; 2]);

/// The lines of a table headed by `names`, or none if the records differ in no fact.
pub fn side_by_side(records: [&Record; 2], names: [&str; 2]) -> Vec<String> {
    let work = (
        "work",
        super::work_facts(records.map(|record| &record.work)),
    );
    table(origins(records).into_iter().chain([work]), names)
}

/// The same, of source, toolchain and machine alone.
pub fn origins_side_by_side(records: [&Record; 2], names: [&str; 2]) -> Vec<String> {
    table(origins(records), names)
}

fn origins(records: [&Record; 2]) -> [Section; 3] {
    [
        ("source", records.map(|record| record.source.facts())),
        ("toolchain", records.map(|record| record.toolchain.facts())),
        ("machine", records.map(|record| record.machine.facts())),
    ]
}

fn table(sections: impl IntoIterator<Item = Section>, names: [&str; 2]) -> Vec<String> {
    let mut rows = vec![["", names[0], names[1]].map(str::to_owned)];
    for (title, facts) in sections {
        let unlike = unlike(facts);
        if !unlike.is_empty() {
            rows.push([title, "", ""].map(str::to_owned));
        }
        for Row {
            label,
            values: [a, b],
        } in unlike
        {
            rows.push([format!("  {label}"), a, b]);
        }
    }
    if rows.len() == 1 {
        return Vec::new();
    }
    let [label_width, width] = [0, 1].map(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths
            .filter(|&width| width <= COLUMN_WIDTH_MAX)
            .max()
            .unwrap_or(0)
    });
    (rows.iter())
        .map(|[label, a, b]| {
            format!("{label:label_width$}  {a:width$}  {b}")
                .trim_end()
                .to_owned()
        })
        .collect()
}

/// The facts that differ or that one side lacks, in the order given.
pub fn unlike(facts: [Vec<Fact>; 2]) -> Vec<Row> {
    let sides: [BTreeMap<&str, &str>; 2] = (facts.each_ref()).map(|side| {
        side.iter()
            .map(|fact| (&*fact.label, &*fact.value))
            .collect()
    });
    let mut seen = BTreeSet::new();
    (facts.iter().flatten())
        .filter(|fact| seen.insert(&fact.label))
        .filter_map(|Fact { label, .. }| {
            let values =
                (sides.each_ref()).map(|side| side.get(&**label).copied().unwrap_or(ABSENT));
            let short = values.map(shorten_digests);
            (values[0] != values[1]).then(|| Row {
                label: label.clone(),
                values: if short[0] == short[1] {
                    values.map(str::to_owned)
                } else {
                    short
                },
            })
        })
        .collect()
}

fn shorten_digests(value: &str) -> String {
    let words: Vec<&str> = (value.split(' '))
        .map(|word| {
            let is_hexadecimal = word.bytes().all(|byte| byte.is_ascii_hexdigit());
            if is_hexadecimal && word.len() >= DIGEST_DIGITS_MIN {
                &word[..DIGEST_DIGITS_SHOWN]
            } else {
                word
            }
        })
        .collect();
    words.join(" ")
}
