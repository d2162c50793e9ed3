//! What runs on a node: the two scripts, and the list of its devices.

use std::path::Path;

use anyhow::{Context, Result};

use super::engines::{SCRIPT, quote, write_file};
use crate::device::{self, Choice};

/// How crucible is run on the nodes. None of it bears on a result.
#[derive(Clone, Debug)]
pub struct Node {
    /// Shell text that starts crucible. Without it a node uses the controller's own program if it
    /// shares the controller's disk, and otherwise the one on its `PATH`.
    pub command: Option<String>,
    /// `Auto` uses every card, or the CPU where there is none.
    pub device: Choice,
    pub threads: Option<usize>,
}

impl Node {
    /// Writes the script of a job that trains with `flags`.
    pub(super) fn stage_segment(&self, job: &Path, flags: &[String]) -> Result<()> {
        let words: Vec<String> = flags.iter().map(|flag| quote(flag)).collect();
        let train = self.function("train", &words.join(" "));
        write_file(&job.join(SCRIPT), &(train + include_str!("segment.sh")))
    }

    /// Writes the script of a job that probes its node.
    pub(super) fn stage_probe(&self, job: &Path) -> Result<()> {
        let devices = match self.device {
            Choice::Auto => format!("devices() {{\n{} fleet devices\n}}\n", self.program()),
            device => format!("devices() {{\necho {device}\n}}\n"),
        };
        let script = devices + &self.function("probe", "") + include_str!("probe.sh");
        write_file(&job.join(SCRIPT), &script)
    }

    /// A shell function that runs the crucible command of its own name.
    fn function(&self, name: &str, flags: &str) -> String {
        let threads = self.threads.map(|threads| format!("--threads {threads}"));
        let (program, threads) = (self.program(), threads.unwrap_or_default());
        format!("{name}() {{\n{program} {name} {flags} {threads} \"$@\"\n}}\n")
    }

    /// The engine tells a script where the controller's program is, if the node can reach it.
    fn program(&self) -> &str {
        self.command
            .as_deref()
            .unwrap_or("\"${CRUCIBLE_FLEET_PROGRAM:-crucible}\"")
    }
}

/// This machine's cards or, if none answers, `auto`: the probe then takes the CPU, or says what is
/// wrong with the card.
pub fn devices() -> Vec<Choice> {
    match device::card_count() {
        0 => vec![Choice::Auto],
        cards => (0..cards).map(Choice::Cuda).collect(),
    }
}

/// The line of shell that tells a script of the controller's own program.
pub(super) fn export_own_program() -> Result<String> {
    let program = std::env::current_exe().context("cannot find this program; give --command")?;
    Ok(format!(
        "export CRUCIBLE_FLEET_PROGRAM={}",
        super::engines::quote_path(&program)?
    ))
}
