//! A machine's facts, in the form that the rules ask for them.

use std::fmt;

use crate::compat::{self, Capability, Module, Version, table};
use crate::machine::facts::{Driver, Facts, Flavour, Libcuda};
use crate::machine::survey::pci;

pub struct Patient<'a> {
    pub facts: &'a Facts,
    pub driver: Driver,
    /// The cards that are this machine's to use, each model once.
    pub cards: Vec<Card>,
    /// How many cards that is, counting each of a model.
    pub card_count: usize,
}

/// Prints as `the GeForce GTX 1080 Ti (compute 6.1)`.
#[derive(PartialEq)]
pub struct Card {
    name: String,
    pub device: Option<u16>,
    sm: Option<u32>,
    pub has_nouveau: bool,
}

/// A card whose capability is in the table.
pub type Known<'a> = (&'a Card, &'static Capability);

impl<'a> Patient<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let mut cards: Vec<Card> = Vec::new();
        let all = facts.cards.iter().flatten();
        let own = all.filter(|card| !pci::is_passed_through(card.bound_to.as_deref()));
        for listed in own.clone() {
            let card = Card {
                name: listed.label(),
                device: listed.device(),
                sm: listed.sm(),
                has_nouveau: listed.bound_to.as_deref() == Some("nouveau"),
            };
            if !cards.contains(&card) {
                cards.push(card);
            }
        }
        Self {
            facts,
            driver: facts.driver.clone().unwrap_or_default(),
            cards,
            card_count: own.count(),
        }
    }

    pub fn known(&self) -> impl Iterator<Item = Known<'_>> {
        self.cards
            .iter()
            .filter_map(|card| Some((card, card.capability()?)))
    }

    /// The card that is held on the oldest driver branch, and that branch.
    pub fn held(&self) -> Option<(Known<'_>, u32)> {
        let held = self
            .known()
            .filter_map(|known| Some((known, known.1.last_driver?)));
        held.min_by_key(|&((_, capability), _)| capability.sm)
    }

    /// A card that only this flavour of module drives.
    pub fn needing(&self, module: Module) -> Option<&Card> {
        let mut known = self.known();
        known
            .find(|(_, capability)| capability.module == module)
            .map(|(card, _)| card)
    }

    pub fn is_wsl(&self) -> bool {
        self.facts.wsl == Some(true)
    }

    /// A Jetson's module and library are numbered after its board's software, not a driver branch.
    pub fn is_tegra(&self) -> bool {
        self.needing(Module::Tegra).is_some()
    }

    pub fn libcuda_version(&self) -> Option<&Version> {
        match self.driver.libcuda.value() {
            Some(Libcuda::Version(version)) => Some(version),
            _ => None,
        }
    }

    /// The driver that programs get. After an upgrade that awaits a reboot it is the new one, since
    /// that is the one which must suit the cards and the toolkit.
    pub fn driver_version(&self) -> Option<&Version> {
        if self.is_tegra() {
            return None;
        }
        let (installed, library) = (self.facts.installed_module.value(), self.libcuda_version());
        if self.is_wsl() {
            return self.facts.windows_driver.as_ref().or(library);
        }
        let upgraded = installed.filter(|&installed| Some(installed) == library);
        upgraded
            .or(self.driver.kernel_module.value())
            .or(installed)
            .or(library)
    }

    /// The flavour of NVIDIA's module: the loaded one's, or else that of the one on disk.
    pub fn flavour(&self) -> Option<Flavour> {
        let loaded = self.driver.flavour.value().copied();
        let is_nvidias =
            |flavour: &Flavour| matches!(flavour, Flavour::Open | Flavour::Proprietary);
        loaded
            .filter(is_nvidias)
            .or(self.facts.installed_flavour.filter(is_nvidias))
    }

    /// Whether `driver` is from after `branch`. Windows numbers one branch 580, 581, 582 and so on.
    pub fn is_past(&self, driver: &Version, branch: u32) -> bool {
        if self.is_wsl() {
            driver.major() / 10 > branch / 10
        } else {
            driver.major() > branch
        }
    }

    /// `the A (compute 6.1) and the B (compute 8.9)`.
    pub fn card_names(&self) -> String {
        let names: Vec<String> = self.cards.iter().map(Card::to_string).collect();
        names.join(" and ")
    }
}

impl Card {
    pub fn capability(&self) -> Option<&'static Capability> {
        table().capability(self.sm?)
    }

    pub fn sm(&self) -> Option<u32> {
        self.sm
    }

    pub fn predates_table(&self) -> bool {
        match self.sm {
            Some(sm) => table().capabilities.iter().all(|known| sm < known.sm),
            None => self
                .device
                .is_some_and(|device| table().predates_table(device)),
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the {}", self.name)?;
        match self.sm {
            Some(sm) => write!(formatter, " (compute {})", compat::dotted(sm)),
            None => Ok(()),
        }
    }
}
