//! The command line: one file a command, each turning flags into checked types and printing.

mod bench;
mod chart;
mod commit;
mod compare;
mod demo;
mod doctor;
mod fleet;
mod manual;
mod mistake;
mod node;
mod probe;
mod report;
mod train;
mod values;
mod verify;
mod version;
mod which;

use std::io::ErrorKind;
use std::process::ExitCode;
use std::{env, panic};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::console;
pub use crate::console::Usage;

const EXIT_USAGE: u8 = 2;

#[derive(Debug, Parser)]
#[command(version, about, long_about = None, args_conflicts_with_subcommands = true, max_term_width = 110)]
#[command(after_help = "With no command, crucible trains. New here? Run `crucible demo`.")]
struct Program {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    training: train::Arguments,
}

#[derive(Debug, Subcommand)]
enum Command {
    Demo(demo::Arguments),
    Train(Box<train::Arguments>),
    Fleet(fleet::Arguments),
    Report(report::Arguments),
    Bench(bench::Arguments),
    Probe(probe::Arguments),
    Compare(compare::Arguments),
    Verify(verify::Arguments),
    Commit(commit::Arguments),
    Doctor(doctor::Arguments),
    Chart(chart::Arguments),
    Which(which::Arguments),
    Node(node::Arguments),
    Version(version::Arguments),
    Completions(manual::Arguments),
    /// Print the manual page, in roff
    Man,
}

pub fn main() -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        let cause = panic
            .payload_as_str()
            .unwrap_or("no message")
            .escape_debug();
        let place = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        note!(
            "crucible: a fault in crucible itself ({cause}, at {place}); please report it with the output of `crucible version`"
        );
    }));
    let code = match panic::catch_unwind(run) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            note!("crucible: {error:#}");
            return if error.is::<Usage>() {
                EXIT_USAGE.into()
            } else {
                ExitCode::FAILURE
            };
        }
        Err(_) => return ExitCode::FAILURE,
    };
    // A reader that has seen enough is no failure, but output that was lost to a full disk is.
    match console::stdout_failure().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
        Some(error) => {
            note!("crucible: cannot write to standard output: {error}");
            if code == ExitCode::SUCCESS {
                ExitCode::FAILURE
            } else {
                code
            }
        }
        None => code,
    }
}

fn run() -> Result<ExitCode> {
    let program = match Program::try_parse() {
        Ok(program) => program,
        Err(error) => return Ok(answer(&error)),
    };
    let Some(command) = program.command else {
        if env::args_os().len() == 1 {
            note!(
                "crucible: training with the defaults and saving nothing; see `crucible --help`, or try `crucible demo`"
            );
        }
        return train::run(program.training);
    };
    match command {
        Command::Demo(arguments) => demo::run(arguments),
        Command::Train(arguments) => train::run(*arguments),
        Command::Fleet(arguments) => fleet::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Probe(arguments) => probe::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Verify(arguments) => verify::run(arguments),
        Command::Commit(arguments) => commit::run(arguments),
        Command::Doctor(arguments) => doctor::run(arguments),
        Command::Chart(arguments) => chart::run(arguments),
        Command::Which(arguments) => which::run(arguments),
        Command::Node(arguments) => node::run(arguments),
        Command::Version(arguments) => version::run(arguments),
        Command::Completions(arguments) => manual::completions(arguments, Program::command()),
        Command::Man => manual::man(Program::command()),
    }
}

/// Prints the help or the mistake that clap found in place of a command.
fn answer(error: &clap::Error) -> ExitCode {
    let is_help = error.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    if is_help || !error.use_stderr() {
        // Help is often cut short by `head`.
        let _ = error.print();
    } else {
        let first = env::args_os().nth(1).unwrap_or_default();
        let is_training = first == "train" || first.as_encoded_bytes().starts_with(b"-");
        note!("{}", mistake::explain(error, is_training));
    }
    if error.use_stderr() {
        EXIT_USAGE.into()
    } else {
        ExitCode::SUCCESS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_commands_flags_are_consistent() {
        Program::command().debug_assert();
    }
}
