//! The types of `table.toml`, whose comments say what each field means.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Version;

#[derive(Debug, Deserialize)]
pub struct Table {
    pub fallback_sms: Vec<u32>,
    pub pinned: Vec<Pinned>,
    pub guard: Sentences,
    #[serde(rename = "capability")]
    pub capabilities: Vec<Capability>,
    #[serde(rename = "toolkit")]
    pub toolkits: Vec<Toolkit>,
    driver_support_ends: BTreeMap<String, String>,
    pub ubuntu: Vec<Ubuntu>,
}

#[derive(Debug, Deserialize)]
pub struct Pinned {
    pub version: Version,
    pub ptx: bool,
}

#[derive(Debug, Deserialize)]
pub struct Sentences {
    pub toolkit_too_new: String,
    pub toolkit_too_old: String,
    pub unknown_capability: String,
    pub no_pinned_toolkit: String,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Capability {
    pub sm: u32,
    pub architecture: String,
    pub first_toolkit: Version,
    pub last_toolkit: Option<Version>,
    pub first_driver: Option<u32>,
    pub last_driver: Option<u32>,
    pub module: Module,
    #[serde(skip_serializing)]
    pub package: bool,
    #[serde(skip_serializing)]
    pub pci: Vec<(u16, u16)>,
}

/// The kernel modules that drive a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Module {
    Proprietary,
    Open,
    Either,
    Tegra,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Toolkit {
    pub version: Version,
    pub paired_driver: Version,
    pub floor_driver: Version,
    pub gcc_min: Option<u32>,
    pub gcc_max: u32,
    pub glibc_max: Option<Version>,
}

#[derive(Debug, Deserialize)]
pub struct Ubuntu {
    pub version: String,
    pub repository: String,
    pub keyring: String,
    pub keyring_sha256: String,
    pub driver: String,
    pub toolkit: Version,
    pub kernel: Version,
    pub gcc: Version,
    pub glibc: Version,
    pub first_sm: u32,
    pub support_ends: String,
}

/// The project's one table.
pub fn table() -> &'static Table {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        toml::from_str(include_str!("table.toml")).expect("build.rs has parsed this same text")
    });
    &TABLE
}

impl Table {
    pub fn capability(&self, sm: u32) -> Option<&Capability> {
        self.capabilities.iter().find(|entry| entry.sm == sm)
    }

    /// The capability of the card with this PCI device id; none before Fermi or after the table.
    pub fn capability_of_device(&self, device: u16) -> Option<&Capability> {
        let holds = |&(first, last): &(u16, u16)| (first..=last).contains(&device);
        self.capabilities
            .iter()
            .find(|entry| entry.pci.iter().any(holds))
    }

    /// Whether a card is from before Fermi. The ids up to Maxwell's first are all given out, so
    /// one among them that the table lacks is old, not new.
    pub fn predates_table(&self, device: u16) -> bool {
        const MAXWELL_DEVICE_FIRST: u16 = 0x1340;
        device < MAXWELL_DEVICE_FIRST && self.capability_of_device(device).is_none()
    }

    /// The release that a version such as 12.9.86 belongs to.
    pub fn toolkit(&self, version: &Version) -> Option<&Toolkit> {
        let release = version.release();
        self.toolkits.iter().find(|entry| entry.version == release)
    }

    pub fn driver_support_ends(&self, branch: u32) -> Option<&str> {
        let date = self.driver_support_ends.get(&branch.to_string());
        date.map(String::as_str)
    }
}

impl Capability {
    pub fn is_too_new_for(&self, toolkit: &Version) -> bool {
        toolkit.release() < self.first_toolkit
    }

    pub fn is_dropped_by(&self, toolkit: &Version) -> bool {
        let last = self.last_toolkit.as_ref();
        last.is_some_and(|last| toolkit.release() > *last)
    }

    pub fn is_served_by(&self, toolkit: &Version) -> bool {
        !self.is_too_new_for(toolkit) && !self.is_dropped_by(toolkit)
    }
}

impl Toolkit {
    pub fn accepts_gcc(&self, gcc: &Version) -> bool {
        (self.gcc_min.unwrap_or(0)..=self.gcc_max).contains(&gcc.major())
    }

    pub fn accepts_glibc(&self, glibc: &Version) -> bool {
        let newest = self.glibc_max.as_ref();
        newest.is_none_or(|newest| glibc.release() <= *newest)
    }
}
