//! Every card: those on the PCI bus, joined with those that the driver lists.

use super::Host;
use super::facts::{Card, Facts, Flavour, Seen};
use super::survey::process::Ending;
use super::survey::{pci, smi};
use crate::compat::{self, Version};

/// What `nvidia-smi` said.
pub struct Listing {
    ending: Ending,
    cards: Vec<Card>,
    driver: Option<Version>,
}

pub fn ask_nvidia_smi(host: &Host) -> Option<Listing> {
    const NO_SUCH_FIELD: Ending = Ending::Exited(2);
    let mut answer = smi::query(host, "pci.device_id,driver_version,name,compute_cap")?;
    if answer.ending == NO_SUCH_FIELD {
        answer = smi::query(host, "pci.device_id,driver_version,name")?;
    }
    let ending = answer.ending;
    let text = answer.ok().unwrap_or_default();
    let rows: Vec<(Card, Option<Version>)> = text.lines().filter_map(read_row).collect();
    Some(Listing {
        ending,
        driver: rows.iter().find_map(|(_, driver)| driver.clone()),
        cards: rows.into_iter().map(|(card, _)| card).collect(),
    })
}

/// Reads `0x1B0610DE, 580.178.04, NVIDIA GeForce GTX 1080 Ti, 6.1`.
fn read_row(line: &str) -> Option<(Card, Option<Version>)> {
    let mut fields = line.split(',').map(str::trim);
    let device_and_vendor = u32::from_str_radix(fields.next()?.strip_prefix("0x")?, 16).ok()?;
    let driver = Version::parse(fields.next()?);
    let card = Card {
        pci_id: Some(compat::pci_id((device_and_vendor >> 16) as u16)),
        name: Some(fields.next()?.to_owned()),
        compute_cap: fields.next().and_then(compat::parse_sm).map(compat::dotted),
        bound_to: None,
    };
    Some((card, driver))
}

/// `from_libcuda` serves where the bus shows no card, as under WSL2 and on a Jetson.
pub fn gather(host: &Host, listing: Option<Listing>, from_libcuda: Vec<Card>, facts: &mut Facts) {
    let listed = listing.as_ref().map_or(&[][..], |listing| &listing.cards);
    let slots = pci::cards(host);
    let has_no_bus = cfg!(target_os = "macos") && host.is_this_machine() || host.has("/sys/bus");
    let is_sure = slots.is_some() || has_no_bus;
    let mut cards: Vec<Card> = slots
        .into_iter()
        .flatten()
        .map(|slot| describe(slot, listed))
        .collect();
    if cards.is_empty() {
        cards = if listed.is_empty() {
            from_libcuda
        } else {
            listed.to_vec()
        };
    }
    if cards.is_empty() {
        cards.extend(unlisted(host, facts));
    }

    let driver = facts.driver.get_or_insert_default();
    let has_nouveau = cards
        .iter()
        .any(|card| card.bound_to.as_deref() == Some("nouveau"));
    if has_nouveau && driver.kernel_module.is_absent() {
        driver.flavour = Seen::Is(Flavour::Nouveau);
    }
    if let Some(listing) = &listing {
        let works = listing.ending == Ending::Exited(0);
        facts.nvidia_smi_works = Some(works);
        facts.nvidia_smi_hangs = Some(listing.ending == Ending::Hung);
        facts.nvidia_smi_lists = works.then(|| {
            listed
                .iter()
                .filter_map(|card| card.pci_id.clone())
                .collect()
        });
        if facts.wsl == Some(true) {
            facts.windows_driver = listing.driver.clone();
        } else if let (None, Some(version)) = (driver.kernel_module.value(), &listing.driver) {
            // A sandbox may pass the card through and hide the module's files.
            (driver.kernel_module, driver.flavour) = (Seen::Is(version.clone()), Seen::Unknown);
        }
    }
    facts.cards = (is_sure || !cards.is_empty()).then_some(cards);
}

/// A card that nothing lists, but that has left a sign.
fn unlisted(host: &Host, facts: &Facts) -> Option<Card> {
    let is_card = |name: &String| {
        let number = name.strip_prefix("nvidia");
        number.is_some_and(|number| number.parse::<u8>().is_ok())
    };
    // Windows puts a libcuda there only when it has NVIDIA's driver, and so a card.
    let name = if facts.wsl == Some(true) && host.has("/usr/lib/wsl/lib/libcuda.so.1") {
        "card that Windows shares".to_owned()
    } else {
        // A sandbox may pass a card's device file through and hide the bus.
        let file = host.list("/dev")?.into_iter().find(is_card)?;
        format!("card behind /dev/{file}")
    };
    Some(Card {
        name: Some(name),
        ..Card::default()
    })
}

fn describe(slot: pci::Slot, listed: &[Card]) -> Card {
    let pci_id = Some(compat::pci_id(slot.device));
    let twin = listed.iter().find(|card| card.pci_id == pci_id);
    let mut card = Card {
        pci_id,
        bound_to: slot.bound_to,
        ..twin.cloned().unwrap_or_default()
    };
    card.name = Some(card.label());
    card.compute_cap = Some(
        card.sm()
            .map_or_else(|| "unknown".to_owned(), compat::dotted),
    );
    card
}
