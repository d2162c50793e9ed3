//! The command line: one file a command, each turning flags into checked types and printing.

mod bench;
mod chart;
mod commit;
mod compare;
mod demo;
mod doctor;
mod fleet;
mod node;
mod probe;
mod report;
mod train;
mod verify;
mod version;
mod which;

use std::process::ExitCode;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(version, about)]
enum Command {
    Bench(bench::Arguments),
    Chart(chart::Arguments),
    Commit(commit::Arguments),
    Compare(compare::Arguments),
    Demo(demo::Arguments),
    Doctor(doctor::Arguments),
    Fleet(fleet::Arguments),
    Node(node::Arguments),
    Probe(probe::Arguments),
    Report(report::Arguments),
    Train(train::Arguments),
    Verify(verify::Arguments),
    Version(version::Arguments),
    Which(which::Arguments),
}

pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Bench(arguments) => bench::run(arguments),
        Command::Chart(arguments) => chart::run(arguments),
        Command::Commit(arguments) => commit::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::Demo(arguments) => demo::run(arguments),
        Command::Doctor(arguments) => doctor::run(arguments),
        Command::Fleet(arguments) => fleet::run(arguments),
        Command::Node(arguments) => node::run(arguments),
        Command::Probe(arguments) => probe::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Train(arguments) => train::run(arguments),
        Command::Verify(arguments) => verify::run(arguments),
        Command::Version(arguments) => version::run(arguments),
        Command::Which(arguments) => which::run(arguments),
    };
    outcome.unwrap_or_else(|error| {
        note!("crucible: {error:#}");
        ExitCode::FAILURE
    })
}
