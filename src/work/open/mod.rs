//! Opening the device that the user asked for, and saying why when a card will not open.

use anyhow::{Error, Result, anyhow};

use crate::compat::guard;
use crate::device::{CardFault, Choice, Device};
use crate::machine::cuda_error::UNSUPPORTED_PTX_VERSION;
use crate::machine::facts::{Facts, Seen};
use crate::machine::{self, Host};
use crate::work::doctor::{self, Patient};

const NO_CARD: &str = "this machine has no NVIDIA card";

/// `auto` takes the CPU only when there is no card: one that cannot be used is an error, because a
/// run that is quietly a hundred times slower is worse than none.
pub fn device(choice: Choice, threads: Option<usize>) -> Result<Device> {
    let ordinal = match choice {
        Choice::Cpu => return Device::cpu(threads),
        Choice::Auto => 0,
        Choice::Cuda(ordinal) => ordinal,
    };
    let host = Host::this_machine();
    // With no sign of a card, `auto` does not even load a stray libcuda.
    if choice != Choice::Auto || machine::may_have_card(&host) {
        let error = match Device::card(ordinal) {
            Ok(card) => return Ok(card),
            Err(error) => error,
        };
        let Some(fault) = error.chain().find_map(|cause| cause.downcast_ref()) else {
            return Err(error);
        };
        if let Some(explained) = explain(fault, machine::gather(&host)) {
            return Err(explained);
        }
    }
    if choice != Choice::Auto {
        return Err(anyhow!("{NO_CARD}: use --device cpu"));
    }
    note!("crucible: {NO_CARD}, so this runs on the CPU");
    Device::cpu(threads)
}

/// The doctor's finding for `fault`, or none if the machine turns out to have no card.
fn explain(fault: &CardFault, mut facts: Facts) -> Option<Error> {
    match fault {
        CardFault::Driver(code) => facts.cuda_error = Some(*code),
        CardFault::NoLibrary => {
            let library = &mut facts.driver.get_or_insert_default().libcuda;
            if *library == Seen::Unknown {
                *library = Seen::Absent;
            }
        }
        _ => {}
    }
    let patient = Patient::new(&facts);
    let first_card = patient.cards.first()?;
    let finding = doctor::driver_fault(&patient);
    let sentence = match (fault, finding) {
        (
            CardFault::NoSuchCard {
                ordinal,
                count: count @ 1..,
            },
            _,
        ) => {
            return Some(anyhow!(
                "there is no card {ordinal}: use --device cuda:N with N below {count}"
            ));
        }
        (CardFault::NoKernels { sm, .. }, _) => format!("{fault}: {}", rebuilding(Some(*sm))),
        (_, Some(finding)) => finding.to_string(),
        (CardFault::CpuOnlyBuild, None) => format!(
            "this build is for the CPU alone and cannot use {first_card}: {}",
            rebuilding(first_card.sm())
        ),
        (CardFault::Driver(UNSUPPORTED_PTX_VERSION), None) => format!(
            "the driver is too old to compile this build's PTX for {first_card}: {}",
            rebuilding(first_card.sm())
        ),
        (_, None) => format!("the driver does not offer {first_card}: run `crucible doctor`"),
    };
    Some(anyhow!("{sentence} (or use --device cpu)"))
}

fn rebuilding(sm: Option<u32>) -> String {
    match sm.and_then(|sm| Some((sm, guard::pinned_toolkit(&[sm]).ok()?))) {
        Some((sm, toolkit)) => {
            format!("build it with CRUCIBLE_SM={sm} and CUDA {toolkit}, or with the flake")
        }
        None => "build it with a toolkit that `crucible chart` names for the card".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explained(fault: CardFault, facts: &str) -> Option<String> {
        let facts = Facts::parse(&format!(r#"{{"facts": {{{facts}}}}}"#)).unwrap();
        explain(&fault, facts).map(|error| error.to_string())
    }

    const PASCAL: &str = r#""cards": [{"pci_id": "10de:1b06"}]"#;

    #[test]
    fn only_a_machine_with_no_card_of_its_own_falls_back() {
        assert_eq!(explained(CardFault::NoLibrary, r#""cards": []"#), None);
        let lent = r#""cards": [{"pci_id": "10de:1b06", "bound_to": "vfio-pci"}]"#;
        assert_eq!(explained(CardFault::NoLibrary, lent), None);
        let sentence = explained(CardFault::CpuOnlyBuild, PASCAL).unwrap();
        assert!(
            sentence.contains("CRUCIBLE_SM=61 and CUDA 12.9"),
            "{sentence}"
        );
    }

    #[test]
    fn a_code_gives_way_to_its_root_cause() {
        let upgraded = format!(
            r#"{PASCAL}, "driver": {{"kernel_module": "580.65.06", "libcuda": "580.178.04"}}, "toolkit": "13.4""#
        );
        let sentence = explained(CardFault::Driver(803), &upgraded).unwrap();
        assert!(
            sentence.starts_with("the loaded kernel module is 580.65.06 but"),
            "{sentence}"
        );
        assert!(
            explained(CardFault::Driver(999), PASCAL)
                .unwrap()
                .contains("nvidia_uvm")
        );
        assert!(
            explained(CardFault::Driver(222), PASCAL)
                .unwrap()
                .contains("PTX")
        );
        assert!(
            explained(CardFault::NoLibrary, PASCAL)
                .unwrap()
                .contains("libcuda")
        );
    }
}
