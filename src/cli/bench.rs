//! `crucible bench`.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use super::train::{DeviceFlags, describe};
use crate::formats::settings::Settings;
use crate::work::bench::{self, Row, VARIATIONS};
use crate::work::open;

/// Measure how fast this machine plays
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Individuals [default: 8192 on a card, 8 a thread on the CPU]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Settings::POP_MAX)))]
    pop: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: DeviceFlags,
}

#[derive(Serialize)]
struct Table {
    format: u32,
    device: String,
    rows: Vec<Row>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let device = open::device(arguments.machine.device, arguments.machine.threads)?;
    let pop = arguments.pop.unwrap_or_else(|| bench::default_pop(&device));
    let mut table = Table {
        format: 1,
        device: describe(device.info()),
        rows: Vec::new(),
    };
    if !arguments.json {
        say!("{}", table.device);
        say!(
            "Each row is `crucible {}`, and:\n",
            bench::common_flags(pop)
        );
        say!("{:<12}  {:>14}  kernel", "flags", "M tank-steps/s");
    }
    for variation in &VARIATIONS {
        let row = bench::measure(&device, pop, variation)?;
        if !arguments.json {
            let flags = if variation.flags.is_empty() {
                "-"
            } else {
                variation.flags
            };
            say!(
                "{flags:<12}  {:>14.1}  {}",
                row.tank_steps_per_second / 1e6,
                row.kernel
            );
        }
        table.rows.push(row);
    }
    if arguments.json {
        say!("{}", serde_json::to_string_pretty(&table)?);
    }
    Ok(ExitCode::SUCCESS)
}
