use proptest::prelude::*;

use super::choice::{Source, Wanted, choose};
use super::*;

fn version(text: &str) -> Version {
    Version::parse(text).unwrap()
}

fn refusal(toolkit: &str, sms: &[u32]) -> String {
    guard::check(&version(toolkit), sms)
        .unwrap_err()
        .to_string()
}

#[test]
fn versions_compare_as_numbers_and_print_as_written() {
    assert!(version("550.90.07") < version("550.107.02"));
    assert_eq!(version("550.90.07-0ubuntu1").to_string(), "550.90.07");
    assert!(!version("580").predates(&version("580.65.06")));
    assert!(version("575.64").predates(&version("580")));
    assert!(Version::parse("stub").is_none());
}

#[test]
fn the_guard_refuses_in_one_sentence() {
    assert_eq!(
        refusal("13.4.92", &[61, 89]),
        "CUDA 13 cannot build for sm_61: keep CUDA 12 on this card"
    );
    assert_eq!(
        refusal("12.4.131", &[120]),
        "CUDA 12.4 cannot build for sm_120: use CUDA 12.8 or newer on this card"
    );
    assert!(refusal("12.9.86", &[63]).starts_with("sm_63 is not a known"));
    assert!(guard::check(&version("12.9.86"), &[50, 61, 121]).is_ok());
    assert!(guard::check(&version("99.0"), &[990]).is_ok());
}

#[test]
fn every_package_has_the_pinned_toolkit_of_its_age() {
    for capability in table().capabilities.iter().filter(|entry| entry.package) {
        let expected = if capability.sm < 75 { "12.9" } else { "13.4" };
        assert_eq!(
            *guard::pinned_toolkit(&[capability.sm]).unwrap(),
            version(expected)
        );
    }
    assert_eq!(*guard::pinned_toolkit(&[61, 89]).unwrap(), version("12.9"));
    let refusal = guard::pinned_toolkit(&[61, 107]).unwrap_err().to_string();
    assert!(refusal.contains("sm_61, sm_107"), "{refusal}");
}

#[test]
fn a_build_follows_the_variable_then_the_cards_then_the_default() {
    let sms = |wanted: &Wanted, nvcc: Option<&str>| {
        choose(wanted, nvcc.map(version).as_ref()).map(|build| build.sms)
    };
    let named = Wanted::from_variable("SM_89, 6.1,61").unwrap().unwrap();
    let cpu = Wanted::from_variable("CPU").unwrap().unwrap();
    let pascal = Wanted::new(vec![61], Source::Pci);
    let no_card = Wanted::new(vec![], Source::Pci);
    assert_eq!(sms(&named, Some("12.9.86")).unwrap(), [61, 89]);
    assert!(
        sms(&named, None)
            .unwrap_err()
            .to_string()
            .contains("no nvcc")
    );
    assert!(sms(&cpu, Some("12.9.86")).unwrap().is_empty());
    assert!(sms(&pascal, None).unwrap().is_empty());
    assert!(sms(&pascal, Some("13.4.92")).is_err());
    assert_eq!(sms(&no_card, Some("12.9.86")).unwrap(), [61]);
    assert_eq!(sms(&no_card, Some("13.4.92")).unwrap(), [89]);
    assert!(Wanted::from_variable(" ").unwrap().is_none());
    assert!(Wanted::from_variable("pascal").is_err());
}

#[test]
fn only_cuda_12_and_older_embed_ptx_and_only_the_oldest_cards() {
    let wanted = Wanted::new(vec![89, 75], Source::Pci);
    let ptx = |nvcc: Option<&str>| choose(&wanted, nvcc.map(version).as_ref()).unwrap().ptx;
    assert_eq!(ptx(Some("12.9.86")), Some(75));
    assert_eq!(ptx(Some("11.8")), Some(75));
    assert_eq!(ptx(Some("13.0")), None);
    assert_eq!(ptx(None), None);
}

#[test]
fn no_pci_id_has_two_capabilities() {
    let mut ranges: Vec<_> = table()
        .capabilities
        .iter()
        .flat_map(|entry| &entry.pci)
        .collect();
    ranges.sort();
    assert!(ranges.windows(2).all(|pair| pair[0].1 < pair[1].0));
}

/// The ranges and the chip names come from different sources, so each checks the other.
#[test]
fn every_model_has_the_capability_of_its_chip() {
    #[rustfmt::skip]
    let chips = [
        ("GF100", 20), ("GF110", 20), ("GF", 21), ("GK10", 30), ("GK210", 37), ("GK", 35),
        ("GM10", 50), ("GM20", 52), ("GP100", 60), ("GP", 61), ("GV", 70), ("TU", 75),
        ("GA100", 80), ("GA", 86), ("AD", 89), ("GH", 90), ("GB10B", 110), ("GB10", 100),
        ("GB11", 103), ("GR", 107), ("GB20B", 121), ("GB20", 120),
    ];
    assert!(models::all().count() > 700);
    // pci.ids lists four ids as both GM204 and GM107.
    for model in models::all().filter(|model| !model.name.starts_with("GM107")) {
        let chip = chips
            .iter()
            .find(|(prefix, _)| model.chip.starts_with(prefix));
        let capability = table().capability_of_device(model.device);
        assert_eq!(
            capability.map(|entry| entry.sm),
            Some(chip.unwrap().1),
            "{model:?}"
        );
    }
    assert!(table().predates_table(0x0a65) && !table().predates_table(0x3340));
}

#[test]
fn a_search_prefers_whole_names() {
    let devices = |query| -> Vec<u16> {
        models::search(query)
            .iter()
            .map(|model| model.device)
            .collect()
    };
    assert_eq!(devices("gtx 675m"), [0x1212]);
    assert_eq!(devices("NVIDIA GeForce GTX675MX"), [0x11a7]);
    assert!(devices("NVIDIA H100 80GB HBM3").contains(&0x2330));
    assert!(devices("RTX 9999").is_empty());
    assert!(devices("geforce").is_empty());
}

proptest! {
    #![proptest_config(crate::formats::testing::seeded())]

    #[test]
    fn what_is_read_prints_and_reads_back(text in "(sm_|10de:)?[0-9.]{0,12}\\PC{0,3}") {
        if let Some(read) = Version::parse(&text) {
            prop_assert_eq!(&version(&read.to_string()), &read);
            prop_assert!(read.matches(&read));
        }
        if let Some(sm) = parse_sm(&text) {
            prop_assert_eq!(parse_sm(&dotted(sm)), Some(sm));
        }
        if let Some(device) = parse_pci_id(&text) {
            prop_assert_eq!(parse_pci_id(&pci_id(device)), Some(device));
        }
    }
}
