//! `crucible compare`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::formats::record::Record;
use crate::work::compare::{self, Verdict};

/// As with `diff`, 1 always means that the results differ, and 2 that they could not be compared.
const NOT_COMPARABLE: u8 = 2;

/// Compare two records, and show what differs in toolchain, machine and settings
///
/// Exits 0 if the results are identical, 1 if they differ, and 2 if the records are not of the same
/// work or cannot be read. A record of the Burn probe is judged by a tolerance.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A record, as --record writes
    a: PathBuf,
    /// Another
    b: PathBuf,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let paths = [arguments.a, arguments.b];
    match paths.each_ref().map(|path| Record::read(path)) {
        [Ok(a), Ok(b)] => {
            let [name_a, name_b] = paths.map(|path| path.display().to_string());
            Ok(show([&a, &b], [&name_a, &name_b]))
        }
        [Err(error), _] | [_, Err(error)] => {
            note!("crucible: {error:#}");
            Ok(NOT_COMPARABLE.into())
        }
    }
}

/// Prints what differs and the verdict, and gives the verdict's exit code.
pub fn show(records: [&Record; 2], names: [&str; 2]) -> ExitCode {
    for line in compare::side_by_side(records, names) {
        say!("{line}");
    }
    let verdict = compare::judge(records, names);
    say!("{verdict}");
    match verdict {
        Verdict::Identical(_) | Verdict::Close(_) => ExitCode::SUCCESS,
        Verdict::Different(_) => ExitCode::FAILURE,
        Verdict::OtherWork(_) => NOT_COMPARABLE.into(),
    }
}
