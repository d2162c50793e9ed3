//! A run's console lines. The fleet's planner and its users know the original's, so they keep its
//! words and formats.

use std::path::Path;

use super::printer::Printer;
use crate::device::Info;
use crate::engine::ARITHMETIC_VERSION;
use crate::formats::gens::{Mending, Row};
use crate::formats::record::Role;
use crate::formats::settings::Settings;
use crate::formats::state::Trailer;
use crate::work::train::{Event, Opening};

const HEADER: &str =
    "gen\tbest\tmean\tplay_s\tMsteps/s\tnet GFLOP/s\thall\tyardstick w/d/l\tladder all/top";

/// Everything before the first generation's row.
pub fn opening(printer: &Printer, device: &Info, opening: &Opening) {
    let settings = &opening.settings;
    let shape = settings.shape();
    printer.say(format!("# device {}", describe(device)));
    printer.say(format!(
        "# net {shape} (plain): {} weights ({:.1} KB); play: {}",
        shape.weights(),
        (shape.weights() * size_of::<f32>()) as f64 / 1024.0,
        opening.kernel_summary
    ));
    printer.say(format!(
        "# memory: population {:.1} MB x2, hall of fame {:.1} MB ({} champions)",
        opening.footprint.population as f64 / 1e6,
        opening.footprint.hall as f64 / 1e6,
        settings.cap
    ));
    if let Some(resumed) = &opening.resumed {
        let header = &resumed.header;
        if header.shape != shape {
            printer.say(format!(
                "# widened from {} to {shape}: the new weights start at 0",
                header.shape
            ));
        }
        printer.say(format!(
            "# resumed {} at generation {}, {} in the hall of fame",
            resumed.path.display(),
            header.generation,
            header.hall_count
        ));
        let changes = resumed
            .trailer
            .as_ref()
            .map(|trailer| changes(trailer, settings));
        if let Some(changes) = changes.filter(|changes| !changes.is_empty()) {
            printer.say(format!(
                "# changed since it was saved: {}",
                changes.join(", ")
            ));
        }
    }
    champions(printer, opening);
    match &opening.mending {
        Some(Mending::TornLine) => printer.say("# mended --out: dropped a torn last line".to_owned()),
        Some(Mending::Rows { count, backup }) => printer.say(format!(
            "# mended --out: dropped {count} row(s) that are repeated, damaged or about to be played again; the old table is {}",
            backup.display()
        )),
        None => {}
    }
    printer.say(HEADER.to_owned());
}

pub fn describe(device: &Info) -> String {
    match device {
        Info::Cpu(cpu) => format!("CPU, {} thread(s), {}", cpu.threads, cpu.vectors),
        Info::Card(card) => format!(
            "{}, sm_{}, {} SMs, {:.0} MHz, {:.1} GB ({:.1} free)",
            card.name,
            card.sm,
            card.multiprocessors,
            card.clock_mhz,
            card.memory_bytes as f64 / 1e9,
            card.memory_free_bytes as f64 / 1e9
        ),
    }
}

fn changes(saved: &Trailer, settings: &Settings) -> Vec<String> {
    let pairs = saved.settings.flags().into_iter().zip(settings.flags());
    let mut changes: Vec<String> = pairs
        .filter(|(old, new)| old != new)
        .map(|((flag, old), (_, new))| format!("--{flag} from {old} to {new}"))
        .collect();
    if saved.arithmetic != ARITHMETIC_VERSION {
        changes.push(format!(
            "the arithmetic from version {} to {ARITHMETIC_VERSION}",
            saved.arithmetic
        ));
    }
    changes
}

fn champions(printer: &Printer, opening: &Opening) {
    for unusable in &opening.unusable {
        let kind = match unusable.role {
            Role::Migrate => "migrant",
            Role::Ladder => "ladder",
            _ => "import",
        };
        printer.note(format!(
            "# {kind} {}: not a champion of this net, skipped ({:#})",
            unusable.path.display(),
            unusable.cause
        ));
    }
    let settings = &opening.settings;
    if let Some(count) = opening.imported {
        printer.say(format!(
            "# imported {count} champion(s) into the hall of fame ({} there)",
            opening.hall_count
        ));
    }
    if let Some(count) = opening.migrated {
        printer.say(format!(
            "# {count} migrant(s) joined the population of {}",
            settings.pop
        ));
    }
    if opening.rungs > 0 {
        // Sparring partners are dealt first.
        let share = settings.lad.min(1.0 - settings.spar);
        printer.say(format!(
            "# ladder: {} milestone(s), opponents {:.0}% of the time",
            opening.rungs,
            share * 100.0
        ));
    }
}

pub fn event(printer: &Printer, event: Event<'_>) {
    match event {
        Event::Evolved(row, _) => printer.say(generation(row)),
        Event::Rehearsed(row, _) => {
            printer.say(format!("{}\t-\t-\t{}\t-\t-", row.generation, timings(row)))
        }
        Event::Trained {
            generations,
            seconds,
        } => printer.say(format!("# {generations} generations in {seconds:.1} s")),
        Event::Exported { path, shape } => printer.say(format!(
            "# exported the champion to {} ({} weights)",
            path.display(),
            shape.weights()
        )),
        Event::Examined { path, rows, rungs } => {
            for row in &rows[rows.len() - rungs..] {
                printer.say(format!(
                    "# exam: {} {:.3}/{:.3}/{:.3}",
                    row.opponent, row.win, row.draw, row.loss
                ));
            }
            printer.say(format!(
                "# exam written to {} ({rungs} milestone(s))",
                path.display()
            ));
        }
        Event::Saved { path, generation } => printer.say(saved(path, generation)),
        Event::Warning(error) => printer.note(format!("crucible: {error:#}")),
    }
}

fn saved(path: &Path, generation: u32) -> String {
    format!(
        "# saved {}: the population and the hall of fame, generation {generation}",
        path.display()
    )
}

fn generation(row: &Row) -> String {
    let yardstick = row
        .yardstick
        .map(|[win, draw, loss]| format!("{win:.2}/{draw:.2}/{loss:.2}"));
    let ladder = row
        .ladder
        .map(|ladder| format!("{:.2}/{:.2}", ladder.score, ladder.top));
    format!(
        "{}\t{:.3}\t{:.3}\t{}\t{}\t{}\t{}",
        row.generation,
        row.best,
        row.mean,
        timings(row),
        row.hall,
        yardstick.as_deref().unwrap_or("-"),
        ladder.as_deref().unwrap_or("-")
    )
}

fn timings(row: &Row) -> String {
    format!(
        "{:.3}\t{:.1}\t{:.0}",
        row.play_seconds,
        row.steps_per_second / 1e6,
        row.net_gflops
    )
}
