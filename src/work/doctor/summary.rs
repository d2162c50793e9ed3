//! What to say when no rule has found a fault.

use super::toolkit::limiting_driver;
use super::{Cause, Finding, Patient};
use crate::compat::table;
use crate::machine::facts::Seen;

/// What would have to be known before the machine could be called sound.
pub fn doubt(patient: &Patient<'_>) -> Option<Finding> {
    const LOOK: &str = "run `crucible doctor --json` on the machine itself, outside any sandbox";
    let facts = patient.facts;
    let works = facts.libcuda_works == Some(true);
    let is_unjudged = |card: &&super::Card| {
        card.capability().is_none()
            && !card.predates_table()
            && !(works && facts.toolkit.is_absent())
    };
    let (message, fix) = if facts.cards.is_none() {
        (
            "it is not known which cards the machine has".to_owned(),
            LOOK,
        )
    } else if patient.cards.is_empty() {
        return None;
    } else if let Some(card) = patient.cards.iter().find(is_unjudged) {
        (
            format!("{card} is unknown to this crucible's table"),
            "use a newer crucible, or let `crucible probe` try it",
        )
    } else if patient.driver.kernel_module == Seen::Unknown && !patient.is_wsl() && !works {
        (
            "it is not known whether a kernel module is loaded".to_owned(),
            LOOK,
        )
    } else if patient.driver.libcuda == Seen::Unknown && !works {
        ("it is not known which libcuda would load".to_owned(), LOOK)
    } else if facts.nvidia_smi_works == Some(false) && !works {
        (
            "nvidia-smi fails, and no other fact says why".to_owned(),
            "run it to see its message, and read `sudo dmesg`",
        )
    } else {
        return None;
    };
    Some(Cause::CouldNotTell.warning(message, fix))
}

pub fn health(patient: &Patient<'_>) -> Finding {
    if patient.cards.is_empty() {
        return Cause::Healthy.info(
            "there is no NVIDIA card to use, so crucible runs on the CPU",
            "nothing to fix",
        );
    }
    let toolkit = patient.facts.toolkit.value();
    let driver = patient.driver_version().map_or_else(
        || "the driver".to_owned(),
        |version| format!("driver {version}"),
    );
    let cards = patient.card_names();
    let message = match toolkit {
        Some(version) => format!("{driver} and CUDA {version} serve {cards}"),
        None => format!("{driver} serves {cards}"),
    };
    let mut advice = vec!["nothing to fix".to_owned()];
    if let Some(((_, capability), branch)) = patient.held() {
        let last = capability
            .last_toolkit
            .iter()
            .map(|last| format!(" and the toolkit no later than {last}"));
        advice.push(format!(
            "keep the driver on branch {branch}{}",
            last.collect::<String>()
        ));
    }
    if let Some((toolkit, driver)) = toolkit
        .and_then(|version| table().toolkit(version))
        .zip(limiting_driver(patient))
        && driver.predates(&toolkit.paired_driver)
    {
        advice.push(format!(
            "kernels must ship as machine code, as crucible's do, since PTX from {} would need driver {}",
            toolkit.version, toolkit.paired_driver
        ));
    }
    if patient.facts.toolkit.is_absent() {
        advice.push(
            "there is no nvcc, so build with Nix or install a toolkit (see `crucible which`)"
                .to_owned(),
        );
    }
    Cause::Healthy.info(message, advice.join("; "))
}
