//! The facts, as `doctor --json` prints them and `--from` reads them. `docs/doctor.md` says what each
//! means. A fact that was not observed is left out, and one that is not known here is ignored.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::compat::{self, Version};
use crate::formats::text;

/// The version of the file that `doctor --json` prints.
pub const FORMAT: u32 = 1;

const FILE_BYTES_MAX: u64 = 1 << 20;
const CARDS_MAX: usize = 256;

/// A fact that can be known to be absent, which JSON writes as `null`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Seen<T> {
    #[default]
    Unknown,
    Absent,
    Is(T),
}

/// Declares a struct of facts, each of which is left out of JSON while it is unknown.
macro_rules! facts {
    ($name:ident { $($field:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
        #[serde(default)]
        pub struct $name {
            $(#[serde(skip_serializing_if = "is_unknown")] pub $field: $type,)*
        }
    };
}

facts!(Facts {
    os: Option<Os>,
    arch: Option<String>,
    kernel: Option<String>,
    kernel_cmdline: Option<String>,
    secure_boot: Option<bool>,
    in_container: Option<bool>,
    wsl: Option<bool>,
    nix_shell: Option<bool>,

    cards: Option<Vec<Card>>,
    driver: Option<Driver>,
    windows_driver: Option<Version>,
    installed_module: Seen<Version>,
    installed_flavour: Option<Flavour>,
    module_signer: Option<String>,
    module_built_for: Option<Vec<String>>,
    kernel_headers_installed: Option<bool>,

    libcuda_path: Option<String>,
    libcuda_works: Option<bool>,
    libcuda_failure: Option<String>,
    cuda_error: Option<i32>,
    ld_library_path: Option<String>,
    cuda_visible_devices: Option<String>,
    host_libcuda: Option<String>,
    real_libcuda: Option<String>,
    nvidia_smi_works: Option<bool>,
    nvidia_smi_hangs: Option<bool>,
    nvidia_smi_lists: Option<Vec<String>>,

    toolkit: Seen<Version>,
    nvcc: Option<String>,
    nvcc_failure: Option<String>,
    toolkit_headers_patched: Option<bool>,
    gcc: Seen<Version>,
    glibc: Option<Version>,
    code: Option<String>,

    packages: Option<Vec<String>>,
    apt_holds: Option<Vec<String>>,
    driver_package_branch: Seen<String>,
    toolkit_package: Option<String>,
    nvidia_repo_pin_priority: Seen<i32>,
    release_upgrade_prompt: Option<String>,
});

facts!(Os {
    id: Option<String>,
    version: Option<String>,
});

facts!(Card {
    pci_id: Option<String>,
    name: Option<String>,
    compute_cap: Option<String>,
    bound_to: Option<String>,
});

facts!(Driver {
    kernel_module: Seen<Version>,
    flavour: Seen<Flavour>,
    libcuda: Seen<Libcuda>,
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "String", rename_all = "lowercase")]
pub enum Flavour {
    Proprietary,
    Open,
    Nouveau,
    Other,
}

/// A libcuda's version, `stub`, or `unversioned` where its file's name tells none.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub enum Libcuda {
    Version(Version),
    Stub,
    Unversioned,
}

impl Facts {
    /// Reads the `facts` of a saved diagnosis or of a case.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&text::read(path, FILE_BYTES_MAX)?).with_context(|| {
            format!(
                "{} does not hold facts as `crucible doctor --json` prints them",
                path.display()
            )
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: Option<serde_json::Value>,
        }
        #[derive(Deserialize)]
        struct File {
            facts: Facts,
        }
        let Header { format } = serde_json::from_str(text)?;
        let format = format.and_then(|format| format.as_u64()).unwrap_or(0);
        ensure!(
            format <= FORMAT.into(),
            "its format is {format}, which needs a newer crucible"
        );
        let File { facts } = serde_json::from_str(text)?;
        let count = facts.cards.as_ref().map_or(0, Vec::len);
        ensure!(count <= CARDS_MAX, "it lists more than {CARDS_MAX} cards");
        Ok(facts)
    }

    pub fn os_is(&self, id: &str) -> bool {
        let own = self.os.as_ref().and_then(|os| os.id.as_deref());
        own.is_some_and(|own| own.trim().eq_ignore_ascii_case(id))
    }

    /// The version of the OS, if it is Ubuntu.
    pub fn ubuntu_version(&self) -> Option<&str> {
        self.os
            .as_ref()?
            .version
            .as_deref()
            .filter(|_| self.os_is("ubuntu"))
    }

    /// The installed packages that are known of.
    pub fn package_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.packages
            .iter()
            .flatten()
            .chain(&self.toolkit_package)
            .map(String::as_str)
    }
}

impl Card {
    pub fn device(&self) -> Option<u16> {
        compat::parse_pci_id(self.pci_id.as_deref()?)
    }

    /// The capability as stated, or else by PCI id.
    pub fn sm(&self) -> Option<u32> {
        let stated = self.compute_cap.as_deref().and_then(compat::parse_sm);
        stated.or_else(|| Some(compat::table().capability_of_device(self.device()?)?.sm))
    }

    /// The name as stated, or else by PCI id.
    pub fn label(&self) -> String {
        let listed = || Some(compat::models::by_device(self.device()?)?.name.to_owned());
        let by_id = || format!("card {}", self.pci_id.as_deref().unwrap_or("of no name"));
        self.name.clone().or_else(listed).unwrap_or_else(by_id)
    }
}

impl fmt::Display for Os {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<&str> = self
            .id
            .iter()
            .chain(&self.version)
            .map(String::as_str)
            .collect();
        formatter.write_str(&words.join(" "))
    }
}

impl fmt::Display for Flavour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Proprietary => "proprietary",
            Self::Open => "open",
            Self::Nouveau => "nouveau",
            Self::Other => "other",
        })
    }
}

impl From<String> for Flavour {
    fn from(text: String) -> Self {
        let is_named = |flavour: &Self| text.trim().eq_ignore_ascii_case(&flavour.to_string());
        [Self::Proprietary, Self::Open, Self::Nouveau]
            .into_iter()
            .find(is_named)
            .unwrap_or(Self::Other)
    }
}

impl From<String> for Libcuda {
    fn from(text: String) -> Self {
        match Version::parse(&text) {
            Some(version) => Self::Version(version),
            None if text.trim().eq_ignore_ascii_case("stub") => Self::Stub,
            None => Self::Unversioned,
        }
    }
}

impl From<Libcuda> for String {
    fn from(libcuda: Libcuda) -> Self {
        match libcuda {
            Libcuda::Version(version) => version.into(),
            Libcuda::Stub => "stub".to_owned(),
            Libcuda::Unversioned => "unversioned".to_owned(),
        }
    }
}

impl<T> Seen<T> {
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Is(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

/// What was looked for is either there or absent.
impl<T> From<Option<T>> for Seen<T> {
    fn from(found: Option<T>) -> Self {
        found.map_or(Self::Absent, Self::Is)
    }
}

impl<T: Serialize> Serialize for Seen<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Seen<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(Self::from)
    }
}

fn is_unknown<T: Default + PartialEq>(fact: &T) -> bool {
    *fact == T::default()
}
