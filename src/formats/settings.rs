//! The settings that decide a run's bits. States and records store them under their flags' names.

use std::fmt::Display;
use std::ops::RangeInclusive;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::net::Shape;

/// The arithmetic that turns a net's senses into its actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Brain {
    /// Weights and activations rounded to bytes: several times faster
    Int8,
    /// The weights as they are stored
    F32,
}

impl Brain {
    /// As `--brain` takes it, and as kernels' names have it.
    pub fn name(self) -> String {
        name_of(&self)
    }
}

/// How a generation's opponents and arenas are dealt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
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

    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), String> {
        within("pop", self.pop, 1..=Self::POP_MAX)?;
        within("eps", self.eps, 1..=Self::EPS_MAX)?;
        within("steps", self.steps, 1..=Self::STEPS_MAX)?;
        within("every", self.every, 1..=u32::MAX)?;
        within("cap", self.cap, 1..=Self::CAP_MAX)?;
        within("sigma", self.sigma, 0.0..=Self::SIGMA_MAX)?;
        within("spar", self.spar, 0.0..=1.0)?;
        within("lad", self.lad, 0.0..=1.0)?;
        within(
            "draw",
            self.draw,
            -Self::DRAW_SIZE_MAX..=Self::DRAW_SIZE_MAX,
        )?;
        if !Self::HIDDEN_WIDTHS.contains(&self.hidden) {
            let [narrow, middle, wide] = Self::HIDDEN_WIDTHS;
            return Err(format!(
                "--hidden must be {narrow}, {middle} or {wide}, not {}",
                self.hidden
            ));
        }
        if !(1..=self.pop).contains(&self.elite) {
            return Err(format!(
                "--elite must be from 1 to the population's size, not {}",
                self.elite
            ));
        }
        Ok(())
    }

    /// Each setting's flag, without its dashes, and the value that gives this setting.
    pub fn flags(&self) -> [(&'static str, String); 15] {
        [
            ("pop", self.pop.to_string()),
            ("eps", self.eps.to_string()),
            ("steps", self.steps.to_string()),
            ("elite", self.elite.to_string()),
            ("every", self.every.to_string()),
            ("cap", self.cap.to_string()),
            ("sigma", self.sigma.to_string()),
            ("spar", self.spar.to_string()),
            ("lad", self.lad.to_string()),
            ("draw", self.draw.to_string()),
            ("seed", self.seed.to_string()),
            ("yard", self.yard.to_string()),
            ("hidden", self.hidden.to_string()),
            ("brain", self.brain.name()),
            ("pairing", name_of(&self.pairing)),
        ]
    }
}

/// Says what is wrong if the `value` of `--flag` is outside `range`.
pub fn within<T: Display + PartialOrd>(
    flag: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(format!(
        "--{flag} must be from {least} to {most}, not {value}"
    ))
}

fn name_of(choice: &impl ValueEnum) -> String {
    let value = choice.to_possible_value();
    value
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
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
