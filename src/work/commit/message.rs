//! The commit message: a subject, and trailers that name what made the result.

use crate::formats::record::{Record, UNKNOWN, Work};
use crate::formats::text::one_line;

pub fn of(record: &Record, subject: Option<&str>) -> String {
    let subject = subject.map_or_else(|| default_subject(&record.work), one_line);
    let trailers: String = (trailers(record).iter())
        .map(|(key, value)| format!("{key}: {}\n", one_line(value)))
        .collect();
    format!("{subject}\n\n{trailers}")
}

fn default_subject(work: &Work) -> String {
    match work {
        Work::Train(run) if run.bench => format!("Record a bench of seed {}", run.settings.seed),
        Work::Train(run) => format!(
            "Record seed {} at generation {}",
            run.settings.seed,
            run.first_generation + run.completed
        ),
        Work::Probe(probe) if probe.stages.iter().all(|stage| stage.passed) => {
            "Record a passed probe".to_owned()
        }
        Work::Probe(_) => "Record a failed probe".to_owned(),
        Work::BurnProbe(_) => "Record a Burn probe".to_owned(),
    }
}

fn trailers(record: &Record) -> Vec<(&'static str, String)> {
    let known = |fact: &Option<String>| fact.as_deref().unwrap_or(UNKNOWN).to_owned();
    let mut trailers = vec![
        ("Source", record.source.revision()),
        ("Lock", known(&record.source.cargo_lock)),
    ];
    for (name, input) in &record.toolchain.flake_inputs {
        let (rev, hash) = (known(&input.rev), known(&input.nar_hash));
        trailers.push(("Flake-Input", format!("{name} {rev} {hash}")));
    }
    for (name, version) in &record.toolchain.libraries {
        trailers.push(("Library", format!("{name} {version}")));
    }
    trailers.extend([
        ("Rust", known(&record.toolchain.rustc)),
        ("CUDA", record.toolchain.cuda()),
        ("Driver", record.machine.driver_name()),
        ("Card", record.machine.card_name()),
        ("Result", known(&record.result)),
    ]);
    trailers
}
