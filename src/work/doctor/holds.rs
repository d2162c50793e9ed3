//! A card that newer drivers and toolkits have dropped is held on old ones. These rules say whether
//! each hold is in force, what will end it, and what could undo it sooner.

use std::collections::BTreeSet;

use super::{Card, Cause, Finding, Patient};
use crate::compat::{Capability, Toolkit, table};
use crate::machine::apt::{self, PRIORITY_DEFAULT, RELEASE_UPGRADES};
use crate::machine::facts::{Facts, Seen};

/// Packages that depend on the newest toolkit.
const UNVERSIONED_TOOLKITS: [&str; 2] = ["cuda", "cuda-toolkit"];
/// Packages that depend on the newest driver branch.
const UNVERSIONED_DRIVERS: [&str; 5] = [
    "cuda",
    "cuda-drivers",
    "nvidia-open",
    "nvidia-driver",
    "nvidia-driver-open",
];

pub fn findings(patient: &Patient<'_>) -> Vec<Finding> {
    let Some(((card, capability), branch)) = patient.held() else {
        return Vec::new();
    };
    let Some(toolkit) = capability
        .last_toolkit
        .as_ref()
        .and_then(|last| table().toolkit(last))
    else {
        return Vec::new();
    };
    let held = Held {
        patient,
        facts: patient.facts,
        card,
        capability,
        branch,
        toolkit,
    };
    let threats = [
        held.unversioned_toolkit(),
        held.unpinned_repository(),
        held.following_driver(),
        held.upgrade_prompt(),
    ];
    let holds = [held.os_hold(), held.driver_hold(), held.toolkit_hold()];
    threats.into_iter().flatten().chain(holds).collect()
}

struct Held<'a> {
    patient: &'a Patient<'a>,
    facts: &'a Facts,
    card: &'a Card,
    capability: &'a Capability,
    branch: u32,
    toolkit: &'a Toolkit,
}

impl Held<'_> {
    /// An installed package that `is_wanted` picks and that apt is free to upgrade.
    fn free_package(&self, is_wanted: impl Fn(&str) -> bool) -> Option<&str> {
        let held: BTreeSet<&str> = self
            .facts
            .apt_holds
            .iter()
            .flatten()
            .map(String::as_str)
            .collect();
        self.facts
            .package_names()
            .find(|name| is_wanted(name) && !held.contains(name))
    }

    fn unversioned_toolkit(&self) -> Option<Finding> {
        let package = self.free_package(|name| UNVERSIONED_TOOLKITS.contains(&name))?;
        let suffix = self.toolkit.version.package_suffix();
        Some(Cause::UnversionedToolkitPackage.warning(
            format!("the unversioned package `{package}` follows the newest toolkit, which cannot build for {}", self.card),
            format!("remove it, and install cuda-toolkit-{suffix} by name"),
        ))
    }

    fn unpinned_repository(&self) -> Option<Finding> {
        let state = match self.facts.nvidia_repo_pin_priority {
            Seen::Absent => "no pin".to_owned(),
            Seen::Is(priority) if priority >= PRIORITY_DEFAULT => {
                format!("a pin of priority {priority}")
            }
            _ => return None,
        };
        Some(Cause::RepositoryNotPinned.warning(
            format!("NVIDIA's repository has {state}, so an upgrade may replace driver {} with its newest", self.branch),
            format!("pin the origin {} at priority 100, as `crucible node apply` does", apt::NVIDIA_ORIGIN),
        ))
    }

    fn following_driver(&self) -> Option<Finding> {
        // `cuda-12-9` and `cuda-runtime-12-9` name their toolkit, but take any newer driver.
        let brings_driver = |name: &str| {
            let rest = name
                .strip_prefix("cuda-")
                .map(|rest| rest.trim_start_matches("runtime-"));
            rest.is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
        };
        let by_package =
            self.free_package(|name| UNVERSIONED_DRIVERS.contains(&name) || brings_driver(name));
        let by_branch = self
            .facts
            .driver_package_branch
            .value()
            .filter(|branch| !branch.contains(|letter: char| letter.is_ascii_digit()));
        let package = by_package.or(by_branch.map(String::as_str))?;
        Some(Cause::DriverFollowsNewest.warning(
            format!("the package `{package}` follows the newest driver branch, and none after {} drives {}", self.branch, self.card),
            format!("replace it with a package that names branch {}, or hold it with apt-mark", self.branch),
        ))
    }

    fn upgrade_prompt(&self) -> Option<Finding> {
        let prompt = self.facts.release_upgrade_prompt.as_ref();
        let prompt = prompt.filter(|prompt| !prompt.eq_ignore_ascii_case("never"))?;
        Some(Cause::ReleaseUpgradePrompt.warning(
            format!("Ubuntu will offer a release upgrade (Prompt={prompt}), which can end in a release with no toolkit for {}", self.card),
            format!("set Prompt=never in {RELEASE_UPGRADES}"),
        ))
    }

    /// Only Ubuntu's prompt is known as a way to hold an OS.
    fn os_hold(&self) -> Finding {
        let Toolkit {
            version,
            gcc_max,
            glibc_max,
            ..
        } = self.toolkit;
        let last = table()
            .ubuntu
            .iter()
            .rfind(|release| release.first_sm <= self.capability.sm);
        let last = last.filter(|_| self.facts.os_is("ubuntu"));
        let glibc = glibc_max
            .as_ref()
            .map_or_else(String::new, |newest| format!(" or glibc {newest}"));
        let limits = format!("gcc {gcc_max}{glibc}, the newest that CUDA {version} takes");
        let Some(release) = last else {
            let end = format!("it ends when the system moves past {limits}");
            return hold(
                Cause::OsHold,
                format!("the OS hold for CUDA {version}"),
                None,
                end,
            );
        };
        let is_past = self
            .facts
            .ubuntu_version()
            .is_some_and(|own| own > release.version.as_str());
        let is_quiet = self
            .facts
            .release_upgrade_prompt
            .as_ref()
            .map(|_| self.upgrade_prompt().is_none());
        hold(
            Cause::OsHold,
            format!("the OS hold on Ubuntu {} or older", release.version),
            if is_past { Some(false) } else { is_quiet },
            format!(
                "it ends with that release's standard support, in {}; later releases are past {limits}",
                release.support_ends
            ),
        )
    }

    fn driver_hold(&self) -> Finding {
        let is_past = self
            .patient
            .driver_version()
            .is_some_and(|driver| self.patient.is_past(driver, self.branch));
        let is_threatened = self
            .unpinned_repository()
            .or_else(|| self.following_driver())
            .is_some();
        let names_branch = self.facts.driver_package_branch.value().is_some()
            || apt::driver_branch(self.facts.package_names()).is_some()
            || self
                .facts
                .apt_holds
                .iter()
                .flatten()
                .any(|name| name.contains("driver"));
        let end = match table().driver_support_ends(self.branch) {
            Some(date) => format!("it ends when NVIDIA's support for the branch does, in {date}"),
            None => "NVIDIA's support for the branch is over, so it ends with the first kernel that the module does not build for".to_owned(),
        };
        let in_force = if is_past || is_threatened {
            Some(false)
        } else {
            names_branch.then_some(true)
        };
        hold(
            Cause::DriverHold,
            format!("the driver hold on branch {}", self.branch),
            in_force,
            end,
        )
    }

    fn toolkit_hold(&self) -> Finding {
        let is_past = self
            .facts
            .toolkit
            .value()
            .is_some_and(|version| self.capability.is_dropped_by(version));
        let is_named = |name: &str| {
            name.starts_with("cuda-")
                && name.ends_with(|letter: char| letter.is_ascii_digit())
                && !name.starts_with("cuda-drivers")
        };
        let names_version =
            self.facts.package_names().any(is_named) || self.facts.nix_shell == Some(true);
        let in_force = if is_past || self.unversioned_toolkit().is_some() {
            Some(false)
        } else {
            names_version.then_some(true)
        };
        let end = format!(
            "it ends only with the card, as no later toolkit builds for sm_{}",
            self.capability.sm
        );
        hold(
            Cause::ToolkitHold,
            format!("the toolkit hold on CUDA {}", self.toolkit.version),
            in_force,
            end,
        )
    }
}

fn hold(cause: Cause, name: String, in_force: Option<bool>, end: String) -> Finding {
    let state = match in_force {
        Some(true) => "is in force",
        Some(false) => "is not in force",
        None => "is unconfirmed",
    };
    cause.info(format!("{name} {state}"), end)
}
