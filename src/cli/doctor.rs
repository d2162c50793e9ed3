//! `crucible doctor`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::compat;
use crate::formats::text::one_line;
use crate::machine::facts::{self, Facts, Seen};
use crate::machine::{self, Host};
use crate::work::doctor::{self, Diagnosis, Finding, Severity, Verdict};

const COULD_NOT_TELL: u8 = 2;

/// Say what is wrong with this machine's card, driver and toolkit, and how to fix it
///
/// Exits 0 if the machine is sound, 1 if it is broken, and 2 if the doctor could not tell.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Print the facts and the findings as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    subject: Subject,

    /// Be the child process that loads libcuda
    #[arg(long, hide = true, num_args = 1..)]
    ask_libcuda: Vec<PathBuf>,
}

/// The machine to judge.
#[derive(Debug, clap::Args)]
pub struct Subject {
    /// Take the facts from a file that `doctor --json` wrote, in place of this machine's
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,

    /// Gather the facts from the files and programs under this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "from")]
    root: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    format: u32,
    ok: Option<bool>,
    facts: &'a Facts,
    findings: &'a [Finding],
}

impl Subject {
    pub fn facts(&self) -> Result<Facts> {
        let host = match (&self.from, &self.root) {
            (Some(file), _) => return Facts::read(file),
            (None, Some(root)) => {
                let cannot_open = || format!("cannot open {}", root.display());
                Host::at(&fs::canonicalize(root).with_context(cannot_open)?)
            }
            (None, None) => Host::this_machine(),
        };
        Ok(machine::gather(&host))
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    if !arguments.ask_libcuda.is_empty() {
        return doctor::ask_libcuda(&arguments.ask_libcuda).map(|()| ExitCode::SUCCESS);
    }
    let facts = match arguments.subject.facts() {
        Ok(facts) => facts,
        // Exit 1 would call the machine broken.
        Err(error) => {
            note!("crucible: {}", one_line(&format!("{error:#}")));
            return Ok(ExitCode::from(COULD_NOT_TELL));
        }
    };
    let Diagnosis { verdict, findings } = doctor::diagnose(&facts);
    let (ok, code) = match verdict {
        Verdict::Sound => (Some(true), ExitCode::SUCCESS),
        Verdict::Broken => (Some(false), ExitCode::FAILURE),
        Verdict::CouldNotTell => (None, ExitCode::from(COULD_NOT_TELL)),
    };
    if arguments.json {
        let json = Json {
            format: facts::FORMAT,
            ok,
            facts: &facts,
            findings: &findings,
        };
        say!("{}", serde_json::to_string_pretty(&json)?);
    } else {
        print_facts(&facts);
        say!("");
        print_findings(verdict, &findings);
    }
    Ok(code)
}

fn print_facts(facts: &Facts) {
    let row = |name: &str, parts: &[Option<String>]| {
        let known: Vec<&str> = parts.iter().flatten().map(String::as_str).collect();
        let text = if known.is_empty() {
            "unknown".to_owned()
        } else {
            known.join(", ")
        };
        say!("{name:<9}{}", one_line(&text));
    };
    let flag = |fact: Option<bool>, text: &str| (fact == Some(true)).then(|| text.to_owned());
    row(
        "system",
        &[
            facts.os.as_ref().map(ToString::to_string),
            facts
                .kernel
                .as_ref()
                .map(|kernel| format!("kernel {kernel}")),
            flag(facts.secure_boot, "Secure Boot"),
            flag(facts.wsl, "WSL2"),
            flag(facts.in_container, "in a container"),
            flag(facts.nix_shell, "in a Nix shell"),
        ],
    );
    if facts.cards.as_ref().is_none_or(Vec::is_empty) {
        row("card", &[facts.cards.as_ref().map(|_| "none".to_owned())]);
    }
    for card in facts.cards.iter().flatten() {
        let capability = card
            .sm()
            .map_or_else(|| "unknown".to_owned(), compat::dotted);
        let holder = card
            .bound_to
            .as_ref()
            .map(|driver| format!("bound to {driver}"));
        row(
            "card",
            &[
                Some(card.label()),
                card.pci_id.clone(),
                Some(format!("compute {capability}")),
                holder,
            ],
        );
    }
    let driver = facts.driver.clone().unwrap_or_default();
    row(
        "module",
        &[
            seen(&driver.kernel_module, "none loaded", |version| {
                format!("{version} loaded")
            }),
            driver.flavour.value().map(ToString::to_string),
            seen(&facts.installed_module, "none on disk", |version| {
                format!("{version} on disk")
            }),
            facts
                .windows_driver
                .as_ref()
                .map(|version| format!("{version} in Windows")),
        ],
    );
    row(
        "libcuda",
        &[
            seen(&driver.libcuda, "none", |library| library.clone().into()),
            facts.libcuda_path.clone(),
        ],
    );
    row(
        "toolkit",
        &[
            seen(&facts.toolkit, "none", |version| format!("CUDA {version}")),
            facts.nvcc.clone(),
        ],
    );
    row(
        "compiler",
        &[
            seen(&facts.gcc, "no gcc", |version| format!("gcc {version}")),
            facts
                .glibc
                .as_ref()
                .map(|version| format!("glibc {version}")),
        ],
    );
}

fn seen<T>(fact: &Seen<T>, absent: &str, present: impl Fn(&T) -> String) -> Option<String> {
    fact.value()
        .map(present)
        .or_else(|| fact.is_absent().then(|| absent.to_owned()))
}

fn print_findings(verdict: Verdict, findings: &[Finding]) {
    for (index, finding) in findings.iter().enumerate() {
        let label = match (index, verdict, finding.severity) {
            (0, Verdict::Sound, _) => "sound",
            (0, Verdict::CouldNotTell, _) => "unsure",
            (_, _, Severity::Error) => "error",
            (_, _, Severity::Warning) => "warning",
            (_, _, Severity::Info) => "note",
        };
        say!("{label:<9}{}", one_line(&finding.to_string()));
    }
}
