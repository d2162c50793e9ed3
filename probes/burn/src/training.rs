//! The Adam steps, by Burn's own layers, loss, gradients and optimiser.

use anyhow::Result;
use burn::module::{Module, Param};
use burn::nn::Linear;
use burn::nn::loss::{MseLoss, Reduction};
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor, TensorData};

use crate::shared::data::{self, BATCH_ROWS, Layer};

#[derive(Module, Debug)]
struct Net {
    first: Linear,
    second: Linear,
    last: Linear,
}

impl Net {
    fn seeded(device: &Device) -> Self {
        let [first, second, last] = data::layers().map(|layer| linear(layer, device));
        Self {
            first,
            second,
            last,
        }
    }

    fn forward(&self, inputs: Tensor<2>) -> Tensor<2> {
        let hidden = relu(self.first.forward(inputs));
        let hidden = relu(self.second.forward(hidden));
        self.last.forward(hidden)
    }
}

fn linear(layer: Layer, device: &Device) -> Linear {
    let weights = TensorData::new(layer.weights, [layer.inputs, layer.outputs]);
    let biases = TensorData::new(layer.biases, [layer.outputs]);
    Linear {
        weight: Param::from_data(weights, device),
        bias: Some(Param::from_data(biases, device)),
    }
}

fn batch(values: Vec<f32>, device: &Device) -> Tensor<2> {
    let shape = [BATCH_ROWS, values.len() / BATCH_ROWS];
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Returns the loss before each update.
pub fn run(device: &Device) -> Result<Vec<f32>> {
    let device = device.clone().autodiff();
    let inputs = batch(data::inputs(), &device);
    let targets = batch(data::targets(), &device);
    let mut net = Net::seeded(&device);
    let mut adam = AdamConfig::new()
        .with_beta_1(data::BETA_1)
        .with_beta_2(data::BETA_2)
        .with_epsilon(data::EPSILON)
        .init();

    let mut losses = Vec::with_capacity(data::STEPS);
    for _ in 0..data::STEPS {
        let outputs = net.forward(inputs.clone());
        let loss = MseLoss::new().forward(outputs, targets.clone(), Reduction::Mean);
        losses.push(loss.clone().try_into_scalar()?);
        let gradients = GradientsParams::from_grads(loss.backward(), &net);
        net = adam.step(f64::from(data::LEARNING_RATE), net, gradients);
    }
    // Nothing reads the last update. Left queued, it would still be running on CubeCL's thread
    // when the driver shuts down at exit, and each call would panic with CUDA_ERROR_DEINITIALIZED.
    drop((net, adam, inputs, targets));
    device.sync()?;
    Ok(losses)
}
