//! The doctor: rules that turn a machine's facts into findings, root cause first.
//!
//! The rules are pure, and each stays silent when a fact that it needs is unknown. They follow the
//! way up from the card: its kernel module, then libcuda, then the toolkit.

mod finding;
mod holds;
mod library;
mod module;
mod patient;
mod summary;
mod toolkit;

use std::path::PathBuf;

use anyhow::Result;

use crate::device::libcuda::Libcuda;
use crate::machine::facts::Facts;
use crate::machine::libcuda::Report;
use crate::work::provenance::host::loaded_libcuda;
pub use finding::{Cause, Finding, Severity};
pub use patient::{Card, Patient};
pub use toolkit::UNSUPPORTED_PTX_VERSION;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Sound,
    Broken,
    CouldNotTell,
}

pub struct Diagnosis {
    pub verdict: Verdict,
    /// Never empty. The first gives the reason for the verdict.
    pub findings: Vec<Finding>,
}

pub fn diagnose(facts: &Facts) -> Diagnosis {
    let patient = Patient::new(facts);
    let mut findings = driver_findings(&patient);
    findings.extend(toolkit::findings(&patient));
    findings.extend(holds::findings(&patient));
    findings.sort_by_key(|finding| finding.severity);
    if findings.first().is_some_and(Finding::is_error) {
        return Diagnosis {
            verdict: Verdict::Broken,
            findings,
        };
    }
    let (verdict, reason) = match summary::doubt(&patient) {
        Some(doubt) => (Verdict::CouldNotTell, doubt),
        None => (Verdict::Sound, summary::health(&patient)),
    };
    findings.insert(0, reason);
    Diagnosis { verdict, findings }
}

/// What keeps a program that is already built from the card, whatever the toolkit.
pub fn driver_fault(patient: &Patient<'_>) -> Option<Finding> {
    driver_findings(patient).into_iter().find(Finding::is_error)
}

fn driver_findings(patient: &Patient<'_>) -> Vec<Finding> {
    if patient.cards.is_empty() {
        return Vec::new();
    }
    let mut findings = module::findings(patient);
    findings.extend(library::findings(patient));
    // A symptom is worth a line only when nothing above explains it.
    if !findings.iter().any(Finding::is_error) {
        findings.extend(library::symptoms(patient));
    }
    findings
}

/// The child's side of [`crate::machine::libcuda`]: loads the first of `candidates` that will load.
pub fn ask_libcuda(candidates: &[PathBuf]) -> Result<()> {
    let report = |report: Report| serde_json::to_string(&report).map(|line| say!("{line}"));
    for candidate in candidates {
        let library = match Libcuda::load(candidate) {
            Ok(library) => library,
            Err(error) => {
                report(Report::NotLoaded(error.root_cause().to_string()))?;
                continue;
            }
        };
        report(Report::Loaded(
            loaded_libcuda().map_or_else(|| candidate.clone(), PathBuf::from),
        ))?;
        let code = library.init()?;
        report(Report::Started(code))?;
        for (name, sm) in (0..)
            .take_while(|_| code == 0)
            .map_while(|ordinal| library.card(ordinal))
        {
            report(Report::Card { name, sm })?;
        }
        // Unloading a started driver pulls the code from under its threads.
        std::mem::forget(library);
        break;
    }
    Ok(())
}

#[cfg(test)]
mod tests;
