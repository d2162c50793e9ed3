//! `crucible node`.

use std::env;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};

use super::doctor::Subject;
use crate::formats::text::one_line;
use crate::machine::facts::Facts;
use crate::machine::{self, Host};
use crate::work::node::{self, Ending, Plan, ThisMachine, Wishes};

const REBOOT_NEEDED: u8 = 3;
const NOT_PROBED: u8 = 4;

/// Set up an Ubuntu 24.04 or 26.04 machine's driver and toolkit
#[derive(Debug, clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print each step, and change nothing
    Plan {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        choices: Choices,
    },
    /// Carry out the plan, as root
    ///
    /// Exits 0 when the probe has passed on every card, 3 when a reboot is needed first, and 4 when
    /// this crucible has no kernels to run the probe with. It is safe to run again.
    Apply {
        /// Do not ask before starting
        #[arg(long, short)]
        yes: bool,
        #[command(flatten)]
        choices: Choices,
    },
}

#[derive(Debug, clap::Args)]
struct Choices {
    /// Ubuntu's driver branch, such as 580-server [default: $DRIVER, or else the release's]
    #[arg(long, value_name = "BRANCH")]
    driver: Option<String>,

    /// The toolkit, such as 12-9 [default: $CUDA, or else the release's]
    #[arg(long, value_name = "VERSION")]
    cuda: Option<String>,

    /// Install only the driver, for a node that builds with Nix
    #[arg(long, conflicts_with = "cuda")]
    no_toolkit: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    match arguments.action {
        Action::Plan { subject, choices } => {
            show_plan(&subject.facts()?, choices)?;
            Ok(ExitCode::SUCCESS)
        }
        Action::Apply { yes, choices } => apply(yes, choices),
    }
}

fn apply(yes: bool, choices: Choices) -> Result<ExitCode> {
    ensure!(
        rustix::process::geteuid().is_root(),
        "`node apply` needs root: run it with sudo, or see what it would do with `crucible node plan`"
    );
    let host = Host::this_machine();
    let plan = show_plan(&machine::gather(&host), choices)?;
    if !yes {
        confirm()?;
    }
    let (sentence, code) = match node::apply(&plan, &mut ThisMachine(host), |line| note!("{line}"))?
    {
        Ending::Done(sentence) => (sentence, ExitCode::SUCCESS),
        Ending::RebootNeeded(sentence) => (sentence, ExitCode::from(REBOOT_NEEDED)),
        Ending::NotProbed(sentence) => (sentence, ExitCode::from(NOT_PROBED)),
    };
    say!("{sentence}");
    note!("the log is {}", node::LOG);
    Ok(code)
}

fn show_plan(facts: &Facts, choices: Choices) -> Result<Plan> {
    let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
    let wishes = Wishes {
        driver: choices.driver.or_else(|| variable("DRIVER")),
        toolkit: choices.cuda.or_else(|| variable("CUDA")),
        no_toolkit: choices.no_toolkit,
    };
    let plan =
        node::plan(facts, &wishes).map_err(|refusal| anyhow!(one_line(&refusal.to_string())))?;
    say!("This sets up {}.", plan.goal);
    for note in &plan.notes {
        say!("Note: {}.", one_line(note));
    }
    for (step, number) in plan.steps.iter().zip(1..) {
        for line in format!("{number:>2}. {step}").lines() {
            say!("{}", one_line(line));
        }
    }
    Ok(plan)
}

fn confirm() -> Result<()> {
    ensure!(
        io::stdin().is_terminal(),
        "there is no terminal to ask on, so nothing was changed: add --yes"
    );
    note!("Go ahead? [y/N]");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    let agreed = ["y", "yes"].contains(&answer.trim().to_lowercase().as_str());
    ensure!(agreed, "nothing was changed");
    Ok(())
}
