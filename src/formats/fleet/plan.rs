//! `fleet.json`: everything that decides a fleet's bits.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::json;
use crate::formats::digest;
use crate::formats::settings::Settings;

/// Up to here every island's name gives another seed.
pub const ISLANDS_MAX: u32 = 8 * LETTERS;
pub const ROUNDS_MAX: u32 = 100_000;
const LETTERS: u32 = 26;
const REMEDY: &str = "put it back as it was, or give --dir another folder";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The version of the game's arithmetic that every host must have.
    pub arithmetic: u32,
    pub islands: u32,
    /// Generations in a segment.
    pub gens: u32,
    pub exam_eps: u32,
    /// As the user gave them; each island makes its own seed from this one.
    pub settings: Settings,
}

/// A changed digit would still be a plan, and would make sound segments look damaged.
#[derive(Serialize, Deserialize)]
struct Sealed {
    #[serde(flatten)]
    plan: Plan,
    sha256: String,
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self> {
        let Sealed { plan, sha256 } = json::read(path, REMEDY)?;
        ensure!(
            sha256 == plan.digest() && plan.check().is_ok(),
            "{} was edited or damaged; {REMEDY}",
            path.display()
        );
        Ok(plan)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        json::write(
            path,
            &Sealed {
                plan: self.clone(),
                sha256: self.digest(),
            },
        )
    }

    fn digest(&self) -> String {
        let flags = self
            .flags()
            .into_iter()
            .map(|(name, value)| format!(" --{name} {value}"));
        digest::of_bytes((self.arithmetic.to_string() + &flags.collect::<String>()).as_bytes())
    }

    pub fn check(&self) -> Result<()> {
        ensure!(
            (1..=ISLANDS_MAX).contains(&self.islands),
            "a fleet has 1 to {ISLANDS_MAX} islands"
        );
        ensure!(self.gens > 0, "a segment needs --gens of 1 or more");
        self.settings.check().map_err(anyhow::Error::msg)
    }

    /// The flags that give this plan, each by its name.
    pub fn flags(&self) -> Vec<(&'static str, String)> {
        let own = [
            ("islands", self.islands),
            ("gens", self.gens),
            ("exam-eps", self.exam_eps),
        ];
        let own = own.map(|(name, value)| (name, value.to_string()));
        own.into_iter().chain(self.settings.flags()).collect()
    }

    pub fn islands(&self) -> impl Iterator<Item = Island> + use<> {
        (0..self.islands).map(Island)
    }
}

/// An island, named `a` to `z`, then `za` to `zz`, then `zza` and so on.
///
/// The protocol seeds an island by the sum of its name's characters, so numbers would not do:
/// islands 12 and 21 would be twins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Island(u32);

impl Display for Island {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut name = "z".repeat((self.0 / LETTERS) as usize);
        name.push(char::from(b'a' + (self.0 % LETTERS) as u8));
        formatter.pad(&name)
    }
}

impl FromStr for Island {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        (0..ISLANDS_MAX)
            .map(Self)
            .find(|island| island.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| anyhow!("{name:?} is not an island's name"))
    }
}
