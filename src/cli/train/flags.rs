//! The training flags: the original's, with its defaults and its way of reading them, and ours.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Arg, ValueHint};

use crate::cli::values::{self, real, whole};
use crate::device::Choice;
use crate::formats::settings::{Brain, Pairing, Settings};
use crate::work::train::{Inherited, Inputs, Job, Outputs};

/// The original's flags for games that crucible does not play.
pub const LATER_GAME_FLAGS: [&str; 14] = [
    "--tasks",
    "--task-p",
    "--gauntlet",
    "--gauntlet-ref",
    "--gauntlet-out",
    "--gauntlet-runs",
    "--gauntlet-seed",
    "--trace",
    "--trace-scen",
    "--trace-duels",
    "--trace-seed",
    "--trace-spread",
    "--champions",
    "--opponents",
];
const AUTOSAVE_SECONDS_DEFAULT: u32 = 180;

const EVOLUTION: &str = "Evolution";
const DUELS: &str = "Duels";
const FILES: &str = "Files";
const MACHINE: &str = "Machine";

/// Evolve nets that duel tanks; the word `train` may be left out
#[derive(Debug, clap::Args)]
#[command(args_override_self = true, mut_args = take_any_value)]
pub struct Arguments {
    /// Generations to add; 0 still imports, exports, examines and saves
    #[arg(long, value_name = "N", value_parser = whole, default_value_t = 100, help_heading = EVOLUTION)]
    gens: u32,
    #[arg(long, value_name = "N", value_parser = whole, help_heading = EVOLUTION)]
    #[arg(help = or_loaded("Individuals", Settings::default().pop))]
    pop: Option<u32>,
    /// Individuals kept unchanged, from 1 to --pop
    #[arg(long, value_name = "N", value_parser = whole, default_value_t = Settings::default().elite, help_heading = EVOLUTION)]
    elite: u32,
    /// Size of a mutation
    #[arg(long, value_name = "X", value_parser = real, default_value_t = Settings::default().sigma, help_heading = EVOLUTION)]
    sigma: f32,
    /// Seed of every random number, taken modulo 2^32
    #[arg(long, value_name = "N", value_parser = values::seed, default_value_t = Settings::default().seed, help_heading = EVOLUTION)]
    seed: u32,
    #[arg(long, value_name = "32|48|64", value_parser = whole, help_heading = EVOLUTION)]
    #[arg(help = or_loaded("Units in each hidden layer", Settings::default().hidden))]
    hidden: Option<u32>,
    #[arg(long, value_name = "N", value_parser = whole, help_heading = EVOLUTION)]
    #[arg(help = or_loaded("Slots in the hall of fame", Settings::default().cap))]
    cap: Option<u32>,
    /// Generations between entries to the hall of fame
    #[arg(long, value_name = "N", value_parser = whole, default_value_t = Settings::default().every, help_heading = EVOLUTION)]
    every: u32,

    /// Duels for each individual in a generation, up to 256
    #[arg(long, value_name = "N", value_parser = whole, default_value_t = Settings::default().eps, help_heading = DUELS)]
    eps: u32,
    /// Step limit of a duel
    #[arg(long, value_name = "N", value_parser = whole, default_value_t = Settings::default().steps, help_heading = DUELS)]
    steps: u32,
    /// Share of opponents that are scripted sparring partners
    #[arg(long, value_name = "X", value_parser = real, default_value_t = Settings::default().spar, help_heading = DUELS)]
    spar: f32,
    /// Share of opponents that are rungs of --ladder; the rest come from the hall
    #[arg(long, value_name = "X", value_parser = real, default_value_t = Settings::default().lad, help_heading = DUELS)]
    lad: f32,
    /// Score of a drawn duel
    #[arg(long, value_name = "X", value_parser = real, default_value_t = Settings::default().draw, help_heading = DUELS)]
    draw: f32,
    /// Whether everybody meets the same few opponents, or each individual draws its own
    #[arg(value_name = "shared|solo", hide_possible_values = true)]
    #[arg(long, value_enum, ignore_case = true, default_value_t = Settings::default().pairing, help_heading = DUELS)]
    pairing: Pairing,
    /// The arithmetic that nets train in; the exam is always in f32
    #[arg(value_name = "int8|f32", hide_possible_values = true)]
    #[arg(long, value_enum, ignore_case = true, default_value_t = Settings::default().brain, help_heading = DUELS)]
    brain: Brain,
    /// Generations between measurements against the yardstick and the ladder; 0 is off
    #[arg(long, value_name = "N", value_parser = whole, default_value_t = Settings::default().yard, help_heading = DUELS)]
    yard: u32,
    /// Duels for each row of the exam, rounded down to a multiple of --eps
    #[arg(long, value_name = "N", value_parser = whole, default_value_t = Job::EXAM_EPS_DEFAULT, help_heading = DUELS)]
    exam_eps: u32,

    /// State to carry on from
    #[arg(long, value_name = "FILE", value_parser = values::path, help_heading = FILES)]
    load: Option<PathBuf>,
    /// State to write, which may be the loaded one
    #[arg(long, value_name = "FILE", value_parser = values::path, help_heading = FILES)]
    save: Option<PathBuf>,
    /// Seconds between saves while the run lasts; 0 is off
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds, default_value_t = AUTOSAVE_SECONDS_DEFAULT.into(), help_heading = FILES)]
    autosave: f64,
    /// Table to append each generation's row to
    #[arg(long, value_name = "FILE", value_parser = values::path, help_heading = FILES)]
    out: Option<PathBuf>,
    /// File to write the last champion to
    #[arg(long, value_name = "FILE", value_parser = values::path, help_heading = FILES)]
    export: Option<PathBuf>,
    /// Table to write the last champion's exam to
    #[arg(long, value_name = "FILE", value_parser = values::path, help_heading = FILES)]
    exam: Option<PathBuf>,
    /// File to write the run's record to; --save writes one beside the state anyway
    #[arg(long, value_name = "FILE", value_parser = values::path, help_heading = FILES)]
    record: Option<PathBuf>,
    /// Champions to enter in the hall of fame
    #[arg(long, value_name = "FILE,...", value_parser = values::line, value_hint = ValueHint::FilePath, help_heading = FILES)]
    import: Option<String>,
    /// Champions to replace the last individuals with
    #[arg(long, value_name = "FILE,...", value_parser = values::line, value_hint = ValueHint::FilePath, help_heading = FILES)]
    migrate: Option<String>,
    /// Champions to train against and be measured by, oldest first
    #[arg(long, value_name = "FILE,...", value_parser = values::line, value_hint = ValueHint::FilePath, help_heading = FILES)]
    ladder: Option<String>,

    /// Only play and time each generation's duels; nothing evolves
    #[arg(long, help_heading = MACHINE)]
    bench: bool,
    #[command(flatten)]
    pub machine: DeviceFlags,
}

/// Where to compute.
#[derive(Debug, clap::Args)]
pub struct DeviceFlags {
    /// Where to compute: auto, cpu, cuda or cuda:N; results are the same on each
    #[arg(long, default_value = "auto", help_heading = MACHINE)]
    pub device: Choice,
    /// Threads for the CPU [default: one a core]
    #[arg(long, value_name = "N", value_parser = values::threads, help_heading = MACHINE)]
    pub threads: Option<usize>,
}

impl Arguments {
    /// The job that the flags describe, or a `Usage` error.
    pub fn job(&self) -> Result<Job> {
        let default = Settings::default();
        // `make H=48` builds a program that is that wide, as the original's Makefile did.
        let built_width = option_env!("CRUCIBLE_HIDDEN").filter(|width| !width.is_empty());
        let hidden = self
            .hidden
            .or(built_width.map(|width| width.parse().unwrap_or(0)));
        let job = Job {
            settings: Settings {
                pop: self.pop.unwrap_or(default.pop),
                eps: self.eps,
                steps: self.steps,
                elite: self.elite,
                every: self.every,
                cap: self.cap.unwrap_or(default.cap),
                sigma: self.sigma,
                spar: self.spar,
                lad: self.lad,
                draw: self.draw,
                seed: self.seed,
                yard: self.yard,
                hidden: hidden.unwrap_or(default.hidden),
                brain: self.brain,
                pairing: self.pairing,
            },
            inherited: Inherited {
                pop: self.pop.is_none(),
                cap: self.cap.is_none(),
                hidden: hidden.is_none(),
            },
            gens: self.gens,
            exam_eps: self.exam_eps,
            bench: self.bench,
            inputs: Inputs {
                load: self.load.clone(),
                import: list(self.import.as_deref()),
                migrate: list(self.migrate.as_deref()),
                ladder: list(self.ladder.as_deref()),
            },
            outputs: Outputs {
                save: self.save.clone(),
                out: self.out.clone(),
                export: self.export.clone(),
                exam: self.exam.clone(),
                record: self.record.clone(),
            },
            autosave: Duration::try_from_secs_f64(self.autosave)
                .ok()
                .filter(|interval| !interval.is_zero()),
            recorded: true,
        };
        job.check()?;
        Ok(job)
    }
}

/// A flag's value is the next word, whatever that begins with.
fn take_any_value(flag: Arg) -> Arg {
    let takes_value = flag.get_action().takes_values();
    flag.allow_hyphen_values(takes_value)
}

fn or_loaded(help: &str, default: u32) -> String {
    format!("{help} [default: the loaded state's, or {default}]")
}

fn list(paths: Option<&str>) -> Vec<PathBuf> {
    let paths = paths.unwrap_or_default().split(',');
    paths
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
        .collect()
}
