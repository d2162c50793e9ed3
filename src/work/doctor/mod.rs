//! The doctor: rules that turn a machine's facts into findings, root cause first.
//!
//! The rules are pure, and each stays silent when a fact that it needs is unknown. They follow the
//! way up from the card: its kernel module, then libcuda, then the toolkit.

mod child;
mod codes;
mod finding;
mod holds;
mod library;
mod module;
mod patient;
mod summary;
mod toolkit;

use crate::machine::facts::Facts;
pub use child::ask_libcuda;
pub use finding::{Cause, Finding, Severity};
pub use patient::{Card, Patient};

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
    let explains = |finding: &Finding| {
        let code = facts.cuda_error.filter(|_| finding.is_error());
        code.is_some_and(|code| codes::follows_from(code, finding.cause))
    };
    if findings.iter().any(explains) {
        findings.retain(|finding| finding.cause != Cause::CudaError);
    }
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

#[cfg(test)]
mod tests;
