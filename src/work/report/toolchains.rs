//! Sorts results by the toolchain and the machine that made them.

use std::path::Path;

use anyhow::{Context, Result};

use super::model::{Origins, Product, Span, Toolchain};
use crate::formats::record::{DeviceKind, Record, Training, UNKNOWN};

#[derive(Default)]
pub struct Toolchains(Origins);

impl Toolchains {
    /// Files the result that `record` describes, and gives its toolchain's index.
    pub fn add(&mut self, record: &Record, name: String, host: Option<String>) -> usize {
        let facts: Vec<_> = [
            record.source.facts(),
            record.toolchain.facts(),
            record.machine.facts(),
        ]
        .into_iter()
        .flatten()
        .map(|fact| {
            (
                fact.label,
                Some(fact.value).filter(|value| value != UNKNOWN),
            )
        })
        .collect();
        let toolchains = &mut self.0.toolchains;
        let index =
            (toolchains.iter().position(|known| known.facts == facts)).unwrap_or_else(|| {
                let (title, results) = (title(record), Vec::new());
                toolchains.push(Toolchain {
                    title,
                    facts,
                    results,
                });
                toolchains.len() - 1
            });
        toolchains[index].results.push(Product {
            name,
            generations: record.work.training().and_then(span),
            host,
            digest: record.result.clone(),
        });
        index
    }

    pub fn add_unrecorded(&mut self, name: String, generations: Option<Span>) {
        self.0.unrecorded.push(Product {
            name,
            generations,
            ..Product::default()
        });
    }

    pub fn into_origins(self) -> Origins {
        self.0
    }
}

/// Reads a record, unless its digests were edited.
pub fn read_intact(path: &Path) -> Result<Record> {
    let record = Record::read(path)?;
    (record.check_result()).with_context(|| format!("cannot trust {}", path.display()))?;
    Ok(record)
}

/// The generations that a run completed.
pub fn span(training: &Training) -> Option<Span> {
    let first = training.first_generation;
    Some([first, first + training.completed.checked_sub(1)?])
}

fn title(record: &Record) -> String {
    let Record {
        machine, toolchain, ..
    } = record;
    match machine.device {
        Some(DeviceKind::Cuda) => {
            let (card, cuda, driver) =
                (machine.card_name(), toolchain.cuda(), machine.driver_name());
            format!("{card}, CUDA {cuda}, driver {driver}")
        }
        Some(DeviceKind::Cpu) => match &machine.architecture {
            Some(architecture) => format!("CPU, {architecture}"),
            None => "CPU".to_owned(),
        },
        None => "Unknown device".to_owned(),
    }
}
