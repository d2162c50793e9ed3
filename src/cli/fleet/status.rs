//! `crucible fleet status`.

use std::path::PathBuf;

use anyhow::Result;

use crate::formats::fleet::Folder;
use crate::formats::fleet::health::Host;
use crate::formats::text::one_line;
use crate::work::fleet::status::{self, IslandStatus, Status};

/// Show a fleet's islands, hosts and failures, while it runs or after
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The fleet's folder
    #[arg(long, default_value = ".")]
    dir: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const COLUMNS: [&str; 9] = [
    "island",
    "segments",
    "generation",
    "yardstick",
    "Msteps/s",
    "retries",
    "skipped imports",
    "rounds since milestone",
    "last host",
];

pub fn run(arguments: &Arguments) -> Result<()> {
    let status = status::gather(&Folder::new(&arguments.dir))?;
    if arguments.json {
        say!("{}", serde_json::to_string_pretty(&status)?);
    } else {
        // Hosts' names and causes come from other machines, and must not drive the terminal.
        lines(&status)
            .iter()
            .for_each(|line| say!("{}", one_line(line)));
    }
    Ok(())
}

fn lines(status: &Status) -> Vec<String> {
    let state = match (status.running, status.rounds_finished < status.rounds_asked) {
        (true, _) => "running",
        (false, true) => "stopped; the same command carries on",
        (false, false) => "done",
    };
    let mut lines = vec![format!(
        "{} of {} rounds finished: {state}",
        status.rounds_finished, status.rounds_asked
    )];
    lines.push(match &status.newest_milestone {
        Some(name) => format!(
            "newest milestone: {name}; rounds since: {}",
            status.rounds_since_milestone
        ),
        None => "no milestone yet".to_owned(),
    });
    lines.extend([String::new(), COLUMNS.join("  ")]);
    lines.extend(status.islands.iter().map(island_line));
    if !status.hosts.is_empty() {
        lines.push(String::new());
        lines.extend(status.hosts.iter().map(host_line));
    }
    if !status.failures.is_empty() {
        lines.extend([String::new(), "the newest failed tries:".to_owned()]);
        lines.extend(status.failures.iter().map(|failure| {
            format!(
                "{} {} on {:?}: {}",
                failure.time, failure.segment, failure.host, failure.cause
            )
        }));
    }
    lines
}

fn island_line(island: &IslandStatus) -> String {
    let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
    let figures = [
        island.segments.to_string(),
        island.generations.to_string(),
        or_dash(island.yardstick_win.map(|win| format!("{win:.3}"))),
        or_dash(
            island
                .steps_per_second
                .map(|speed| format!("{:.1}", speed / 1e6)),
        ),
        island.retries.to_string(),
        island.skipped_imports.to_string(),
        island.rounds_since_milestone.to_string(),
    ];
    let aligned = |(figure, column): (&String, &&str)| format!("{figure:>0$}  ", column.len());
    let figures: String = figures.iter().zip(&COLUMNS[1..]).map(aligned).collect();
    format!(
        "{:1$}  {figures}{2}",
        island.name,
        COLUMNS[0].len(),
        or_dash(island.host.clone())
    )
}

fn host_line(host: &Host) -> String {
    let devices = host.devices.join(", ");
    let state = match &host.fault {
        None if devices.is_empty() => "has not been probed yet".to_owned(),
        None => format!("works on {devices}"),
        Some(fault) if devices.is_empty() => format!("is left out: {fault}"),
        Some(fault) => format!("works on {devices}, but {fault}"),
    };
    format!("host {:?} {state}", host.name)
}
