//! Judges whether two records hold the same result.

mod table;
mod tolerance;

use std::collections::BTreeMap;
use std::fmt;

pub use table::{origins_side_by_side, side_by_side};

use crate::formats::record::{Fact, Part, Record, Role, Training, Work};

#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// Every part that both results have is equal; this says which those are.
    Identical(String),
    /// One result is Burn's, and the two agree within the tolerance.
    Close(String),
    Different(String),
    /// The records are of different work, so their results say nothing about each other.
    OtherWork(String),
}

impl Verdict {
    pub fn agrees(&self) -> bool {
        matches!(self, Self::Identical(_) | Self::Close(_))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Identical(detail) => write!(formatter, "identical: {detail}"),
            Self::Close(detail) => write!(formatter, "within tolerance: {detail}"),
            Self::Different(detail) => write!(formatter, "different: {detail}"),
            Self::OtherWork(detail) => write!(formatter, "not the same work: {detail}"),
        }
    }
}

/// Judges two records, which the verdict calls by `names`.
pub fn judge(records: [&Record; 2], names: [&str; 2]) -> Verdict {
    let works = records.map(|record| &record.work);
    if let Some(verdict) = tolerance::judge(works, names) {
        return verdict;
    }
    let unlike = table::unlike(work_facts(works));
    if let Some(table::Row { label, values }) = unlike.first() {
        let ([a, b], [in_a, in_b]) = (names, values);
        return Verdict::OtherWork(format!("{label} is {in_a} in {a} and {in_b} in {b}"));
    }
    let shared = match shared_parts(works) {
        Ok(shared) => shared,
        Err(part) => return Verdict::Different(format!("{part} is the first that differs")),
    };
    for (record, name) in records.into_iter().zip(names) {
        if let Err(error) = record.check_result() {
            return Verdict::Different(format!("{name}: {error}"));
        }
    }
    if shared.is_empty() {
        return Verdict::OtherWork("they have no generation or output in common".to_owned());
    }
    Verdict::Identical(summary(&shared))
}

/// The parts that both results have, or the first of them whose digests differ.
pub fn shared_parts([a, b]: [&Work; 2]) -> Result<Vec<Part>, Part> {
    let others: BTreeMap<Part, String> = b.parts().into_iter().collect();
    let mut shared = Vec::new();
    for (part, digest) in a.parts() {
        match others.get(&part) {
            Some(other) if *other == digest => shared.push(part),
            Some(_) => return Err(part),
            None => {}
        }
    }
    Ok(shared)
}

/// Such as `50 generations, the champion, the saved state`.
pub fn summary(parts: &[Part]) -> String {
    let count = |noun: &str, is_one: fn(&&Part) -> bool| match parts.iter().filter(is_one).count() {
        0 => None,
        1 => Some(format!("1 {noun}")),
        count => Some(format!("{count} {noun}s")),
    };
    let counts = [
        count("stage", |part| matches!(part, Part::Stage(_))),
        count("generation", |part| matches!(part, Part::Generation(_))),
    ];
    let outputs = (parts.iter())
        .filter(|part| matches!(part, Part::Output(_)))
        .map(Part::to_string);
    let items: Vec<String> = counts.into_iter().flatten().chain(outputs).collect();
    items.join(", ")
}

/// All that decides each result. Two pieces of work are the same if these are.
fn work_facts(works: [&Work; 2]) -> [Vec<Fact>; 2] {
    let kinds = works.map(|work| match work {
        Work::Train(training) if training.bench => "a bench",
        Work::Train(_) => "training",
        Work::Probe(_) | Work::BurnProbe(_) => "the probe",
    });
    match works {
        [Work::Train(a), Work::Train(b)] if kinds[0] == kinds[1] => {
            let both_examined = [a, b].iter().all(|run| run.output(Role::Exam).is_some());
            [a, b].map(|training| training_facts(training, both_examined))
        }
        [Work::Probe(a), Work::Probe(b)] => [a, b].map(|probe| {
            let names: Vec<&str> = probe.stages.iter().map(|stage| &*stage.name).collect();
            vec![
                Fact::new(ARITHMETIC, probe.arithmetic),
                Fact::new("the list of stages", names.join(" ")),
            ]
        }),
        _ => kinds.map(|kind| vec![Fact::new("the work", kind)]),
    }
}

const ARITHMETIC: &str = "the arithmetic version";

fn training_facts(training: &Training, with_exam: bool) -> Vec<Fact> {
    let mut facts = vec![Fact::new(ARITHMETIC, training.arithmetic)];
    let flags = training.settings.flags();
    facts.extend(flags.map(|(name, value)| Fact::new(&format!("--{name}"), value)));
    facts.push(Fact::new("--gens", training.completed));
    if with_exam {
        facts.push(Fact::new("--exam-eps", training.exam_eps));
    }
    let mut counts: BTreeMap<Role, usize> = BTreeMap::new();
    for input in &training.inputs {
        let count = counts.entry(input.role).or_default();
        *count += 1;
        let label = match input.role {
            Role::Load => "the loaded state".to_owned(),
            role => format!("{role} {count}"),
        };
        facts.push(Fact::new(&label, &input.sha256));
        // An exam names each row after its rung's file.
        if with_exam && input.role == Role::Ladder {
            facts.push(Fact::new(
                &format!("{label}'s name"),
                input.name().display(),
            ));
        }
    }
    facts.push(Fact::new("the first generation", training.first_generation));
    facts
}
