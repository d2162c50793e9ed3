//! Rules about libcuda: whether the right one loads, and what it answers.

use super::{Cause, Finding, Patient, Severity, codes};
use crate::compat;
use crate::machine::cuda_error::{NO_DEVICE, STUB_LIBRARY};
use crate::machine::facts::{Libcuda, Seen};

const WSL_FOLDER: &str = "/usr/lib/wsl";

pub fn findings(patient: &Patient<'_>) -> Vec<Finding> {
    let finding = stub(patient)
        .or_else(|| not_found(patient))
        .or_else(|| linux_driver_under_wsl(patient))
        .or_else(|| mismatch(patient));
    finding.into_iter().collect()
}

/// What was seen to go wrong, for when no rule knows why.
pub fn symptoms(patient: &Patient<'_>) -> Vec<Finding> {
    let failure = broken(patient).or_else(|| codes::finding(patient));
    failure
        .into_iter()
        .chain(not_listed(patient))
        .chain(smi_hangs(patient))
        .collect()
}

fn stub(patient: &Patient<'_>) -> Option<Finding> {
    let facts = patient.facts;
    if patient.driver.libcuda != Seen::Is(Libcuda::Stub) && facts.cuda_error != Some(STUB_LIBRARY) {
        return None;
    }
    let removal = match on_library_path(patient, "stubs") {
        Some(folder) => format!("take {folder} off LD_LIBRARY_PATH"),
        None => {
            "take the stub's folder off LD_LIBRARY_PATH and out of /etc/ld.so.conf.d".to_owned()
        }
    };
    let real = facts
        .real_libcuda
        .as_deref()
        .or(facts.host_libcuda.as_deref());
    let caution = if patient.is_wsl() {
        ", and install no Linux driver under WSL2"
    } else {
        ""
    };
    Some(Cause::StubLibcuda.error(
        format!(
            "{} is the toolkit's stub, which is only for linking",
            subject(patient)
        ),
        format!(
            "{removal}, so that {} loads{caution}",
            real.unwrap_or("the driver's libcuda")
        ),
    ))
}

fn not_found(patient: &Patient<'_>) -> Option<Finding> {
    let facts = patient.facts;
    let on_host = facts
        .host_libcuda
        .as_deref()
        .or(facts.real_libcuda.as_deref());
    // With no module either, it is the whole driver that is missing, as another rule says.
    let lacks_driver =
        patient.driver.kernel_module.is_absent() && !patient.is_wsl() && on_host.is_none();
    if !patient.driver.libcuda.is_absent() || facts.libcuda_failure.is_some() || lacks_driver {
        return None;
    }
    let library = on_host.unwrap_or("libcuda.so.1");
    let (message, fix) = if facts.os_is("nixos") {
        (
            "this Nix program cannot find libcuda.so.1".to_owned(),
            "set hardware.graphics.enable in NixOS, and put /run/opengl-driver/lib on LD_LIBRARY_PATH",
        )
    } else if facts.nix_shell == Some(true) {
        (
            format!("programs in a Nix shell do not see the host's {library}"),
            "use crucible's `nix develop` or nixGL, or link the host's 64-bit driver libraries into a folder of their own and put that on LD_LIBRARY_PATH",
        )
    } else if on_host.is_some() {
        (
            format!("{library} exists, but the loader does not find it"),
            "add its folder to /etc/ld.so.conf.d and run `sudo ldconfig`, or put it on LD_LIBRARY_PATH",
        )
    } else if patient.is_wsl() {
        (
            format!("there is no libcuda in {WSL_FOLDER}/lib"),
            "install NVIDIA's driver in Windows, and no Linux driver",
        )
    } else if facts.in_container == Some(true) {
        (
            "this container has no libcuda.so.1".to_owned(),
            "start it with the card and the host's driver, as `docker run --gpus all` does",
        )
    } else {
        (
            "no libcuda.so.1 can be found".to_owned(),
            "install the driver's compute libraries (libnvidia-compute on Ubuntu), of the kernel module's version",
        )
    };
    Some(Cause::LibcudaNotFound.error(message, fix))
}

fn linux_driver_under_wsl(patient: &Patient<'_>) -> Option<Finding> {
    let facts = patient.facts;
    let is_foreign = match &facts.libcuda_path {
        Some(path) => !path.starts_with(WSL_FOLDER),
        None => patient.libcuda_version().is_some_and(|library| {
            let windows = facts.windows_driver.as_ref();
            facts.cuda_error == Some(NO_DEVICE)
                || windows.is_some_and(|windows| {
                    patient.is_past(windows, library.major())
                        || patient.is_past(library, windows.major())
                })
        }),
    };
    (patient.is_wsl() && is_foreign && facts.libcuda_works != Some(true)).then(|| {
        Cause::LinuxDriverUnderWsl.error(
            format!(
                "{} is from a Linux driver, which cannot reach a card under WSL2",
                subject(patient)
            ),
            format!(
                "remove the Linux driver's packages, so that the libcuda in {WSL_FOLDER}/lib loads"
            ),
        )
    })
}

fn mismatch(patient: &Patient<'_>) -> Option<Finding> {
    let facts = patient.facts;
    let (loaded, library) = (
        patient.driver.kernel_module.value()?,
        patient.libcuda_version()?,
    );
    // On data-centre cards NVIDIA's compatibility package does pair a newer libcuda with the module.
    if loaded.matches(library) || facts.libcuda_works == Some(true) || patient.is_tegra() {
        return None;
    }
    let stray = facts.libcuda_path.as_deref().unwrap_or("the stray libcuda");
    let is_compat = |_: &&str| {
        facts
            .libcuda_path
            .iter()
            .all(|path| path.contains("compat"))
    };
    let compat = on_library_path(patient, "compat").filter(is_compat);
    let fix = match (facts.installed_module.value(), compat) {
        (Some(installed), _) if installed.matches(library) => {
            "reboot to load the new module, and keep the driver out of unattended upgrades"
                .to_owned()
        }
        (_, Some(folder)) => format!(
            "take the compatibility folder {folder} off LD_LIBRARY_PATH, or move the driver to {library}"
        ),
        (Some(installed), None) => format!(
            "a reboot will not mend it, as the module on disk is {installed}, so remove {stray} or install the driver of one version throughout"
        ),
        (None, None) => {
            format!("reboot if the driver was just upgraded, and otherwise remove {stray}")
        }
    };
    let message = format!("the loaded kernel module is {loaded} but libcuda is {library}");
    Some(Cause::DriverLibraryMismatch.error(message, fix))
}

fn broken(patient: &Patient<'_>) -> Option<Finding> {
    let failure = patient.facts.libcuda_failure.as_ref()?;
    Some(Cause::LibcudaBroken.error(
        format!("{} {failure}", subject(patient)),
        "reboot, and if it stays so read `sudo dmesg` and install the driver again",
    ))
}

fn not_listed(patient: &Patient<'_>) -> Option<Finding> {
    let listed = patient.facts.nvidia_smi_lists.as_ref()?;
    let is_missing = |device: u16| {
        listed
            .iter()
            .all(|id| compat::parse_pci_id(id) != Some(device))
    };
    let card = patient
        .cards
        .iter()
        .find(|card| !card.predates_table() && card.device.is_some_and(is_missing))?;
    // A container is often given only some of a machine's cards.
    let is_shared_out = patient.facts.in_container == Some(true) && !listed.is_empty();
    let severity = if is_shared_out || patient.facts.libcuda_works == Some(true) {
        Severity::Warning
    } else {
        Severity::Error
    };
    Some(Cause::CardNotListed.finding(
        severity,
        format!("{card} is on the PCI bus but nvidia-smi does not list it"),
        "read `sudo dmesg` for the reason: it may need a newer driver",
    ))
}

fn smi_hangs(patient: &Patient<'_>) -> Option<Finding> {
    (patient.facts.nvidia_smi_hangs == Some(true)).then(|| {
        Cause::NvidiaSmiHangs.warning(
            "nvidia-smi did not answer in time",
            "look for Xid lines in `sudo dmesg`, and reboot if there are any",
        )
    })
}

/// The first folder on `LD_LIBRARY_PATH` whose name holds `word`.
fn on_library_path<'a>(patient: &Patient<'a>, word: &str) -> Option<&'a str> {
    let path = patient.facts.ld_library_path.as_deref()?;
    path.split(':').find(|folder| folder.contains(word))
}

fn subject(patient: &Patient<'_>) -> String {
    match &patient.facts.libcuda_path {
        Some(path) => format!("the libcuda that loads, {path},"),
        None => "the libcuda that loads".to_owned(),
    }
}
