//! One self-contained page about a run or a fleet.

use std::path::Path;

use anyhow::{Result, bail};

/// Writes the page for `source` (a fleet folder, a run's folder or a `gens.tsv`) to `out`.
/// `champion` names one more net to replay.
pub fn write(_source: &Path, _champion: Option<&Path>, _out: &Path) -> Result<()> {
    bail!("report is not written yet")
}
