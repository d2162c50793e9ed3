//! `crucible which`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::json;

use crate::compat::choice::{self, Wanted};
use crate::compat::{self, Version, guard, table};
use crate::machine::Host;
use crate::machine::survey::{self, Survey};

/// The version of what `--json` prints.
const FORMAT: u32 = 1;

/// Say what this machine would build, and why
///
/// It reads CRUCIBLE_SM and NVCC as a build does, and exits 1 if the build would be refused.
#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Survey { wanted, nvcc } = survey::survey(&Host::this_machine())?;
    let build = choice::choose(&wanted, nvcc.as_ref().map(|nvcc| &nvcc.version));
    let pinned = (!wanted.sms.is_empty()).then(|| guard::pinned_toolkit(&wanted.sms));
    if arguments.json {
        let answer = json!({
            "format": FORMAT,
            "sms": wanted.sms,
            "source": wanted.source,
            "nvcc": nvcc.as_ref().map(|nvcc| nvcc.path.to_string_lossy()),
            "toolkit": nvcc.as_ref().map(|nvcc| &nvcc.version),
            "builds": build.as_ref().ok().map(|build| &build.sms),
            "ptx": build.as_ref().ok().and_then(|build| build.ptx),
            "reason": build.as_ref().ok().map(|build| &build.reason),
            "refusal": build.as_ref().err().map(ToString::to_string),
            "pinned_toolkit": pinned.and_then(Result::ok),
        });
        say!("{answer:#}");
    } else {
        let cards = if wanted.sms.is_empty() {
            "none".to_owned()
        } else {
            compat::sm_list(&wanted.sms)
        };
        say!("cards  {cards}");
        match &nvcc {
            Some(nvcc) => say!("nvcc   CUDA {}, {}", nvcc.version, nvcc.path.display()),
            None if wanted.is_cpu_only() => say!("nvcc   not needed"),
            None => say!("nvcc   none"),
        }
        say!(
            "cargo  {}",
            build.as_ref().map_or("refused", |build| &build.reason)
        );
        say!("nix    {}", with_nix(&wanted, pinned));
    }
    match build {
        Ok(_) => Ok(ExitCode::SUCCESS),
        Err(refusal) => bail!(refusal),
    }
}

fn with_nix(wanted: &Wanted, pinned: Option<Result<&Version>>) -> String {
    let has_package = |sm: u32| {
        table()
            .capability(sm)
            .is_some_and(|capability| capability.package)
    };
    match (pinned, wanted.sms.as_slice()) {
        (None, _) => "crucible-cpu".to_owned(),
        (Some(Err(refusal)), _) => refusal.to_string(),
        (Some(Ok(toolkit)), &[sm]) if has_package(sm) => {
            format!(
                "crucible-sm{sm}, with CUDA {toolkit}: the newest pinned toolkit that serves the card"
            )
        }
        (Some(Ok(toolkit)), sms) => {
            format!(
                "CUDA {toolkit}: the newest pinned toolkit that serves {}",
                compat::sm_list(sms)
            )
        }
    }
}
