//! How much memory an island will take, before any is allocated.

use super::kernels::{Standing, Tally};
use super::nets::Layout;
use crate::formats::settings::Settings;

/// Bytes of device memory that an island takes.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// One of the two copies of the population.
    pub population: u64,
    pub hall: u64,
    pub total: u64,
}

impl Footprint {
    pub fn of(settings: &Settings, rungs: usize) -> Self {
        let layout = Layout::of(settings);
        let floats = (layout.stride * size_of::<f32>()) as u64;
        let both_forms = floats + layout.rounded_bytes as u64;
        let bookkeeping = (size_of::<Tally>() + 2 * size_of::<Standing>()) as u64;
        let (pop, cap) = (u64::from(settings.pop), u64::from(settings.cap));
        Self {
            population: pop * floats,
            hall: cap * floats,
            total: (pop + cap + rungs as u64) * both_forms + pop * (floats + bookkeeping),
        }
    }
}
