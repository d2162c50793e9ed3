//! `health.json`: how the hosts have fared. Nothing in it bears on a result.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::json;
use super::plan::Island;
use super::segment::SegmentId;

const FAILURES_KEPT: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    /// The round at which the newest controller was told to stop.
    pub rounds: u32,
    pub hosts: Vec<Host>,
    /// Failed tries since the fleet began, by island.
    pub retries: BTreeMap<String, u64>,
    /// Champions that a node could not use, by island. Each such try was refused and run again.
    pub skipped: BTreeMap<String, u64>,
    /// The newest failed tries, oldest first.
    pub failures: Vec<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Host {
    pub name: String,
    /// The `--device` values that get work; none if the host is left out.
    pub devices: Vec<String>,
    /// Why the host, or one of its cards, is left out.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub time: String,
    pub segment: String,
    pub host: String,
    pub cause: String,
}

impl Health {
    /// Reads the file; a fleet that has not written one yet has had no trouble.
    pub fn read(path: &Path) -> Result<Self> {
        if path.exists() {
            json::read(path, "no result rests on it, so it may be removed")
        } else {
            Ok(Self::default())
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        json::write(path, self)
    }

    pub fn add_skipped(&mut self, island: Island, champions: usize) {
        let skipped = self.skipped.entry(island.to_string()).or_default();
        *skipped = skipped.saturating_add(champions as u64);
    }

    pub fn add_failure(&mut self, time: String, segment: SegmentId, host: &str, cause: &str) {
        let retries = self.retries.entry(segment.island.to_string()).or_default();
        *retries = retries.saturating_add(1);
        self.failures.push(Failure {
            time,
            segment: segment.to_string(),
            host: host.to_owned(),
            cause: cause.to_owned(),
        });
        self.failures
            .drain(..self.failures.len().saturating_sub(FAILURES_KEPT));
    }
}
