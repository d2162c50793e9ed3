//! The settings that decide a run's bits. States and records store them under their flags' names.

use serde::{Deserialize, Serialize};

use super::net::Shape;

/// The arithmetic that turns a net's senses into its actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Brain {
    /// Weights and activations rounded to bytes: several times faster
    Int8,
    /// The weights as they are stored
    F32,
}

/// How a generation's opponents and arenas are dealt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Pairing {
    /// Everybody meets the same few opponents in the same arenas
    Shared,
    /// Each individual draws one opponent and its own arenas
    Solo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub pop: u32,
    pub eps: u32,
    pub steps: u32,
    pub elite: u32,
    pub every: u32,
    pub cap: u32,
    pub sigma: f32,
    pub spar: f32,
    pub lad: f32,
    pub draw: f32,
    pub seed: u32,
    pub yard: u32,
    pub hidden: u32,
    pub brain: Brain,
    pub pairing: Pairing,
}

impl Settings {
    pub const HIDDEN_WIDTHS: [u32; 3] = [32, 48, 64];
    pub const POP_MAX: u32 = 1 << 20;
    pub const CAP_MAX: u32 = 1 << 20;
    pub const EPS_MAX: u32 = 256;
    pub const STEPS_MAX: u32 = 20_000;
    pub const SIGMA_MAX: f32 = 1000.0;
    pub const DRAW_SIZE_MAX: f32 = 1e6;

    pub fn shape(&self) -> Shape {
        Shape::plain(self.hidden as usize)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pop: 8192,
            eps: 256,
            steps: 600,
            elite: 16,
            every: 5,
            cap: 4096,
            sigma: 0.03,
            spar: 0.5,
            lad: 0.2,
            draw: -1.0,
            seed: 1,
            yard: 10,
            hidden: 32,
            brain: Brain::Int8,
            pairing: Pairing::Shared,
        }
    }
}
