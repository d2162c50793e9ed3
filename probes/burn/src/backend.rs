//! Opens one of Burn's devices and learns what a record needs to know of it.

use anyhow::{Context, Result};
use burn::tensor::{Device, DeviceType};

/// From Ampere on, Burn multiplies f32 matrices on tensor cores, and has no switch to stop it.
const TF32_SM_MIN: u32 = 80;

pub struct Backend {
    pub device: Device,
    /// `None` on the CPU.
    pub card: Option<Card>,
}

pub struct Card {
    pub name: String,
    /// 61 for compute capability 6.1.
    pub sm: u32,
}

impl Backend {
    pub fn cpu() -> Self {
        Self {
            device: Device::flex(),
            card: None,
        }
    }

    /// The first card that the driver lists, if there is a driver and it lists one.
    pub fn card() -> Result<Option<Self>> {
        // Listing comes back empty without a driver, where `Device::cuda` would panic.
        let Some(device) = Device::enumerate(DeviceType::Cuda).first().cloned() else {
            return Ok(None);
        };
        let identity = device.identity().context("Burn does not name its card")?;
        let target = identity.fingerprint;
        let sm = (target.strip_prefix("ptx_sm"))
            .and_then(|digits| digits.parse().ok())
            .with_context(|| format!("Burn compiles for `{target}`, which names no NVIDIA card"))?;
        let card = Some(Card {
            name: identity.name,
            sm,
        });
        Ok(Some(Self { device, card }))
    }

    pub fn has_tf32(&self) -> bool {
        (self.card.as_ref()).is_some_and(|card| card.sm >= TF32_SM_MIN)
    }
}
