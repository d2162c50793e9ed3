//! Rules about the kernel module: whether one can drive the cards, and why none does.

use super::{Cause, Finding, Patient, Severity};
use crate::compat::{Module, Version};
use crate::machine::facts::{Flavour, Seen};

pub fn findings(patient: &Patient<'_>) -> Vec<Finding> {
    if patient.is_tegra() {
        return Vec::new();
    }
    // A module that does not fit the cards explains its own absence.
    let misfit = misfit(patient).or_else(|| absence(patient));
    misfit
        .into_iter()
        .chain(too_old(patient))
        .chain(next_boot(patient))
        .collect()
}

/// Why this driver, or any, cannot drive all of the cards.
fn misfit(patient: &Patient<'_>) -> Option<Finding> {
    different_modules(patient)
        .or_else(|| driver_too_new(patient, patient.driver_version()?))
        .or_else(|| driver_too_old(patient, patient.driver_version()?))
        .or_else(|| wrong_flavour(patient))
}

fn too_old(patient: &Patient<'_>) -> Option<Finding> {
    let card = patient.cards.iter().find(|card| card.predates_table())?;
    let has_better = patient.cards.iter().any(|card| !card.predates_table());
    Some(Cause::CardTooOld.finding(
        if has_better {
            Severity::Warning
        } else {
            Severity::Error
        },
        format!("{card} is older than Fermi, and no driver or toolkit still to be had serves it"),
        "use a newer card",
    ))
}

fn different_modules(patient: &Patient<'_>) -> Option<Finding> {
    let ((old, _), last) = patient.held()?;
    let by_flavour = patient.needing(Module::Open).filter(|_| !patient.is_wsl()).map(|new| {
        format!("{old} needs the proprietary kernel module and {new} the open one, and only one can be loaded")
    });
    let by_branch = || {
        patient.known().find_map(|(new, capability)| {
            let first = capability.first_driver.filter(|&first| first > last)?;
            Some(format!("{old} needs driver {last} or older and {new} needs {first} or newer, and only one can be loaded"))
        })
    };
    Some(Cause::CardsNeedDifferentModules.error(
        by_flavour.or_else(by_branch)?,
        "move one card to another machine, or pass it through to a virtual machine",
    ))
}

fn driver_too_new(patient: &Patient<'_>, driver: &Version) -> Option<Finding> {
    let ((card, _), last) = patient
        .held()
        .filter(|&(_, last)| patient.is_past(driver, last))?;
    let fix = if patient.is_wsl() {
        format!("install a driver of branch {last} in Windows")
    } else if patient.facts.os_is("nixos") {
        format!(
            "select the proprietary branch {last} (nvidiaPackages.legacy_{last}), rebuild and reboot"
        )
    } else {
        format!("replace it with the proprietary driver of branch {last}, and reboot")
    };
    let message = format!("driver {driver} no longer drives {card}, whose last branch is {last}");
    Some(Cause::DriverTooNewForCard.error(message, fix))
}

fn driver_too_old(patient: &Patient<'_>, driver: &Version) -> Option<Finding> {
    let firsts = patient
        .known()
        .filter_map(|(card, capability)| Some((card, capability.first_driver?)));
    let (card, first) = firsts.max_by_key(|&(_, first)| first)?;
    let flavour = patient
        .needing(Module::Open)
        .map_or("", |_| " with the open module");
    (driver.major() < first).then(|| {
        Cause::DriverTooOldForCard.error(
            format!("driver {driver} is older than {card}"),
            format!("move to driver {first} or newer{flavour}, and reboot"),
        )
    })
}

fn wrong_flavour(patient: &Patient<'_>) -> Option<Finding> {
    let flavour = patient.flavour()?;
    let (card, fix) = if flavour == Flavour::Open {
        let ((card, _), last) = patient.held()?;
        (
            card,
            format!("switch to the proprietary module, on branch {last} or older, and reboot"),
        )
    } else {
        (
            patient.needing(Module::Open)?,
            "switch to the open module, and reboot".to_owned(),
        )
    };
    let is_switched = patient
        .facts
        .installed_flavour
        .is_some_and(|installed| installed != flavour);
    Some(Cause::WrongModuleFlavour.error(
        format!("the {flavour} kernel module cannot drive {card}"),
        if is_switched {
            format!("the other one is installed, so only the reboot is left: {fix}")
        } else {
            fix
        },
    ))
}

/// The loaded module works, but the one on disk will not.
fn next_boot(patient: &Patient<'_>) -> Option<Finding> {
    let installed = patient.facts.installed_module.value();
    let coming = installed.filter(|&installed| Some(installed) != patient.driver_version())?;
    let finding = driver_too_new(patient, coming)?;
    Some(finding.cause.warning(
        format!("from the next boot, {}", finding.message),
        finding.fix,
    ))
}

/// Why NVIDIA's module does not hold the cards.
fn absence(patient: &Patient<'_>) -> Option<Finding> {
    let facts = patient.facts;
    let works = facts.libcuda_works == Some(true) || facts.nvidia_smi_works == Some(true);
    if patient.is_wsl() || patient.cards.iter().all(|card| card.predates_table()) {
        return None;
    }
    if works || !patient.driver.kernel_module.is_absent() {
        return nouveau(patient);
    }
    missing_for_kernel(patient)
        // Fedora loads a blacklisted nouveau after all, once NVIDIA's module has been refused.
        .or_else(|| secure_boot(patient).filter(|_| has_driver(patient) && blacklists_nouveau(patient)))
        .or_else(|| nouveau(patient))
        .or_else(|| not_installed(patient))
        .or_else(|| secure_boot(patient))
        .or_else(|| {
            Some(Cause::ModuleNotLoaded.error(
                format!("NVIDIA's kernel module is not loaded, so nothing drives {}", patient.card_names()),
                "run `sudo modprobe nvidia` or reboot, and if that fails read `sudo dmesg` for the reason",
            ))
        })
}

/// Whether any part of NVIDIA's driver is on the machine.
fn has_driver(patient: &Patient<'_>) -> bool {
    let facts = patient.facts;
    facts.installed_module.value().is_some()
        || facts
            .module_built_for
            .as_ref()
            .is_some_and(|kernels| !kernels.is_empty())
        || facts.driver_package_branch.value().is_some()
        || facts.host_libcuda.is_some()
        || patient.libcuda_version().is_some()
}

fn missing_for_kernel(patient: &Patient<'_>) -> Option<Finding> {
    let facts = patient.facts;
    let lacks_headers = facts.kernel_headers_installed == Some(false);
    let is_missing = match (&facts.module_built_for, &facts.kernel) {
        (Some(kernels), Some(running)) => !kernels.contains(running),
        (Some(kernels), None) if kernels.is_empty() => true,
        // Headers only build a module, so one that is on disk needs none.
        _ => match facts.installed_module {
            Seen::Is(_) => false,
            Seen::Absent => true,
            Seen::Unknown => lacks_headers,
        },
    };
    if !is_missing || !has_driver(patient) {
        return None;
    }
    let kernel = facts
        .kernel
        .as_deref()
        .map_or_else(String::new, |name| format!(" {name}"));
    let fix = if facts.kernel_headers_installed == Some(true) {
        "the kernel's headers are there, so run `sudo dkms autoinstall`, or install the module package for this kernel"
    } else {
        "install the kernel headers metapackage, so that DKMS builds the module for this and every later kernel, or install the module package for this kernel"
    };
    let message = format!(
        "NVIDIA's driver is installed, but it has no module for the running kernel{kernel}"
    );
    Some(Cause::ModuleMissingForKernel.error(message, fix))
}

fn nouveau(patient: &Patient<'_>) -> Option<Finding> {
    let held_card = patient
        .cards
        .iter()
        .find(|card| card.has_nouveau && !card.predates_table());
    let cards = match held_card {
        Some(card) => card.to_string(),
        None if patient.driver.flavour == Seen::Is(Flavour::Nouveau) => patient.card_names(),
        None => return None,
    };
    let fix = if !has_driver(patient) && patient.driver.libcuda.is_absent() {
        format!("{}, which also blacklists nouveau", installing(patient))
    } else if blacklists_nouveau(patient) {
        "it is blacklisted and still loads, so remove whatever loads it by name, rebuild the initramfs and reboot".to_owned()
    } else {
        "add modprobe.blacklist=nouveau to the kernel command line, and reboot".to_owned()
    };
    Some(Cause::NouveauBound.error(
        format!("nouveau holds {cards}, so NVIDIA's driver cannot"),
        fix,
    ))
}

fn blacklists_nouveau(patient: &Patient<'_>) -> bool {
    let line = patient.facts.kernel_cmdline.as_deref().unwrap_or_default();
    line.split_whitespace()
        .filter_map(|word| word.strip_prefix("modprobe.blacklist="))
        .any(|modules| modules.split(',').any(|module| module == "nouveau"))
}

fn not_installed(patient: &Patient<'_>) -> Option<Finding> {
    let is_bare = patient.driver.libcuda.is_absent() || patient.facts.installed_module.is_absent();
    (is_bare && !has_driver(patient)).then(|| {
        let message = format!("no NVIDIA driver is installed for {}", patient.card_names());
        Cause::DriverNotInstalled.error(message, installing(patient))
    })
}

fn installing(patient: &Patient<'_>) -> String {
    let driver = match (patient.held(), patient.needing(Module::Open)) {
        (Some((_, last)), _) => format!("NVIDIA's proprietary driver of branch {last}"),
        (None, Some(_)) => "NVIDIA's driver with the open module".to_owned(),
        (None, None) => "NVIDIA's driver".to_owned(),
    };
    let how = if patient.facts.os_is("ubuntu") {
        " (see `crucible node plan`)"
    } else {
        ""
    };
    format!("install {driver}{how}")
}

fn secure_boot(patient: &Patient<'_>) -> Option<Finding> {
    let signer = patient.facts.module_signer.as_deref().unwrap_or_default();
    // Ubuntu's kernel trusts the key of Ubuntu's own module packages.
    (patient.facts.secure_boot == Some(true) && !signer.starts_with("Canonical")).then(|| {
        Cause::SecureBootRejectsModule.error(
            "Secure Boot is on and NVIDIA's module has not loaded, as happens when the kernel does not trust its signature",
            "enrol the DKMS signing key with `mokutil --import`, or install the distribution's signed module package, then reboot",
        )
    })
}
