//! `crucible demo`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;

use super::train::{self, DeviceFlags, Printer};
use super::values;
use crate::device::Info;
use crate::work::demo;
use crate::work::train::{Event, Opening};

const BAR_WIDTH: usize = 40;

/// Watch a tank learn to fight, in under a minute
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Folder for the demo's files; those of an earlier demo are replaced
    #[arg(long, value_name = "FOLDER", value_parser = values::path, default_value = "crucible-demo")]
    dir: PathBuf,
    /// Generations to train for
    #[arg(long, value_name = "N", value_parser = values::whole, default_value_t = demo::GENS)]
    gens: u32,
    #[command(flatten)]
    machine: DeviceFlags,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let job = demo::prepare(&arguments.dir, arguments.gens)?;
    let started = Instant::now();
    let code = train::attend(job, &arguments.machine, greet, |printer, event| {
        show(printer, event, started)
    })?;
    if code == ExitCode::SUCCESS {
        let report = demo::report(&arguments.dir)?;
        say!(
            "The champion, the state and their record are in {}.",
            arguments.dir.display()
        );
        say!("Open {} to watch its duels.", report.display());
    }
    Ok(code)
}

fn greet(printer: &Printer, device: &Info, opening: &Opening) {
    printer.say(format!(
        "Evolving {} random nets on: {}\n\
         Each bar is the share of its duels that the best one wins against a scripted tank.\n\n\
         generation  seconds  wins",
        opening.settings.pop,
        train::describe(device)
    ));
}

fn show(printer: &Printer, event: Event<'_>, started: Instant) {
    match event {
        Event::Evolved(row, training) => {
            if let Some([win, ..]) = row.yardstick {
                let bar = "#".repeat((win * BAR_WIDTH as f64).round() as usize);
                printer.say(format!(
                    "{:>10}  {:>7.1}  {:>3.0}%  {bar:.<BAR_WIDTH$}",
                    training.completed,
                    started.elapsed().as_secs_f64(),
                    win * 100.0
                ));
            }
        }
        Event::Examined {
            rows: [exam, ..], ..
        } => printer.say(format!(
            "\nIn an exam of {} new duels the champion won {:.0}%, drew {:.0}% and lost {:.0}%.",
            exam.duels,
            exam.win * 100.0,
            exam.draw * 100.0,
            exam.loss * 100.0
        )),
        Event::Warning(error) => printer.note(format!("crucible: {error:#}")),
        _ => {}
    }
}
