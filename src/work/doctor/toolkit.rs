//! Rules about the toolkit: against the cards, the driver, the host compiler and the C library.

use super::{Cause, Finding, Patient, Severity};
use crate::compat::{Toolkit, Version, table};
use crate::machine::cuda_error::UNSUPPORTED_PTX_VERSION;
use crate::machine::facts::Seen;

pub fn findings(patient: &Patient<'_>) -> Vec<Finding> {
    let facts = patient.facts;
    let mut findings: Vec<Finding> = broken_nvcc(patient).into_iter().collect();
    if let Some(version) = facts.toolkit.value() {
        findings.extend(too_new_for_card(patient, version));
        findings.extend(too_old_for_card(patient, version));
        findings.extend(
            driver_too_old(patient, version).or_else(|| ptx_too_new(patient, Some(version))),
        );
        if let Some(toolkit) = table().toolkit(version) {
            findings.extend(gcc(patient, toolkit));
            findings.extend(glibc(patient, toolkit));
        }
    } else {
        findings.extend(ptx_too_new(patient, None));
    }
    // With no card to build for, the CPU still serves whatever ails the toolkit.
    if facts.cards.is_some() && patient.cards.is_empty() {
        for finding in &mut findings {
            finding.severity = Severity::Warning;
        }
    }
    findings
}

/// The toolkits that build for every card, oldest first.
fn serving(patient: &Patient<'_>) -> impl DoubleEndedIterator<Item = &'static Toolkit> {
    let serves = |toolkit: &&Toolkit| {
        patient
            .known()
            .all(|(_, capability)| capability.is_served_by(&toolkit.version))
    };
    table().toolkits.iter().filter(serves)
}

/// The driver whose version limits the toolkit: libcuda's own, when a newer one is seen to work.
pub fn limiting_driver<'a>(patient: &'a Patient<'_>) -> Option<&'a Version> {
    let working = patient
        .libcuda_version()
        .filter(|_| patient.facts.libcuda_works == Some(true));
    Some(patient.driver_version()?).max(working)
}

fn broken_nvcc(patient: &Patient<'_>) -> Option<Finding> {
    let failure = patient.facts.nvcc_failure.as_deref()?;
    let (message, fix) = failure
        .rsplit_once(": ")
        .unwrap_or((failure, "set NVCC to a working nvcc"));
    Some(Cause::NvccBroken.error(message, fix))
}

fn too_new_for_card(patient: &Patient<'_>, version: &Version) -> Option<Finding> {
    let dropped = patient
        .known()
        .filter(|(_, capability)| capability.is_dropped_by(version));
    let (card, capability) = dropped.min_by_key(|(_, capability)| capability.sm)?;
    let last = table().toolkit(capability.last_toolkit.as_ref()?)?;
    let driver = capability
        .last_driver
        .map_or_else(String::new, |branch| format!(", and keep driver {branch}"));
    Some(Cause::ToolkitTooNewForCard.error(
        format!("CUDA {version} cannot build for {card}"),
        format!(
            "use CUDA {}, the last for sm_{}, with gcc {} or older{driver}",
            last.version, capability.sm, last.gcc_max
        ),
    ))
}

fn too_old_for_card(patient: &Patient<'_>, version: &Version) -> Option<Finding> {
    let newer = patient
        .known()
        .filter(|(_, capability)| capability.is_too_new_for(version));
    let (card, capability) = newer.max_by_key(|(_, capability)| &capability.first_toolkit)?;
    let runs_here = |toolkit: &&Toolkit| {
        limiting_driver(patient).is_some_and(|driver| !driver.predates(&toolkit.floor_driver))
    };
    let first = &capability.first_toolkit;
    let fix = match serving(patient).rfind(runs_here) {
        Some(last) if last.version > *first => format!(
            "use CUDA {first} to {}, which this driver runs",
            last.version
        ),
        _ => format!("use CUDA {first} or newer"),
    };
    // The driver compiles an older toolkit's PTX for a newer card.
    let severity = if ships_ptx(patient) {
        Severity::Warning
    } else {
        Severity::Error
    };
    let message = format!(
        "CUDA {version} is older than {card} and cannot build sm_{} machine code",
        capability.sm
    );
    Some(Cause::ToolkitTooOldForCard.finding(severity, message, fix))
}

fn driver_too_old(patient: &Patient<'_>, version: &Version) -> Option<Finding> {
    let driver = limiting_driver(patient)?;
    // A release from after the table needs at least what the one before it does.
    let nearest = table()
        .toolkits
        .iter()
        .rfind(|toolkit| toolkit.version <= *version)?;
    let floor = &nearest.floor_driver;
    if !driver.predates(floor) {
        return None;
    }
    let older = serving(patient).rfind(|toolkit| !driver.predates(&toolkit.floor_driver));
    let other_way = older.map_or_else(String::new, |older| {
        format!(", or use CUDA {}", older.version)
    });
    Some(Cause::DriverTooOldForToolkit.error(
        format!("driver {driver} is too old to run what CUDA {version} builds"),
        format!("move to driver {floor} or newer{other_way}"),
    ))
}

fn ships_ptx(patient: &Patient<'_>) -> bool {
    patient
        .facts
        .code
        .as_deref()
        .is_some_and(|code| code.eq_ignore_ascii_case("ptx"))
}

fn ptx_too_new(patient: &Patient<'_>, version: Option<&Version>) -> Option<Finding> {
    let driver = limiting_driver(patient);
    let paired = version
        .and_then(|version| table().toolkit(version))
        .map(|toolkit| &toolkit.paired_driver);
    let is_behind = driver
        .zip(paired)
        .is_some_and(|(driver, paired)| driver.predates(paired));
    if !(is_behind && ships_ptx(patient))
        && patient.facts.cuda_error != Some(UNSUPPORTED_PTX_VERSION)
    {
        return None;
    }
    let target = patient
        .known()
        .next()
        .map_or_else(String::new, |(_, capability)| {
            format!("sm_{} ", capability.sm)
        });
    let mut fixes = vec![format!("build {target}machine code")];
    let older = driver.and_then(|driver| {
        serving(patient).rfind(|toolkit| !driver.predates(&toolkit.paired_driver))
    });
    fixes.extend(older.map(|older| format!("use CUDA {}", older.version)));
    fixes.extend(
        paired
            .filter(|_| is_behind)
            .map(|paired| format!("move to driver {paired} or newer")),
    );
    let driver = driver.map_or_else(
        || "the driver".to_owned(),
        |driver| format!("driver {driver}"),
    );
    let source = version.map_or_else(
        || "a newer toolkit".to_owned(),
        |version| format!("CUDA {version}"),
    );
    Some(Cause::PtxTooNewForDriver.error(
        format!("{driver} cannot compile the PTX of {source}"),
        fixes.join(", or "),
    ))
}

fn gcc(patient: &Patient<'_>, toolkit: &Toolkit) -> Option<Finding> {
    let (version, newest) = (&toolkit.version, toolkit.gcc_max);
    let gcc = match &patient.facts.gcc {
        Seen::Is(gcc) if !toolkit.accepts_gcc(gcc) => gcc,
        Seen::Absent => {
            let message = format!("CUDA {version} needs a host compiler, and there is no gcc");
            return Some(
                Cause::GccNotFound.warning(message, format!("install g++ {newest} or older")),
            );
        }
        _ => return None,
    };
    if gcc.major() < newest {
        let message = format!("gcc {gcc} is too old for CUDA {version}");
        return Some(Cause::GccTooOld.error(message, format!("install g++ {newest}")));
    }
    let other_way = or_newer_toolkit(patient, toolkit);
    Some(Cause::GccTooNew.error(
        format!("CUDA {version} refuses gcc {gcc}, as it takes none after {newest}"),
        format!("give nvcc g++-{newest} with -ccbin or NVCC_CCBIN{other_way}"),
    ))
}

fn glibc(patient: &Patient<'_>, toolkit: &Toolkit) -> Option<Finding> {
    let facts = patient.facts;
    let glibc = facts.glibc.as_ref()?;
    // nixpkgs patches the headers; NVIDIA ships them as they are.
    let from_nix = facts.nix_shell == Some(true)
        || facts.os_is("nixos")
        || facts
            .nvcc
            .as_ref()
            .is_some_and(|path| path.starts_with("/nix/store/"));
    if toolkit.accepts_glibc(glibc) || facts.toolkit_headers_patched.unwrap_or(from_nix) {
        return None;
    }
    let other_way = or_newer_toolkit(patient, toolkit);
    Some(Cause::GlibcTooNew.error(
        format!(
            "the maths headers of CUDA {} clash with those of glibc {glibc}, whichever gcc is used",
            toolkit.version
        ),
        format!("use the patched toolkit that `nix develop` gives{other_way}"),
    ))
}

/// The other way out of a compiler or C library that `toolkit` refuses: the first later toolkit
/// that takes them both, with the driver that it needs if this one will not do.
fn or_newer_toolkit(patient: &Patient<'_>, toolkit: &Toolkit) -> String {
    let facts = patient.facts;
    let suits = |other: &&Toolkit| {
        other.version > toolkit.version
            && facts.gcc.value().is_none_or(|gcc| other.accepts_gcc(gcc))
            && facts.glibc.iter().all(|glibc| other.accepts_glibc(glibc))
    };
    let Some(newer) = serving(patient).find(suits) else {
        return String::new();
    };
    let (version, floor) = (&newer.version, &newer.floor_driver);
    if limiting_driver(patient).is_some_and(|driver| !driver.predates(floor)) {
        format!(", or use CUDA {version}")
    } else {
        format!(", or use CUDA {version} with driver {floor} or newer")
    }
}
