//! The digests that a correct node gives, which ship with the program.

use std::path::Path;

use anyhow::Result;

use crate::formats::atomic;
use crate::formats::record::Stage;

const SHIPPED: &str = include_str!("expected.toml");
const HEADING: &str = "\
# The digest of each stage of `crucible probe`. After a deliberate change to a kernel's results,
# raise ARITHMETIC_VERSION in src/engine and renew this file:
#   cargo run -- probe --device cpu --write-expected src/work/probe/expected.toml
";

pub fn digest_of(stage: &str) -> Option<String> {
    let digests: toml::Table = SHIPPED.parse().ok()?;
    Some(digests.get(stage)?.as_str()?.to_owned())
}

pub fn write(path: &Path, stages: &[Stage]) -> Result<()> {
    let rows: String = (stages.iter())
        .map(|stage| format!("{} = \"{}\"\n", stage.name, stage.sha256))
        .collect();
    atomic::write(path, format!("{HEADING}{rows}").as_bytes())
}
