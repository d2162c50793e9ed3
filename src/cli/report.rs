//! `crucible report`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::Usage;
use crate::work::report;

/// Write one web page about a run or a fleet: curves, replays, lineage and toolchains
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// A fleet's folder, a run's folder or a gens file
    path: PathBuf,
    /// The page to write
    #[arg(long, value_name = "FILE.html", default_value = "report.html")]
    out: PathBuf,
    /// One more net to replay
    #[arg(long, value_name = "FILE")]
    champion: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments {
        path,
        out,
        champion,
    } = arguments;
    // In training, `--out` names the gens file: a habit that must not cost anyone their results.
    let extension = out.extension().unwrap_or_default().to_ascii_lowercase();
    let holds_data = out
        .metadata()
        .is_ok_and(|file| file.is_file() && file.len() > 0);
    if holds_data && extension != "html" && extension != "htm" {
        let out = out.display();
        let refusal =
            format!("--out would replace {out} with a web page; name a file that ends in .html");
        return Err(Usage(refusal).into());
    }
    report::write(&path, champion.as_deref(), &out)?;
    note!("wrote {}", out.display());
    Ok(ExitCode::SUCCESS)
}
