//! Reading a text file as people really save it, and showing what came from one.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};

/// More fields than any table here has. The rest of a longer line stays in its last field.
const FIELDS_MAX: usize = 64;
/// How much of a bad value an error shows.
const QUOTED_CHARACTERS_MAX: usize = 40;
const LINE_CHARACTERS_MAX: usize = 1000;

/// Reads UTF-8 text of at most `bytes_max` bytes, without its byte order mark.
pub fn read(path: &Path, bytes_max: u64) -> Result<String> {
    let read_all = || -> Result<String> {
        let file = File::open(path)?;
        let too_large = format!("it is larger than the limit of {bytes_max} bytes");
        ensure!(file.metadata()?.len() <= bytes_max, too_large);
        let mut bytes = Vec::new();
        // A pipe has no length to check beforehand.
        file.take(bytes_max + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= bytes_max, too_large);
        let mut text =
            String::from_utf8(bytes).map_err(|_| anyhow!("it is not UTF-8; save it as UTF-8"))?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    };
    read_all().with_context(|| format!("cannot read {}", path.display()))
}

/// The number, from 1, and the fields of each line of a tab-separated table that is not blank.
/// What spreadsheets add is left out: padding, quotes around a field, empty fields at the end.
pub fn rows(text: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        let mut fields: Vec<&str> = line.splitn(FIELDS_MAX, '\t').map(bare).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        (!fields.is_empty()).then_some((number, fields))
    })
}

fn bare(field: &str) -> &str {
    let field = field.trim();
    let inner = field
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner.unwrap_or(field)
}

/// Whether `fields` are exactly `columns`, in any letter case.
pub fn is_header(fields: &[&str], columns: &[&str]) -> bool {
    fields.len() == columns.len()
        && fields
            .iter()
            .zip(columns)
            .all(|(field, column)| field.eq_ignore_ascii_case(column))
}

/// A whole number from the column `name`.
pub fn count<T: FromStr>(name: &str, field: &str) -> Result<T> {
    field
        .parse()
        .map_err(|_| anyhow!("{name} is {}, not a whole number", quoted(field)))
}

/// A finite number from the column `name`.
pub fn real(name: &str, field: &str) -> Result<f64> {
    let number = field.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| anyhow!("{name} is {}, not a number such as 0.25", quoted(field)))
}

/// A number from 0 to 1 from the column `name`.
pub fn share(name: &str, field: &str) -> Result<f64> {
    let share = real(name, field)?;
    ensure!(
        (0.0..=1.0).contains(&share),
        "{name} is {}, not a share from 0 to 1",
        quoted(field)
    );
    Ok(share)
}

/// A stranger's text as one line of bounded length, safe for a terminal or a commit's trailer.
pub fn one_line(text: &str) -> String {
    let start: String = text.chars().take(LINE_CHARACTERS_MAX).collect();
    start.replace(char::is_control, " ")
}

fn quoted(field: &str) -> String {
    let start: String = field.chars().take(QUOTED_CHARACTERS_MAX).collect();
    format!("{start:?}")
}
