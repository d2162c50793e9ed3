//! The probe's net on a device, and its training.

use anyhow::Result;

use super::data::{self, BETA_1, BETA_2, EPSILON, LEARNING_RATE, WIDTHS};
use super::kernels::{Adam, Backward, Forward, Gradient, Layer, Loss, Moment, Slices, tile_count};
use crate::device::{Buffer, Device, Kernel};

const LAYERS: usize = WIDTHS.len() - 1;
const PARAMETERS: usize = first_parameter(LAYERS);
const SLICES: Slices = Slices {
    count: 16,
    stride: PARAMETERS as u32,
};

const fn first_parameter(layer: usize) -> usize {
    match layer {
        0 => 0,
        _ => first_parameter(layer - 1) + (WIDTHS[layer - 1] + 1) * WIDTHS[layer],
    }
}

fn first_parameters() -> Vec<f32> {
    (data::layers().into_iter())
        .flat_map(|layer| {
            debug_assert_eq!(layer.weights.len(), layer.inputs * layer.outputs);
            [layer.weights, layer.biases].concat()
        })
        .collect()
}

pub struct Net<'device> {
    examples: usize,
    forward: Kernel<'device, Forward>,
    loss: Kernel<'device, Loss>,
    backward: Kernel<'device, Backward>,
    gradient: Kernel<'device, Gradient>,
    adam: Kernel<'device, Adam>,
    parameters: Buffer<'device, f32>,
    gradients: Buffer<'device, f32>,
    /// Adam's first moments, then its second.
    moments: Buffer<'device, f32>,
    /// Each moment's decay to the power of the steps taken. `powi` is not the same everywhere.
    decay_powers: [f32; 2],
    /// The batch's inputs, then each layer's outputs.
    values: Vec<Buffer<'device, f32>>,
    /// For each layer's outputs.
    slopes: Vec<Buffer<'device, f32>>,
    targets: Buffer<'device, f32>,
    loss_shares: Buffer<'device, f32>,
}

impl<'device> Net<'device> {
    /// The seeded net with a batch, whose examples are a multiple of the slices.
    pub fn new(device: &'device Device, inputs: &[f32], targets: &[f32]) -> Result<Self> {
        let examples = inputs.len() / WIDTHS[0];
        let per_layer = || {
            WIDTHS[1..]
                .iter()
                .map(|width| device.zeros(examples * width))
        };
        Ok(Self {
            examples,
            forward: device.kernel("probe_forward")?,
            loss: device.kernel("probe_loss")?,
            backward: device.kernel("probe_backward")?,
            gradient: device.kernel("probe_gradient")?,
            adam: device.kernel("probe_adam")?,
            parameters: device.upload(&first_parameters())?,
            gradients: device.zeros(SLICES.count as usize * PARAMETERS)?,
            moments: device.zeros(2 * PARAMETERS)?,
            decay_powers: [1.0; 2],
            values: [device.upload(inputs)]
                .into_iter()
                .chain(per_layer())
                .collect::<Result<_>>()?,
            slopes: per_layer().collect::<Result<_>>()?,
            targets: device.upload(targets)?,
            loss_shares: device.zeros(examples)?,
        })
    }

    /// Takes one Adam step, and gives the loss from before it.
    pub fn step(&mut self) -> Result<f32> {
        self.predict()?;
        self.differentiate()?;
        self.update()?;
        self.last_loss()
    }

    pub fn parameters(&self) -> Result<Vec<f32>> {
        self.parameters.download()
    }

    fn layer(&self, index: usize) -> Layer {
        Layer {
            examples: self.examples as u32,
            inputs: WIDTHS[index] as u32,
            outputs: WIDTHS[index + 1] as u32,
        }
    }

    fn predict(&mut self) -> Result<()> {
        for index in 0..LAYERS {
            let layer = self.layer(index);
            let pass = Forward {
                inputs: self.values[index].pointer(0),
                parameters: self.parameters.pointer(first_parameter(index)),
                outputs: self.values[index + 1].pointer_mut(0),
                layer,
                floor: if index + 1 < LAYERS {
                    0.0
                } else {
                    f32::NEG_INFINITY
                },
            };
            self.forward
                .launch(&pass, tile_count(layer.examples, layer.outputs))?;
        }
        let pass = Loss {
            outputs: self.values[LAYERS].pointer(0),
            targets: self.targets.pointer(0),
            slopes: self.slopes[LAYERS - 1].pointer_mut(0),
            shares: self.loss_shares.pointer_mut(0),
            layer: self.layer(LAYERS - 1),
        };
        self.loss.launch(&pass, pass.layer.examples)
    }

    fn last_loss(&self) -> Result<f32> {
        let shares = self.loss_shares.download()?;
        Ok(shares.into_iter().map(f64::from).sum::<f64>() as f32)
    }

    fn differentiate(&mut self) -> Result<()> {
        for index in (0..LAYERS).rev() {
            let layer = self.layer(index);
            let inputs = self.values[index].pointer(0);
            let output_slopes = self.slopes[index].pointer(0);
            let pass = Gradient {
                inputs,
                output_slopes,
                gradients: self.gradients.pointer_mut(first_parameter(index)),
                layer,
                slices: SLICES,
            };
            let tiles = tile_count(layer.inputs + 1, layer.outputs);
            self.gradient.launch(&pass, SLICES.count * tiles)?;
            if index > 0 {
                let pass = Backward {
                    inputs,
                    parameters: self.parameters.pointer(first_parameter(index)),
                    output_slopes,
                    input_slopes: self.slopes[index - 1].pointer_mut(0),
                    layer,
                };
                self.backward
                    .launch(&pass, tile_count(layer.examples, layer.inputs))?;
            }
        }
        Ok(())
    }

    fn update(&mut self) -> Result<()> {
        let [first, second] = [(0, BETA_1), (1, BETA_2)].map(|(index, decay)| {
            self.decay_powers[index] *= decay;
            Moment {
                means: self.moments.pointer_mut(index * PARAMETERS),
                decay,
                correction: 1.0 - self.decay_powers[index],
            }
        });
        let step = Adam {
            gradients: self.gradients.pointer(0),
            parameters: self.parameters.pointer_mut(0),
            first,
            second,
            slices: SLICES,
            learning_rate: LEARNING_RATE,
            epsilon: EPSILON,
        };
        self.adam.launch(&step, SLICES.stride)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXAMPLES: usize = 32;

    fn batch() -> [Vec<f32>; 2] {
        [
            (data::inputs(), WIDTHS[0]),
            (data::targets(), WIDTHS[LAYERS]),
        ]
        .map(|(values, width)| values[..EXAMPLES * width].to_vec())
    }

    fn widened(values: &[f32]) -> Vec<f64> {
        values.iter().copied().map(f64::from).collect()
    }

    /// The loss by its definition, in f64, which lets a difference be too small to cross a kink.
    fn plain_loss(parameters: &[f64], [inputs, targets]: &[Vec<f32>; 2]) -> f64 {
        let mut squares = 0.0;
        for (input, target) in inputs.chunks(WIDTHS[0]).zip(targets.chunks(WIDTHS[LAYERS])) {
            let mut values = widened(input);
            for layer in 0..LAYERS {
                values.push(1.0);
                let mut sums = vec![0.0; WIDTHS[layer + 1]];
                let rows = parameters[first_parameter(layer)..].chunks(sums.len());
                for (value, row) in values.iter().zip(rows) {
                    (0..row.len()).for_each(|unit| sums[unit] += value * row[unit]);
                }
                if layer + 1 < LAYERS {
                    sums.iter_mut().for_each(|sum| *sum = sum.max(0.0));
                }
                values = sums;
            }
            let errors = values.iter().zip(widened(target)).map(|(a, b)| a - b);
            squares += errors.map(|error| error * error).sum::<f64>();
        }
        squares / targets.len() as f64
    }

    fn gradient(net: &Net<'_>) -> Vec<f64> {
        let slices = widened(&net.gradients.download().unwrap());
        (0..PARAMETERS)
            .map(|index| slices[index..].iter().step_by(PARAMETERS).sum())
            .collect()
    }

    #[test]
    fn gradients_match_finite_differences() {
        const NUDGE: f64 = 1e-6;
        let (device, batch) = (Device::cpu(Some(1)).unwrap(), batch());
        let mut net = Net::new(&device, &batch[0], &batch[1]).unwrap();
        let parameters = widened(&net.parameters().unwrap());
        let loss = f64::from(net.step().unwrap());
        assert!((loss - plain_loss(&parameters, &batch)).abs() < 1e-6);

        let gradient = gradient(&net);
        for layer in 0..LAYERS {
            // From the last bias back through the weights, meeting every row and column of a tile.
            let (first, end) = (first_parameter(layer), first_parameter(layer + 1));
            let mut largest: f64 = 0.0;
            for index in (first..end).rev().step_by(((end - first) / 16) | 1) {
                let [above, below] = [NUDGE, -NUDGE].map(|nudge| {
                    let mut nudged = parameters.clone();
                    nudged[index] += nudge;
                    plain_loss(&nudged, &batch)
                });
                let difference = (above - below) / (2.0 * NUDGE);
                let found = gradient[index];
                assert!(
                    (found - difference).abs() < 1e-7,
                    "{index}: {found} {difference}"
                );
                largest = largest.max(difference.abs());
            }
            assert!(
                largest > 1e-3,
                "layer {layer} was checked only where it is flat"
            );
        }
    }

    #[test]
    fn steps_follow_adams_definition() {
        let (device, batch) = (Device::cpu(Some(1)).unwrap(), batch());
        let mut net = Net::new(&device, &batch[0], &batch[1]).unwrap();
        let mut expected = widened(&net.parameters().unwrap());
        let mut moments = vec![[0.0; 2]; PARAMETERS];
        for step in 1..=3 {
            net.step().unwrap();
            for (index, slope) in gradient(&net).into_iter().enumerate() {
                let [first, second] = &mut moments[index];
                *first = 0.9 * *first + 0.1 * slope;
                *second = 0.999 * *second + 0.001 * slope * slope;
                let mean = *first / (1.0 - 0.9_f64.powi(step));
                let size = (*second / (1.0 - 0.999_f64.powi(step))).sqrt();
                expected[index] -= 1e-3 * mean / (size + 1e-5);
            }
        }
        for (found, expected) in widened(&net.parameters().unwrap()).iter().zip(expected) {
            assert!((found - expected).abs() < 1e-6, "{found} {expected}");
        }
    }
}
