//! A net's shape and weights, in the order that every file stores them.

use std::fmt;

use anyhow::{Result, anyhow, bail, ensure};

use super::settings::Settings;

/// No stored weight is larger than this in size, so no sum in a net can overflow.
pub const WEIGHT_SIZE_MAX: f32 = 1e15;
/// The widest net that a file's size is taken to mean.
const GUESSED_WIDTH_MAX: usize = 512;
/// The name, inputs and outputs of each later game, in the order in which sizes are tried.
const LATER_GAMES: [(&str, usize, usize); 5] = [
    ("HYBRID", 35, 4),
    ("WORLD", 52, 3),
    ("WORLD HYBRID", 55, 4),
    ("WORLD FOREST NAV", 61, 5),
    ("WORLD HYBRID FOREST NAV", 64, 6),
];

/// The sizes of a net with two hidden layers of equal width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub inputs: usize,
    pub hidden: usize,
    pub outputs: usize,
}

impl Shape {
    /// The shape of the plain game's nets.
    pub const fn plain(hidden: usize) -> Self {
        Self {
            inputs: 32,
            hidden,
            outputs: 3,
        }
    }

    /// Multiplications in one pass through the net.
    pub const fn products(self) -> usize {
        self.hidden * (self.inputs + self.hidden + self.outputs)
    }

    /// Floats in one net: each layer's matrix, a row per receiving unit, then its biases.
    pub const fn weights(self) -> usize {
        self.products() + 2 * self.hidden + self.outputs
    }

    /// The playable shape that has `weights` floats. Files record no shape, only this number.
    pub fn of_weights(weights: u64) -> Result<Self> {
        let fit = |inputs, outputs| {
            let shapes = (1..=GUESSED_WIDTH_MAX).map(|hidden| Self {
                inputs,
                hidden,
                outputs,
            });
            shapes
                .into_iter()
                .find(|shape| shape.weights() as u64 == weights)
        };
        let plain = Self::plain(0);
        if let Some(shape) = fit(plain.inputs, plain.outputs) {
            ensure!(
                shape.hidden <= shape.playable_width() as usize,
                "its shape is {shape}, and the widest that crucible plays is {}",
                shape.playable_width()
            );
            return Ok(shape);
        }
        for (game, inputs, outputs) in LATER_GAMES {
            if fit(inputs, outputs).is_some() {
                return Err(later_game(game));
            }
        }
        bail!("no net has {weights} weights")
    }

    /// The narrowest width that the engine plays and that holds this shape, or else the widest.
    pub fn playable_width(self) -> u32 {
        let [.., widest] = Settings::HIDDEN_WIDTHS;
        let mut widths = Settings::HIDDEN_WIDTHS.into_iter();
        widths
            .find(|&width| self.hidden <= width as usize)
            .unwrap_or(widest)
    }

    /// Each layer's receiving and sending units.
    fn layers(self) -> [(usize, usize); 3] {
        [
            (self.hidden, self.inputs),
            (self.hidden, self.hidden),
            (self.outputs, self.hidden),
        ]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            inputs,
            hidden,
            outputs,
        } = self;
        write!(formatter, "{inputs}-{hidden}-{hidden}-{outputs}")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Net {
    pub shape: Shape,
    pub weights: Vec<f32>,
}

impl Net {
    /// The same player in a shape that is no narrower.
    pub fn widened(&self, shape: Shape) -> Result<Self> {
        let weights = widen(self.weights.clone(), self.shape, shape)?;
        Ok(Self { shape, weights })
    }
}

/// Copies each of `nets` into a shape that is no narrower. Units keep their indices, and every new
/// weight is 0.
pub fn widen(nets: Vec<f32>, from: Shape, to: Shape) -> Result<Vec<f32>> {
    if from == to {
        return Ok(nets);
    }
    ensure!(
        from.hidden < to.hidden,
        "its shape is {from}, which cannot be narrowed to {to}; use --hidden {}",
        from.playable_width()
    );
    let mut wide = bytemuck::try_zeroed_vec(nets.len() / from.weights() * to.weights())
        .map_err(|()| anyhow!("it does not fit in memory once widened; use a smaller --hidden"))?;
    for (mut source, mut target) in nets
        .chunks(from.weights())
        .zip(wide.chunks_mut(to.weights()))
    {
        for ((rows, columns), (wide_rows, wide_columns)) in
            from.layers().into_iter().zip(to.layers())
        {
            let (matrix, biases) = source.split_at(rows * columns);
            let (wide_matrix, wide_biases) = target.split_at_mut(wide_rows * wide_columns);
            for (row, wide_row) in matrix
                .chunks(columns)
                .zip(wide_matrix.chunks_mut(wide_columns))
            {
                wide_row[..columns].copy_from_slice(row);
            }
            wide_biases[..rows].copy_from_slice(&biases[..rows]);
            (source, target) = (&biases[rows..], &mut wide_biases[wide_rows..]);
        }
    }
    Ok(wide)
}

/// Refuses weights that no training makes and that the kernels could not play exactly.
pub fn check_weights(weights: &[f32]) -> Result<()> {
    match weights
        .iter()
        .find(|weight| weight.is_nan() || weight.abs() > WEIGHT_SIZE_MAX)
    {
        Some(weight) => bail!("it holds a weight of {weight:e}, so it is damaged"),
        None => Ok(()),
    }
}

/// The refusal of a file that belongs to one of the original's later games.
pub fn later_game(game: &str) -> anyhow::Error {
    anyhow!(
        "it is from the {game} game, which crucible does not play; use the original program for it"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outputs(net: &Net, senses: &[f64]) -> Vec<f64> {
        let mut weights = net.weights.iter().map(|&weight| f64::from(weight));
        let mut values = senses.to_vec();
        for (rows, _) in net.shape.layers() {
            let sums: Vec<f64> = (0..rows)
                .map(|_| {
                    values
                        .iter()
                        .map(|value| value * weights.next().unwrap())
                        .sum()
                })
                .collect();
            values = sums
                .iter()
                .map(|sum| (sum + weights.next().unwrap()).tanh())
                .collect();
        }
        values
    }

    #[test]
    fn a_widened_net_acts_as_before() {
        let shape = Shape::plain(20);
        let weights = (0..shape.weights())
            .map(|index| (index as f32).sin() * 0.3)
            .collect();
        let net = Net { shape, weights };
        let senses: Vec<f64> = (0..32).map(|index| f64::from(index).cos()).collect();
        for width in [32, 48, 64] {
            let wide = net.widened(Shape::plain(width)).unwrap();
            assert_eq!(outputs(&wide, &senses), outputs(&net, &senses));
        }
        assert!(net.widened(Shape::plain(16)).is_err());
    }

    #[test]
    fn a_size_names_its_shape_or_its_game() {
        assert_eq!(Shape::of_weights(2211).unwrap(), Shape::plain(32));
        assert_eq!(Shape::of_weights(4083).unwrap(), Shape::plain(48));
        for (weights, cause) in [
            (2340, "the HYBRID game"),
            (5043, "the WORLD game"),
            (2980, "the WORLD HYBRID game"),
            (3205, "the WORLD FOREST NAV game"),
            (5766, "the WORLD HYBRID FOREST NAV game"),
            (Shape::plain(65).weights() as u64, "32-65-65-3"),
            (2212, "no net has"),
        ] {
            let error = Shape::of_weights(weights).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
