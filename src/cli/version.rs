//! `crucible version`.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use crate::engine::ARITHMETIC_VERSION;
use crate::formats::record::{Build, Fact};
use crate::work::provenance;

/// Print the source and toolchain that made this program
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Print JSON, with the keys that a record uses
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Version {
    #[serde(flatten)]
    build: Build,
    arithmetic: u32,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let build = provenance::this_build();
    if arguments.json {
        let version = Version {
            build,
            arithmetic: ARITHMETIC_VERSION,
        };
        say!("{}", serde_json::to_string_pretty(&version)?);
    } else {
        let mut facts = build.source.facts();
        facts.push(Fact::new("arithmetic", ARITHMETIC_VERSION));
        facts.extend(build.toolchain.facts());
        let width = facts.iter().map(|fact| fact.label.len()).max().unwrap_or(0);
        for Fact { label, value } in facts {
            say!("{label:width$}  {value}");
        }
    }
    Ok(ExitCode::SUCCESS)
}
