//! One self-contained page about a run or a fleet.
//!
//! `run` or `fleet` reads the files into `Findings`, `replay` records the duels, and `page` embeds
//! the resulting `model::Report` with the files of `page/`, which draw it in the browser.

mod curve;
mod fleet;
mod model;
mod page;
mod replay;
mod run;
mod toolchains;

use std::path::Path;

use anyhow::{Context, Result};

use self::model::Report;
use self::replay::Entrant;
use self::toolchains::Toolchains;
use crate::formats::fleet::Folder;
use crate::formats::settings::Settings;
use crate::formats::{atomic, champion};

/// What the files of a run or a fleet tell.
#[derive(Default)]
struct Findings {
    islands: Vec<model::Island>,
    exam: Vec<model::ExamRow>,
    fleet: Option<model::Fleet>,
    settings: Option<Settings>,
    toolchains: Toolchains,
    champion: Option<Entrant>,
    newest_milestone: Option<Entrant>,
    notes: Vec<String>,
}

impl Findings {
    /// Notes a failure that spoils only a part of the page, so that the rest can be written.
    fn spare<T>(&mut self, part: Result<T>) -> Option<T> {
        part.map_err(|error| self.notes.push(format!("Left out: {error:#}.")))
            .ok()
    }
}

/// Writes the page for `source` (a fleet's folder, a run's folder or a gens file) to `out`.
/// `champion` names one more net to replay.
pub fn write(source: &Path, champion: Option<&Path>, out: &Path) -> Result<()> {
    atomic::check(out)?;
    let guest = champion
        .map(|path| champion::read(path).map(|net| Entrant::new(name_of(path), net)))
        .transpose()?;
    let title = title_of(source)?;
    let folder = Folder::new(source);
    let mut findings = if folder.holds_a_fleet() {
        fleet::read(&folder)?
    } else {
        run::read(source)?
    };
    let contenders = (guest.iter().chain(&findings.champion))
        .map(|entrant| replay::record(entrant, findings.newest_milestone.as_ref()))
        .collect::<Result<Vec<_>>>()?;
    if contenders.is_empty() {
        let note = "No champion was found to replay; name one with --champion FILE.";
        findings.notes.push(note.to_owned());
    }
    for note in &findings.notes {
        note!("{note}");
    }
    let report = Report {
        title,
        program: concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION")),
        flags: findings.settings.iter().flat_map(changed_flags).collect(),
        islands: findings.islands,
        contenders,
        exam: findings.exam,
        fleet: findings.fleet,
        origins: findings.toolchains.into_origins(),
        notes: findings.notes,
    };
    atomic::write(out, page::render(&report)?.as_bytes())
}

fn title_of(source: &Path) -> Result<String> {
    let unreadable = || format!("cannot read {}", source.display());
    source.metadata().with_context(unreadable)?;
    Ok(match source.file_name() {
        Some(_) => name_of(source),
        // `.` and `..` have a name only once they are resolved.
        None => name_of(&source.canonicalize().with_context(unreadable)?),
    })
}

/// A path without its folders, which are no business of the page's readers.
fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into_owned()
}

/// The flags whose values are not the defaults.
fn changed_flags(settings: &Settings) -> impl Iterator<Item = String> {
    (settings.flags().into_iter())
        .zip(Settings::default().flags())
        .filter(|(flag, default)| flag != default)
        .map(|((name, value), _)| format!("--{name} {value}"))
}
