//! The versioned JSON that a fleet's folder holds.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::atomic;
use crate::formats::text::{self, one_line};

/// Raised when the folder's layout or the island protocol changes.
const VERSION: u32 = 1;
const BYTES_MAX: u64 = 4 << 20;

#[derive(Deserialize)]
struct Head {
    version: u32,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    body: &'a T,
}

/// `remedy` is what to do about a damaged file.
pub fn read<T: DeserializeOwned>(path: &Path, remedy: &str) -> Result<T> {
    let text = text::read(path, BYTES_MAX)?;
    parse(&text, remedy).with_context(|| format!("cannot read {}", path.display()))
}

fn parse<T: DeserializeOwned>(text: &str, remedy: &str) -> Result<T> {
    let damaged = |error: serde_json::Error| {
        anyhow!("it is damaged ({}); {remedy}", one_line(&error.to_string()))
    };
    let Head { version } = serde_json::from_str(text).map_err(damaged)?;
    ensure!(
        version == VERSION,
        "it is of fleet format {version} and this crucible reads format {VERSION}; \
         use the crucible that made it"
    );
    serde_json::from_str(text).map_err(damaged)
}

pub fn write<T: Serialize>(path: &Path, body: &T) -> Result<()> {
    let version = VERSION;
    let text = serde_json::to_string_pretty(&Versioned { version, body })? + "\n";
    atomic::write(path, text.as_bytes())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::fleet::health::Health;
    use crate::formats::fleet::plan::Plan;
    use crate::formats::fleet::segment::Receipt;
    use crate::formats::testing::{damaged, seeded};

    const PLAN: &str = include_str!("../../../tests/data/fleet/fleet.json");
    const HEALTH: &str = include_str!("../../../tests/data/fleet/health.json");
    const RECEIPT: &str = include_str!("../../../tests/data/fleet/segments/x-a-0001/receipt.json");

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_plan_is_refused_or_unchanged(bytes in damaged(PLAN.into())) {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            if let Ok(plan) = Plan::read(file.path()) {
                prop_assert_eq!(plan, parse::<Plan>(PLAN, "").unwrap());
            }
        }

        #[test]
        fn other_damage_is_told_in_one_line(health in damaged(HEALTH.into()), receipt in damaged(RECEIPT.into())) {
            let health = parse::<Health>(&String::from_utf8_lossy(&health), "").err();
            let receipt = parse::<Receipt>(&String::from_utf8_lossy(&receipt), "").err();
            for error in health.into_iter().chain(receipt) {
                prop_assert!(!error.to_string().contains(char::is_control));
            }
        }
    }
}
