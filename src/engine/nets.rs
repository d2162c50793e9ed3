//! An array of nets on a device: their floats and, for the int8 brain, the same rounded to bytes.

use std::ops::Range;

use anyhow::{Context, Result};

use super::kernels::{CopyArguments, Kernels, RoundArguments};
use crate::device::{Buffer, Device, Pointer};
use crate::formats::net::Shape;
use crate::formats::settings::{Brain, Settings};

/// Nets copied to or from a device at once, which bounds the host memory that a copy takes.
const NETS_AT_ONCE: usize = 256;

/// The sizes of `FloatNet` and `ByteNet` in `kernels/brain`.
#[derive(Clone, Copy)]
pub struct Layout {
    pub weights: usize,
    /// Floats from one net to the next.
    pub stride: usize,
    /// Bytes of a rounded net; none under the f32 brain.
    pub rounded_bytes: usize,
    units: usize,
}

impl Layout {
    pub fn of(settings: &Settings) -> Self {
        let shape = settings.shape();
        let Shape {
            inputs,
            hidden,
            outputs,
        } = shape;
        let layer = |inputs: usize, units: usize| (units * (inputs + 8)).next_multiple_of(16);
        let rounded_bytes = match settings.brain {
            Brain::Int8 => layer(inputs, hidden) + layer(hidden, hidden) + layer(hidden, outputs),
            Brain::F32 => 0,
        };
        Self {
            weights: shape.weights(),
            stride: (shape.weights() + 1).next_multiple_of(32),
            rounded_bytes,
            units: 2 * hidden + outputs,
        }
    }
}

pub struct Nets<'device> {
    pub layout: Layout,
    pub count: usize,
    pub floats: Buffer<'device, f32>,
    rounded: Buffer<'device, u8>,
}

impl<'device> Nets<'device> {
    pub fn zeros(device: &'device Device, settings: &Settings, count: usize) -> Result<Self> {
        let layout = Layout::of(settings);
        Ok(Self {
            layout,
            count,
            floats: device.zeros(count * layout.stride)?,
            rounded: device.zeros(count * layout.rounded_bytes)?,
        })
    }

    /// The nets from number `first` on, in the form that `brain` plays.
    pub fn playable(&self, brain: Brain, first: usize) -> Pointer<u8> {
        match brain {
            Brain::Int8 => self.rounded.pointer(first * self.layout.rounded_bytes),
            Brain::F32 => self.floats.pointer(first * self.layout.stride).erased(),
        }
    }

    /// Brings the rounded nets up to date, after a kernel has written to `floats`.
    pub fn round(&mut self, kernels: &Kernels<'_>, nets: Range<usize>) -> Result<()> {
        if self.layout.rounded_bytes == 0 {
            return Ok(());
        }
        let arguments = RoundArguments {
            floats: self.floats.pointer(nets.start * self.layout.stride),
            bytes: self
                .rounded
                .pointer_mut(nets.start * self.layout.rounded_bytes),
        };
        kernels
            .round
            .launch(&arguments, (nets.len() * self.layout.units) as u32)
    }

    /// Overwrites the nets from number `first` on with those that lie end to end in `weights`.
    pub fn store(&mut self, kernels: &Kernels<'_>, first: usize, weights: &[f32]) -> Result<()> {
        let Layout {
            weights: length,
            stride,
            ..
        } = self.layout;
        let mut next = first;
        for batch in weights.chunks(NETS_AT_ONCE * length) {
            let mut padded = vec![0.0; batch.len() / length * stride];
            for (slot, net) in padded
                .chunks_exact_mut(stride)
                .zip(batch.chunks_exact(length))
            {
                slot[..length].copy_from_slice(net);
            }
            self.floats.write(next * stride, &padded)?;
            next += batch.len() / length;
        }
        self.round(kernels, first..next)
    }

    /// Copies the first net of `source` into `slot`, without leaving the device.
    pub fn copy_first_of(
        &mut self,
        kernels: &Kernels<'_>,
        source: &Self,
        slot: usize,
    ) -> Result<()> {
        let arguments = CopyArguments {
            from: source.floats.pointer(0),
            to: self.floats.pointer_mut(slot * self.layout.stride),
        };
        kernels
            .copy
            .launch(&arguments, self.layout.weights as u32)?;
        self.round(kernels, slot..slot + 1)
    }

    /// The first `count` nets, end to end.
    pub fn fetch(&self, count: usize) -> Result<Vec<f32>> {
        let Layout {
            weights: length,
            stride,
            ..
        } = self.layout;
        let mut weights = Vec::new();
        weights
            .try_reserve_exact(count * length)
            .context("this machine has no memory left for a copy of the nets")?;
        for first in (0..count).step_by(NETS_AT_ONCE) {
            let end = count.min(first + NETS_AT_ONCE);
            for slot in self
                .floats
                .read(first * stride..end * stride)?
                .chunks_exact(stride)
            {
                weights.extend_from_slice(&slot[..length]);
            }
        }
        Ok(weights)
    }
}
