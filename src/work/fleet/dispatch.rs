//! Getting a round's segments run and accepted, and keeping account of what went wrong.
//!
//! An engine retries a job that fails. It cannot know that a job which succeeded brought back the
//! wrong bytes, so whatever does not pass its check here is handed to the engine again.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::assignment::Assignment;
use super::engines::{Engine, Job, Launch, read_log, write_file};
use super::hosts::Roster;
use super::{Request, folder, now};
use crate::formats::fleet::Folder;
use crate::formats::fleet::health::Health;
use crate::formats::fleet::segment::{self, Receipt, Segment, SegmentId};
use crate::formats::record::Record;
use crate::formats::text::one_line;

/// The file in a job's folder that names its segment.
const LABEL: &str = "label";

pub struct Dispatcher<'a> {
    request: &'a Request,
    fleet: &'a Folder,
    engine: Box<dyn Engine>,
    roster: Roster,
    health: Health,
}

/// A try that came to nothing.
struct Setback {
    segment: SegmentId,
    host: String,
    cause: String,
}

/// How a job went.
#[derive(Default)]
struct Outcome {
    /// The host whose work was accepted.
    accepted_from: Option<String>,
    setbacks: Vec<Setback>,
}

impl<'a> Dispatcher<'a> {
    /// Opens the engine, and takes in those of `assignments` that a killed controller's engine
    /// had already brought back.
    pub fn open(request: &'a Request, assignments: &[Assignment]) -> Result<Self> {
        let fleet = &request.folder;
        let engine = request.engine.open(fleet, &request.node)?;
        let names = match request.hosts.as_slice() {
            [] => engine.default_hosts()?,
            names => names.to_vec(),
        };
        let mut health = Health::read(&fleet.health_path()).unwrap_or_else(|error| {
            note!("the count of retries starts again: {error:#}");
            Health::default()
        });
        health.rounds = request.rounds;
        let mut dispatcher = Self {
            request,
            fleet,
            engine,
            roster: Roster::new(names),
            health,
        };
        for launch in Launch::abandoned(fleet) {
            dispatcher.salvage(&launch, assignments)?;
            launch.discard();
        }
        dispatcher.save_health()?;
        Ok(dispatcher)
    }

    fn salvage(&mut self, launch: &Launch, assignments: &[Assignment]) -> Result<()> {
        for job in &launch.jobs {
            let label = read_log(&job.folder.join(LABEL));
            let missing = self.missing(assignments);
            if let Some(assignment) = missing
                .iter()
                .find(|work| work.segment.to_string() == label)
            {
                let mut outcome = self.collect(job, assignment)?;
                if outcome.accepted_from.is_none() {
                    // The last try was cut short with its controller, through no fault of its host.
                    outcome.setbacks.pop();
                }
                outcome
                    .setbacks
                    .iter()
                    .for_each(|setback| self.note_setback(setback));
            }
        }
        Ok(())
    }

    /// Returns once all of a round's segments have finished.
    pub fn finish(&mut self, assignments: &[Assignment]) -> Result<()> {
        self.roster.wake(Instant::now());
        // Each pass finishes a segment or counts a failure against a host, and hosts that keep
        // failing are left out until none remains.
        loop {
            let missing = self.missing(assignments);
            if missing.is_empty() {
                return Ok(());
            }
            let launch = Launch::new(self.fleet, missing.len())?;
            let outcome = self.pass(&launch, &missing);
            self.save_health()?;
            // After an error the launch stays, for it may hold finished work.
            outcome?;
            launch.discard();
        }
    }

    pub fn close(self) -> Result<()> {
        // What stays on a host that is left out is cleared by its next segment.
        match self.roster.admitted() {
            Ok(hosts) => self.engine.tidy(&Launch::new(self.fleet, 0)?, &hosts),
            Err(_) => Ok(()),
        }
    }

    fn missing<'work>(&self, assignments: &'work [Assignment]) -> Vec<&'work Assignment> {
        let is_missing = |work: &&Assignment| !self.fleet.segment(work.segment).is_finished();
        assignments.iter().filter(is_missing).collect()
    }

    fn pass(&mut self, launch: &Launch, missing: &[&Assignment]) -> Result<()> {
        for (job, assignment) in launch.jobs.iter().zip(missing) {
            assignment.stage(self.fleet, &job.folder, &self.request.node)?;
            write_file(&job.folder.join(LABEL), &assignment.segment.to_string())?;
        }
        self.roster.probe(&*self.engine, self.request)?;
        self.save_health()?;
        let hosts = self.roster.admitted()?;
        let (round, rounds) = (missing[0].segment.round, self.request.rounds);
        let spinner = spinner(format!(
            "round {round} of {rounds}: {} segments to run",
            missing.len()
        ));
        self.engine.run(launch, &hosts, self.request.timeout)?;
        drop(spinner);

        let mut explained = false;
        let mut setbacks = Vec::new();
        for (job, assignment) in launch.jobs.iter().zip(missing) {
            let outcome = self.collect(job, assignment)?;
            if let Some(host) = &outcome.accepted_from {
                self.roster.succeeded(host);
                explained = true;
            }
            setbacks.extend(outcome.setbacks);
        }
        // After the successes, so that a host which died in this pass is not taken for well.
        for setback in &setbacks {
            self.note_setback(setback);
            explained |= self.roster.failed(&setback.host, &setback.cause);
        }
        ensure!(
            explained,
            "the engine ran no segment ({}); mend that, and the same command carries on",
            launch.complaint()
        );
        Ok(())
    }

    /// Accepts what the job's last try brought back, if that passes its check.
    fn collect(&mut self, job: &Job, assignment: &Assignment) -> Result<Outcome> {
        let id = assignment.segment;
        let tries = job.tries();
        let Some((last, earlier)) = tries.split_last() else {
            return Ok(Outcome::default());
        };
        let setback = |host: &str, cause: &str| Setback {
            segment: id,
            host: host.to_owned(),
            cause: one_line(cause),
        };
        let mut outcome = Outcome {
            accepted_from: None,
            setbacks: earlier
                .iter()
                .map(|one| setback(&one.host, one.cause()))
                .collect(),
        };
        let returned = Segment {
            id,
            folder: job.out(),
        };
        let checked = match returned.is_finished() {
            true => check_returned(&returned, assignment).context("its result was refused"),
            false => Err(anyhow!("{}", last.cause())),
        };
        match checked {
            Ok(()) => {
                let receipt = Receipt {
                    time: now(),
                    host: last.host.clone(),
                    skipped: assignment.migrants_left_out,
                };
                folder::accept(self.fleet, &returned, &receipt)?;
                outcome.accepted_from = Some(receipt.host);
            }
            Err(error) => {
                self.health.add_skipped(id.island, skipped_in(&returned));
                // The scratch folder's name would only hide the file's.
                let cause =
                    format!("{error:#}").replace(&format!("{}/", returned.folder.display()), "");
                outcome.setbacks.push(setback(&last.host, &cause));
            }
        }
        Ok(outcome)
    }

    fn note_setback(
        &mut self,
        Setback {
            segment,
            host,
            cause,
        }: &Setback,
    ) {
        note!("{segment} failed on {host:?}: {cause}");
        self.health.add_failure(now(), *segment, host, cause);
    }

    fn save_health(&mut self) -> Result<()> {
        self.health.hosts = self.roster.hosts();
        self.health.write(&self.fleet.health_path())
    }
}

fn check_returned(returned: &Segment, assignment: &Assignment) -> Result<()> {
    assignment
        .check(returned)?
        .state
        .check(&returned.file(segment::STATE))
}

/// Champions that a refused try could not use.
fn skipped_in(returned: &Segment) -> usize {
    let record = Record::read(&returned.file(segment::RECORD)).ok();
    record
        .and_then(|record| Some(record.work.training()?.skipped.len()))
        .unwrap_or(0)
}

/// Shows on a terminal only, until it is dropped.
fn spinner(message: String) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg}, {elapsed}");
    let spinner = ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        .with_message(message)
        .with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(200));
    spinner
}
