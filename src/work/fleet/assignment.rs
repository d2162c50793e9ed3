//! A segment's work, fixed before it starts, and the check of what comes back against it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::node::Node;
use crate::formats::fleet::plan::Plan;
use crate::formats::fleet::segment::{self, Segment, SegmentId};
use crate::formats::fleet::{Folder, SEGMENTS};
use crate::formats::record::{FileDigest, Record, Role, Training};
use crate::formats::settings::Settings;
use crate::formats::{atomic, exam};

/// Each output's role and file.
const OUTPUTS: [(Role, &str); 4] = [
    (Role::Save, segment::STATE),
    (Role::Export, segment::CHAMPION),
    (Role::Exam, segment::EXAM),
    (Role::Out, segment::GENS),
];

#[derive(Clone, Debug)]
pub struct Assignment {
    pub segment: SegmentId,
    pub plan: Plan,
    /// The island's own.
    pub settings: Settings,
    /// In the order of their roles, with paths from the fleet's folder.
    pub inputs: Vec<FileDigest>,
    /// Champions for which the population has no room beside its elite.
    pub migrants_left_out: u32,
}

/// What later rounds need of a segment that passed its check.
#[derive(Clone, Debug)]
pub struct Harvest {
    /// With its path from the fleet's folder, like the champion.
    pub state: FileDigest,
    pub champion: FileDigest,
    /// Generations completed.
    pub generation: u32,
    pub yardstick_win: f64,
    pub rungs: Vec<exam::Row>,
}

impl Assignment {
    /// Fills `job` with the inputs and the script. It is laid out like the fleet's folder, so the
    /// paths in the record that comes back hold there too.
    pub fn stage(&self, fleet: &Folder, job: &Path, node: &Node) -> Result<()> {
        for input in &self.inputs {
            let (source, copy) = (fleet.root().join(&input.path), job.join(&input.path));
            if let Err(error) = input.check(&source) {
                bail!(
                    "{} cannot start, for {error:#}; {}",
                    self.segment,
                    self.remedy(fleet, input)
                );
            }
            fs::create_dir_all(atomic::folder_of(&copy))
                .and_then(|()| fs::copy(&source, &copy))
                .map_err(atomic::advised)
                .with_context(|| atomic::failure(&copy))?;
        }
        node.stage_segment(job, &self.flags())
    }

    /// How to get back an input that is lost or damaged.
    fn remedy(&self, fleet: &Folder, input: &FileDigest) -> String {
        let Some(maker) = self.segment.previous().filter(|_| input.role == Role::Load) else {
            // A start checks every champion, and writes the milestones anew.
            return "run the same command again".to_owned();
        };
        let has_state = |id: SegmentId| fleet.segment(id).file(segment::STATE).exists();
        let lost = match maker.previous().is_none_or(has_state) {
            true => maker.to_string(),
            false => format!("x-{}-*", maker.island),
        };
        let segments = fleet.root().join(SEGMENTS);
        format!(
            "restore it, or remove {}/{lost} to have that run again",
            segments.display()
        )
    }

    /// The flags of `crucible train`, for a run inside the segment's folder. Every setting is
    /// spelled out, so that a node's own defaults do not matter.
    fn flags(&self) -> Vec<String> {
        let mut flags = Vec::from(self.settings.flags());
        flags.push(("gens", self.plan.gens.to_string()));
        flags.push(("exam-eps", self.plan.exam_eps.to_string()));
        for files in self.inputs.chunk_by(|a, b| a.role == b.role) {
            let path = |file: &FileDigest| format!("../../{}", file.path.display());
            let paths: Vec<String> = files.iter().map(path).collect();
            flags.push((flag_of(files[0].role), paths.join(",")));
        }
        // A try that is cut short is run again from its start.
        flags.push(("autosave", "0".to_owned()));
        flags.extend(OUTPUTS.map(|(role, name)| (flag_of(role), name.to_owned())));
        flags.push(("record", segment::RECORD.to_owned()));
        let words = |(name, value): (&str, String)| [format!("--{name}"), value];
        flags.into_iter().flat_map(words).collect()
    }

    /// Fails unless `segment` holds a record of exactly this work, and the outputs that the record
    /// names. The state, which may have been pruned, is left to the caller.
    pub fn check(&self, segment: &Segment) -> Result<Harvest> {
        let record = Record::read(&segment.file(segment::RECORD))?;
        record.check_result().context("its record does not hold")?;
        let training = record
            .work
            .training()
            .context("its record is not of a training run")?;
        self.check_work(training)?;
        let [state, champion, exam, gens] = OUTPUTS.map(|(role, name)| {
            let output = training.output(role);
            let path = PathBuf::from(SEGMENTS)
                .join(self.segment.to_string())
                .join(name);
            let output = output.with_context(|| format!("its record names no {role}"))?;
            anyhow::Ok(FileDigest {
                path,
                ..output.clone()
            })
        });
        let (state, champion) = (state?, champion?);
        for output in [&champion, &exam?, &gens?] {
            output.check(&segment.folder.join(output.name()))?;
        }
        let exam = exam::read(&segment.file(segment::EXAM))?;
        let yardstick_win = exam.first().context("its exam has no rows")?.win;
        Ok(Harvest {
            state,
            champion,
            generation: training.first_generation + training.completed,
            yardstick_win,
            rungs: exam.into_iter().filter(exam::Row::is_rung).collect(),
        })
    }

    fn check_work(&self, training: &Training) -> Result<()> {
        let plan = &self.plan;
        ensure!(
            training.arithmetic == plan.arithmetic,
            "it was played with arithmetic version {}, and this fleet's is {}",
            training.arithmetic,
            plan.arithmetic
        );
        ensure!(
            training.settings == self.settings
                && training.exam_eps == plan.exam_eps
                && !training.bench,
            "its record has other settings than fleet.json gives"
        );
        if let Some(skipped) = training.skipped.first() {
            bail!("it skipped the {} {}", skipped.role, skipped.path);
        }
        let mut used: Vec<&FileDigest> = training.inputs.iter().collect();
        used.sort_by_key(|file| file.role);
        for (index, input) in self.inputs.iter().enumerate() {
            ensure!(
                used.get(index)
                    .is_some_and(|file| file.role == input.role && file.sha256 == input.sha256),
                "it did not read the {} {} as that was sent",
                input.role,
                input.path.display()
            );
        }
        ensure!(
            used.len() == self.inputs.len(),
            "it read files that were not sent"
        );
        let first_generation = u64::from(self.segment.round - 1) * u64::from(plan.gens);
        ensure!(
            u64::from(training.first_generation) == first_generation,
            "it began at generation {}, not {first_generation}",
            training.first_generation
        );
        ensure!(
            training.completed == plan.gens,
            "it played {} generations, not {}",
            training.completed,
            plan.gens
        );
        Ok(())
    }
}

fn flag_of(role: Role) -> &'static str {
    match role {
        Role::Load => "load",
        Role::Import => "import",
        Role::Migrate => "migrate",
        Role::Ladder => "ladder",
        Role::Export => "export",
        Role::Exam => "exam",
        Role::Save => "save",
        Role::Out => "out",
    }
}
