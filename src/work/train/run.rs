//! The run itself: generations, then the export, the exam and the save.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;

use super::checked::Checked;
use super::event::{Event, Opening};
use super::job::Job;
use super::room::{self, HostCopy, Reserve};
use super::rows;
use super::saver::Saver;
use crate::device::Device;
use crate::engine::{Footprint, Island};
use crate::formats::gens::Log;
use crate::formats::record::{FileDigest, Role, Timing, Training};
use crate::formats::{atomic, champion, exam};

type Tell<'watcher> = &'watcher mut dyn FnMut(Event<'_>);

/// An island that is ready for its first generation.
pub struct Run<'device> {
    job: Job,
    device: &'device Device,
    island: Island<'device>,
    log: Option<Log>,
    saver: Saver,
    reserve: Option<Reserve>,
    training: Training,
    started: Instant,
}

/// Why the generations ended early.
enum Fault {
    /// The island may be anywhere inside a generation, so it must not replace a sound state.
    Device(anyhow::Error),
    Output(anyhow::Error),
}

impl<'device> Run<'device> {
    pub fn start(checked: Checked, device: &'device Device) -> Result<(Self, Opening)> {
        let started = Instant::now();
        let Checked {
            job,
            saver,
            host,
            loaded,
            imports,
            migrants,
            rungs,
            unusable,
            training,
        } = checked;
        let settings = &job.settings;
        let footprint = Footprint::of(settings, rungs.len());
        let copy = HostCopy::of(settings, loaded.is_some(), job.outputs.save.is_some());
        room::check_memory(host, device.info(), footprint, copy)?;
        saver.check_disk(settings)?;

        let (mut island, resumed) = match loaded {
            Some((resumed, snapshot)) => (
                Island::restored(device, settings, &snapshot)?,
                Some(resumed),
            ),
            None => (Island::seeded(device, settings)?, None),
        };
        imports.iter().try_for_each(|net| island.import(net))?;
        let migrated = island.migrate(&migrants)?;
        island.set_ladder(&rungs)?;
        let reserve = job
            .outputs
            .save
            .as_ref()
            .map(|_| Reserve::for_saving(settings))
            .transpose()?;

        // Mending changes a file, so it waits until nothing else can refuse the run.
        let table = job.outputs.out.as_deref().filter(|_| !job.bench);
        let (log, mending) = table
            .map(|path| Log::open(path, island.generation()))
            .transpose()?
            .unzip();
        let opening = Opening {
            settings: settings.clone(),
            kernel_summary: island.kernel_summary(),
            footprint,
            resumed,
            unusable,
            imported: (!job.inputs.import.is_empty()).then_some(imports.len()),
            migrated: (!job.inputs.migrate.is_empty()).then_some(migrated),
            rungs: rungs.len(),
            hall_count: island.hall_count(),
            mending: mending.flatten(),
        };
        Ok((
            Self {
                job,
                device,
                island,
                log,
                saver,
                reserve,
                training,
                started,
            },
            opening,
        ))
    }

    /// Does the work. Once `stop` is raised, or an output fails, it only saves what is complete.
    pub fn finish(mut self, stop: &AtomicBool, tell: Tell<'_>) -> Result<Training> {
        let began = Instant::now();
        let played = if self.job.bench {
            self.rehearse(stop, tell)
        } else {
            self.evolve(stop, tell)
        };
        let worked = match played {
            Err(Fault::Device(error)) => return Err(error),
            Err(Fault::Output(error)) => Err(error),
            Ok(()) => {
                tell(Event::Trained {
                    generations: self.training.completed,
                    seconds: began.elapsed().as_secs_f64(),
                });
                self.export(stop, tell)
                    .and_then(|()| self.examine(stop, tell))
            }
        };
        self.save(tell)?;
        if let Some(path) = &self.job.outputs.save {
            tell(Event::Saved {
                path,
                generation: self.island.generation(),
            });
        }
        let recorded = self.record();
        worked.and(recorded).map(|()| self.training)
    }

    fn evolve(&mut self, stop: &AtomicBool, tell: Tell<'_>) -> Result<(), Fault> {
        let autosave = self.job.autosave.filter(|_| self.saver.can_autosave());
        let mut saved = Instant::now();
        while self.has_more(stop) {
            if autosave
                .is_some_and(|interval| self.training.completed > 0 && saved.elapsed() >= interval)
            {
                // The last state still loads, and the disk may have room again by the next try.
                if let Err(error) = self.save(tell).and_then(|()| self.record()) {
                    tell(Event::Warning(
                        error.context("an autosave failed and the run goes on"),
                    ));
                }
                self.reserve = Reserve::for_saving(&self.job.settings).ok();
                saved = Instant::now();
            }
            let is_last = self.training.completed + 1 == self.job.gens;
            let Some(generation) = self.island.evolve(is_last, stop).map_err(Fault::Device)? else {
                break;
            };
            let play = generation.play;
            self.training
                .add_generation(generation.digest, play.tank_steps, play.seconds);
            let row = rows::of_generation(&generation, self.job.settings.shape());
            if let Some(log) = &mut self.log {
                log.append(&row).map_err(Fault::Output)?;
            }
            tell(Event::Evolved(&row, &self.training));
        }
        Ok(())
    }

    fn rehearse(&mut self, stop: &AtomicBool, tell: Tell<'_>) -> Result<(), Fault> {
        while self.has_more(stop) {
            let ahead = self.training.completed;
            let Some(play) = self.island.rehearse(ahead, stop).map_err(Fault::Device)? else {
                break;
            };
            self.training
                .add_generation(play.tank_steps, play.tank_steps, play.seconds);
            let row = rows::of_play(
                self.island.generation() + ahead,
                play,
                self.job.settings.shape(),
            );
            tell(Event::Rehearsed(&row, &self.training));
        }
        Ok(())
    }

    fn has_more(&self, stop: &AtomicBool) -> bool {
        self.training.completed < self.job.gens && !stop.load(Ordering::Relaxed)
    }

    fn export(&mut self, stop: &AtomicBool, tell: Tell<'_>) -> Result<()> {
        let Some(path) = self
            .job
            .outputs
            .export
            .as_deref()
            .filter(|_| !stop.load(Ordering::Relaxed))
        else {
            return Ok(());
        };
        let weights = self.island.champion()?;
        champion::write(path, &weights)?;
        self.training.set_output(FileDigest::of_bytes(
            Role::Export,
            path,
            champion::bytes(&weights),
        ));
        tell(Event::Exported {
            path,
            shape: self.job.settings.shape(),
        });
        Ok(())
    }

    fn examine(&mut self, stop: &AtomicBool, tell: Tell<'_>) -> Result<()> {
        let Some(path) = self
            .job
            .outputs
            .exam
            .as_deref()
            .filter(|_| !stop.load(Ordering::Relaxed))
        else {
            return Ok(());
        };
        let Some(exam) = self.island.exam(self.job.exam_eps, stop)? else {
            return Ok(());
        };
        let rows = rows::of_exam(&exam, &self.training);
        let table = exam::render(&rows);
        atomic::write(path, table.as_bytes())?;
        self.training
            .set_output(FileDigest::of_bytes(Role::Exam, path, table.as_bytes()));
        tell(Event::Examined {
            path,
            rows: &rows,
            rungs: exam.rungs.len(),
        });
        Ok(())
    }

    fn save(&mut self, tell: Tell<'_>) -> Result<()> {
        let Some(path) = &self.job.outputs.save else {
            return Ok(());
        };
        // Neither of these is worth a generation.
        let synced = self.log.as_ref().map_or(Ok(()), Log::sync);
        for error in [synced, self.saver.keep_loaded()]
            .into_iter()
            .filter_map(Result::err)
        {
            tell(Event::Warning(error));
        }
        self.reserve = None;
        self.saver
            .save(path, &self.island.snapshot()?, &mut self.training)
    }

    fn record(&mut self) -> Result<()> {
        self.training.timing = Timing::ending_now(self.started.elapsed());
        if !self.saver.has_records() {
            return Ok(());
        }
        // A table that went to a pipe cannot be read back, and is no part of the result.
        let table = self
            .job
            .outputs
            .out
            .as_deref()
            .filter(|_| self.log.is_some());
        if let Some(Ok(table)) = table.map(|path| FileDigest::of_file(Role::Out, path)) {
            self.training.set_output(table);
        }
        self.saver.write_records(self.device, &self.training)
    }
}
