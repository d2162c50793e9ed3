//! A net's shape and weights, in the order that every file stores them.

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
}
