//! The kernels, as the CPU runs them, against a plain model and against each other.

mod evolution;
mod model;
mod rules;

use bytemuck::pod_collect_to_vec;

/// A net that the original program trained.
fn trained_net() -> Vec<f32> {
    pod_collect_to_vec(include_bytes!("../../../tests/data/seed7-champion.bin"))
}
