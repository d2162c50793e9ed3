//! The product and the Adam steps of `crucible probe`, done again by Burn. See docs/burn.md.

#[macro_use]
mod shared;

mod backend;
mod panics;
mod product;
mod record;
mod training;

/// Where crucible's shared files look for the record's types.
mod formats {
    pub use crate::shared::record;
}

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::Parser;
use jiff::Timestamp;

use backend::Backend;
use record::Outcome;
use shared::{console, lines};

/// Check that Burn multiplies and learns correctly on this node
#[derive(Parser)]
#[command(name = "burn-probe", version)]
struct Arguments {
    /// Use Burn's CPU backend instead of the first card
    #[arg(long)]
    cpu: bool,
    /// Save the result and its toolchain, for `crucible compare`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            note!("burn-probe: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Returns whether both verdicts are good. A wrong result is recorded too.
fn run(arguments: &Arguments) -> Result<bool> {
    if let Some(path) = &arguments.record {
        record::check(path)?;
    }
    let backend = match arguments.cpu {
        true => Backend::cpu(),
        false => panics::as_error(Backend::card)?.context(
            "Burn finds no NVIDIA card; run `crucible doctor` to learn why, or pass --cpu",
        )?,
    };
    let outcome = panics::as_error(|| probe(&backend))?;
    if let Some(path) = &arguments.record {
        record::write(path, &backend, &outcome)?;
    }
    if let Some(error) = console::stdout_failure()
        && error.kind() != ErrorKind::BrokenPipe
    {
        bail!("cannot write to stdout: {error}");
    }
    Ok(lines::product_is_right(outcome.product_error) && lines::is_learning(&outcome.losses))
}

fn probe(backend: &Backend) -> Result<Outcome> {
    let started = Timestamp::now();
    let difference = product::check(backend)?;
    let processor = if backend.card.is_some() { "GPU" } else { "CPU" };
    say!("{}", lines::product(processor, difference.judged()));
    if difference.tf32.is_some() {
        note!(
            "Burn multiplies in TF32 on this card, so the CPU's factors were rounded to TF32 too; \
             unrounded, the difference is {:.2e}",
            difference.plain
        );
    }

    let clock = Instant::now();
    let losses = training::run(&backend.device)?;
    let seconds = clock.elapsed().as_secs_f64();
    for line in lines::adam(&losses, seconds) {
        say!("{line}");
    }
    Ok(Outcome {
        started,
        seconds,
        product_error: difference.judged(),
        losses,
    })
}
