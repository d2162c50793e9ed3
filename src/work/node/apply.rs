//! Carrying out a plan.

use std::fs;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Plan;
use super::journal::{self, Journal, LOG};
use super::step::{RESUME, Step};
use crate::formats::digest;
use crate::machine::facts::Facts;
use crate::machine::{Host, apt};
use crate::work::doctor::{self, Cause, Patient};

/// Root's own folder, so that nobody can swap the package between its check and its installation.
const KEYRING: &str = "/var/cache/crucible/cuda-keyring.deb";

/// The machine that is being set up.
pub trait Node {
    /// Where its files are.
    fn host(&self) -> &Host;

    /// Runs a program, passing its output to `journal`. It is an error if the program fails.
    fn run(&mut self, words: &[&str], journal: &Journal) -> Result<()>;

    /// Its facts as they are now, with `nvcc` as its toolkit's compiler.
    fn facts(&mut self, nvcc: Option<&str>) -> Facts;

    /// The crucible whose probe can run on a card of each of `sms`, if this is one.
    fn prober(&self, sms: &[u32]) -> Option<String>;
}

/// How a run ended in which no step failed. Each holds the sentence that says so.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    /// The probe has passed on every card.
    Done(String),
    RebootNeeded(String),
    /// The doctor is content, but this crucible has no kernels to run the probe with.
    NotProbed(String),
}

/// Takes each step in turn, passing each line of progress to `show`.
pub fn apply(plan: &Plan, node: &mut impl Node, show: fn(&str)) -> Result<Ending> {
    let journal = Journal::open(node.host(), show)?;
    journal.record(&format!(
        "== {:.0}: setting up {}",
        jiff::Timestamp::now(),
        plan.goal
    ));
    let outcome = carry_out(plan, node, &journal);
    journal.record(&match &outcome {
        Ok(
            Ending::Done(sentence) | Ending::RebootNeeded(sentence) | Ending::NotProbed(sentence),
        ) => sentence.clone(),
        Err(error) => format!("{error:#}"),
    });
    outcome
}

fn carry_out(plan: &Plan, node: &mut impl Node, journal: &Journal) -> Result<Ending> {
    let count = plan.steps.len();
    for (step, number) in plan.steps.iter().zip(1..) {
        journal.tell(&format!("[{number}/{count}] {step}"));
        let stopped =
            || format!("stopped at step {number} of {count} (see {LOG}; running again is safe)");
        if let Some(ending) = take(step, plan, node, journal).with_context(stopped)? {
            return Ok(ending);
        }
    }
    bail!("the plan ended without checking the node: run `crucible probe`")
}

fn take(
    step: &Step,
    plan: &Plan,
    node: &mut impl Node,
    journal: &Journal,
) -> Result<Option<Ending>> {
    match step {
        Step::Write { path, text, .. } => journal.replace(node.host(), path, text)?,
        Step::StopReleaseUpgrades => {
            let old = node.host().read(apt::RELEASE_UPGRADES).unwrap_or_default();
            journal.replace(
                node.host(),
                apt::RELEASE_UPGRADES,
                &apt::without_upgrade_prompt(&old),
            )?;
        }
        Step::Resume => {
            if let Err(error) = node.run(&RESUME, journal) {
                journal.tell(&format!("{error:#}, so apt will try"));
            }
        }
        Step::Run { words, .. } => node.run(
            &words.iter().map(String::as_str).collect::<Vec<&str>>(),
            journal,
        )?,
        Step::Keyring { url, sha256 } => install_keyring(url, sha256, node, journal)?,
        Step::Require { path } => {
            ensure!(
                node.host().has(path),
                "the toolkit's packages left no {path}: install them again with `apt-get install --reinstall`"
            );
        }
        Step::Check => return check(plan, node, journal).map(Some),
    }
    Ok(None)
}

fn install_keyring(url: &str, sha256: &str, node: &mut impl Node, journal: &Journal) -> Result<()> {
    let path = node.host().path(KEYRING);
    journal::make_folder_for(&path)?;
    let limits = ["--max-time", "300", "--max-filesize", "1M"];
    let fetch = [
        "curl",
        "--fail",
        "--silent",
        "--show-error",
        "--location",
        "--output",
        KEYRING,
        url,
    ];
    node.run(&[&fetch[..], &limits].concat(), journal)?;
    let found = digest::of_file(&path)?;
    let installed = if found == sha256 {
        node.run(&["dpkg", "--force-confold", "--install", KEYRING], journal)
    } else {
        Err(anyhow!(
            "{url} has the sha256 {found}, not {sha256}, so it was not installed: check for a proxy that alters downloads, or for a newer crucible"
        ))
    };
    fs::remove_file(&path).with_context(|| format!("cannot remove {KEYRING}"))?;
    installed
}

fn check(plan: &Plan, node: &mut impl Node, journal: &Journal) -> Result<Ending> {
    let goal = &plan.goal;
    let mut facts = node.facts(plan.nvcc.as_deref());
    if Patient::new(&facts).driver.kernel_module.is_absent() {
        // If it will not load, the doctor says why.
        let _ = node.run(&["modprobe", "nvidia"], journal);
        facts = node.facts(plan.nvcc.as_deref());
    }
    let patient = Patient::new(&facts);
    let fault = if plan.nvcc.is_some() {
        doctor::diagnose(&facts)
            .findings
            .into_iter()
            .find(doctor::Finding::is_error)
    } else {
        doctor::driver_fault(&patient)
    };
    if let Some(fault) = fault {
        ensure!(reboot_may_mend(fault.cause, &facts), "{fault}");
        return Ok(Ending::RebootNeeded(format!(
            "reboot needed: {goal} installed but not checked, because {}; reboot and run this again, and if it still says so see `crucible doctor`",
            fault.message
        )));
    }
    let sms: Vec<u32> = patient.cards.iter().filter_map(doctor::Card::sm).collect();
    let Some(program) = node.prober(&sms) else {
        return Ok(Ending::NotProbed(format!(
            "not checked: {goal} installed, but this crucible has no kernels for {}; build one that has and run `crucible probe`, or use `nix run .#probe`",
            patient.card_names()
        )));
    };
    ensure!(
        patient.card_count > 0,
        "the cards are gone from the PCI bus: read `sudo dmesg`"
    );
    for ordinal in 0..patient.card_count {
        node.run(
            &[&program, "probe", "--device", &format!("cuda:{ordinal}")],
            journal,
        )?;
    }
    Ok(Ending::Done(format!(
        "done: this node has {goal}, and the probe passed on every card"
    )))
}

fn reboot_may_mend(cause: Cause, facts: &Facts) -> bool {
    match cause {
        Cause::NouveauBound | Cause::ModuleNotLoaded => true,
        // The plan has checked the driver on disk, so the fault is the old module's, still loaded.
        Cause::WrongModuleFlavour | Cause::DriverLibraryMismatch => {
            facts.installed_module.value().is_some()
        }
        // The module package may have brought a newer kernel with it.
        Cause::ModuleMissingForKernel => facts
            .module_built_for
            .as_ref()
            .is_some_and(|kernels| !kernels.is_empty()),
        _ => false,
    }
}
