//! From a machine's facts to the steps that set it up, or to the reason why none can.

use anyhow::{Context, Result, bail, ensure};

use super::driver::{self, Chosen};
use super::step::Step;
use crate::compat::{Ubuntu, Version, guard, table};
use crate::machine::apt::NVIDIA_ORIGIN;
use crate::machine::facts::{Driver, Facts, Seen};
use crate::work::doctor::{self, Cause, Finding, Patient};

/// apt obeys the first pin that fits, in order of file name, so this name must sort before that of
/// the `cuda-repository-pin-600` in NVIDIA's keyring package.
pub const PIN: &str = "/etc/apt/preferences.d/cuda-repository-low";
/// The toolkit without Java and desktop libraries.
const HEADLESS_SETS: [&str; 3] = [
    "cuda-compiler",
    "cuda-libraries-dev",
    "cuda-command-line-tools",
];

/// What the user asked for.
#[derive(Default)]
pub struct Wishes {
    pub driver: Option<String>,
    pub toolkit: Option<String>,
    pub no_toolkit: bool,
}

pub struct Plan {
    /// Such as `driver 580-server and CUDA 12.9`.
    pub goal: String,
    /// What the user should know before agreeing.
    pub notes: Vec<String>,
    pub steps: Vec<Step>,
    /// The nvcc that it installs.
    pub nvcc: Option<String>,
}

pub fn plan(facts: &Facts, wishes: &Wishes) -> Result<Plan> {
    let patient = Patient::new(facts);
    let release = release(facts)?;
    check_cards(&patient, release)?;
    let toolkit = toolkit(&patient, release, wishes)?;
    let mut notes = Vec::new();
    let driver = choose_driver(&patient, release, wishes, toolkit.as_ref(), &mut notes)?;
    if facts.secure_boot == Some(true) {
        notes.push("Secure Boot is on: Ubuntu's module packages are signed, but a module that DKMS builds needs its key enrolled".to_owned());
    }
    let beyond_the_plan = [Cause::UnversionedToolkitPackage, Cause::DriverFollowsNewest];
    let findings = doctor::diagnose(facts).findings;
    notes.extend(
        findings
            .iter()
            .filter(|finding| beyond_the_plan.contains(&finding.cause))
            .map(Finding::to_string),
    );

    let mut steps = Vec::new();
    // First of all, since the repository may be live already.
    if toolkit.is_some() || facts.nvidia_repo_pin_priority != Seen::Unknown {
        steps.push(Step::Write {
            purpose: "Pin NVIDIA's repository below Ubuntu's, so that it never supplies the driver",
            path: PIN,
            text: format!("Package: *\nPin: origin {NVIDIA_ORIGIN}\nPin-Priority: 100\n"),
        });
    }
    if patient.held().is_some() {
        steps.push(Step::StopReleaseUpgrades);
    }
    steps.extend([
        Step::Resume,
        update(),
        Step::install(
            "Mend any half-installed package",
            &["--fix-broken".to_owned()],
        ),
    ]);
    if !driver.packages.is_empty() {
        steps.push(Step::install(
            format!("Install driver {}", driver.name),
            &driver.packages,
        ));
    }
    let mut goal = format!("driver {}", driver.name);
    if let Some(version) = &toolkit {
        goal += &format!(" and CUDA {version}");
        steps.extend(toolkit_steps(facts, release, version));
    }
    steps.push(Step::Check);
    Ok(Plan {
        goal,
        notes,
        steps,
        nvcc: toolkit.as_ref().map(nvcc),
    })
}

fn release(facts: &Facts) -> Result<&'static Ubuntu> {
    let releases = &table().ubuntu;
    let Some(release) = releases
        .iter()
        .find(|release| facts.ubuntu_version() == Some(&release.version))
    else {
        let versions: Vec<&str> = releases
            .iter()
            .map(|release| release.version.as_str())
            .collect();
        let system = facts
            .os
            .as_ref()
            .map_or_else(|| "an unknown system".to_owned(), ToString::to_string);
        bail!(
            "`node` sets up Ubuntu {}, not {system}: install the driver that `crucible chart` names by hand",
            versions.join(" and ")
        );
    };
    ensure!(
        facts.wsl != Some(true),
        "WSL2 must have no Linux driver: install NVIDIA's driver in Windows, and build with Nix"
    );
    ensure!(
        facts.in_container != Some(true),
        "a container uses its host's driver: set up the host instead"
    );
    if let Some(arch) = facts.arch.as_ref().filter(|arch| *arch != "x86_64") {
        bail!(
            "`node` sets up x86_64 machines, not {arch}: install the driver that `crucible chart` names by hand"
        );
    }
    Ok(release)
}

fn check_cards(patient: &Patient<'_>, release: &Ubuntu) -> Result<()> {
    ensure!(
        patient.facts.cards.is_some(),
        "it is not known which cards the machine has: see `crucible doctor`"
    );
    ensure!(
        !patient.cards.is_empty(),
        "there is no NVIDIA card to set up: crucible runs on the CPU as it is"
    );
    for card in &patient.cards {
        let Some(sm) = card
            .capability()
            .map(|capability| capability.sm)
            .or(card.predates_table().then_some(0))
        else {
            bail!(
                "{card} is unknown to this crucible's table: use a newer crucible, or install its driver by hand"
            );
        };
        match table().ubuntu.iter().rfind(|other| other.first_sm <= sm) {
            None => bail!(
                "{card} is older than Maxwell, and no driver or toolkit for this Ubuntu serves it: take it out"
            ),
            Some(other) if sm < release.first_sm => {
                bail!(
                    "Ubuntu {} has no toolkit for {card}, which is from before Turing: install Ubuntu {}",
                    release.version,
                    other.version
                )
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn toolkit(patient: &Patient<'_>, release: &Ubuntu, wishes: &Wishes) -> Result<Option<Version>> {
    if wishes.no_toolkit {
        return Ok(None);
    }
    let version = match &wishes.toolkit {
        None => &release.toolkit,
        Some(text) => {
            let dotted = text.trim().replace('-', ".");
            let known = table()
                .toolkits
                .iter()
                .find(|toolkit| toolkit.version.to_string() == dotted);
            &known.with_context(|| format!("CUDA is {text:?}, which is no toolkit in `crucible chart`: write it like 12-9"))?.version
        }
    };
    let sms: Vec<u32> = patient
        .known()
        .map(|(_, capability)| capability.sm)
        .collect();
    if let Err(refusal) = guard::check(version, &sms) {
        let hint = guard::pinned_toolkit(&sms)
            .map(|pinned| format!(" (CUDA={})", pinned.package_suffix()));
        bail!("{refusal}{}", hint.unwrap_or_default());
    }
    Ok(Some(version.clone()))
}

fn choose_driver(
    patient: &Patient<'_>,
    release: &Ubuntu,
    wishes: &Wishes,
    toolkit: Option<&Version>,
    notes: &mut Vec<String>,
) -> Result<Chosen> {
    let wanted = driver::wanted(patient, release, wishes.driver.as_deref())?;
    let installed = driver::installed(patient, release, &wanted)?;
    if wishes.driver.is_some() || installed.is_none() {
        check_pairing(patient, release, &wanted, toolkit)?;
    }
    let Some(installed) = installed else {
        return Ok(wanted);
    };
    check_pairing(patient, release, &installed, toolkit)?;
    if installed.name != wanted.name {
        notes.push(format!(
            "driver {} is installed and is kept; remove it first to get {}",
            installed.name, wanted.name
        ));
    }
    Ok(installed)
}

/// Shows the doctor the machine as it would be, so that the two share one set of rules.
fn check_pairing(
    patient: &Patient<'_>,
    release: &Ubuntu,
    driver: &Chosen,
    toolkit: Option<&Version>,
) -> Result<()> {
    let future = Facts {
        cards: patient.facts.cards.clone(),
        driver: Some(Driver {
            kernel_module: Seen::Is(driver.version.clone()),
            flavour: driver.flavour.into(),
            ..Driver::default()
        }),
        toolkit: toolkit.cloned().into(),
        gcc: Seen::Is(release.gcc.clone()),
        glibc: Some(release.glibc.clone()),
        ..Facts::default()
    };
    let findings = doctor::diagnose(&future).findings;
    // The driver's packages blacklist nouveau.
    let is_fatal = |finding: &Finding| finding.is_error() && finding.cause != Cause::NouveauBound;
    let Some(finding) = findings.into_iter().find(is_fatal) else {
        return Ok(());
    };
    let fix = match finding.cause {
        Cause::CardsNeedDifferentModules => finding.fix,
        Cause::GccTooNew | Cause::GlibcTooNew => {
            format!(
                "use CUDA={} on Ubuntu {}, or --no-toolkit and Nix",
                release.toolkit.package_suffix(),
                release.version
            )
        }
        _ if driver.is_installed => format!(
            "remove the installed driver {}, and run this again",
            driver.name
        ),
        _ => format!(
            "leave DRIVER unset for {}, or choose by `crucible chart`",
            release.driver
        ),
    };
    bail!("{}: {fix}", finding.message)
}

fn toolkit_steps(facts: &Facts, release: &Ubuntu, version: &Version) -> Vec<Step> {
    let tools = ["ca-certificates", "curl", "tmux"].map(str::to_owned);
    let mut steps = vec![Step::install(
        "Install the tools that the set-up and the fleet use",
        &tools,
    )];
    if facts.package_names().all(|name| name != "cuda-keyring") {
        let url = format!("{}/{}", release.repository, release.keyring);
        steps.extend([
            Step::Keyring {
                url,
                sha256: release.keyring_sha256.clone(),
            },
            update(),
        ]);
    }
    let folder = format!("/usr/local/cuda-{version}");
    let packages = HEADLESS_SETS.map(|set| format!("{set}-{}", version.package_suffix()));
    steps.extend([
        Step::install(format!("Install CUDA {version}, headless, which takes some gigabytes and minutes"), &packages),
        Step::Require { path: nvcc(version) },
        Step::Write {
            purpose: "Put nvcc on the PATH of login shells",
            path: "/etc/profile.d/cuda.sh",
            text: format!("case \":$PATH:\" in\n  *:{folder}/bin:*) ;;\n  *) export PATH=\"{folder}/bin:$PATH\" ;;\nesac\n"),
        },
        Step::Write {
            purpose: "Show the loader the toolkit's libraries",
            path: "/etc/ld.so.conf.d/cuda-crucible.conf",
            text: format!("{folder}/lib64\n"),
        },
        Step::run("Refresh the loader's cache", &["ldconfig"]),
    ]);
    steps
}

fn nvcc(version: &Version) -> String {
    format!("/usr/local/cuda-{version}/bin/nvcc")
}

fn update() -> Step {
    Step::run("Read the package lists", &["apt-get", "update"])
}
