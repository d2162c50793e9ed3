//! The probe's seeded data and settings.
//!
//! The Burn probe includes this file by path, so it uses nothing but `std`. Every value comes from
//! integers by exact or correctly rounded steps, so it has the same bits on every machine.

/// The two factors of the product are square, with this many rows.
pub const PRODUCT_SIDE: usize = 256;
/// The product is right if no element is this far from the same product in f64.
pub const PRODUCT_ERROR_MAX: f64 = 1e-3;

/// The net's widths, from its inputs to its outputs. ReLU follows each layer but the last.
pub const WIDTHS: [usize; 4] = [143, 64, 64, 8];
pub const BATCH_ROWS: usize = 1024;
pub const STEPS: usize = 200;
/// The net is learning if its last loss is below this share of its first.
pub const LOSS_SHARE_MAX: f32 = 0.8;

// Adam's settings, which are Burn's defaults.
pub const LEARNING_RATE: f32 = 1e-3;
pub const BETA_1: f32 = 0.9;
pub const BETA_2: f32 = 0.999;
pub const EPSILON: f32 = 1e-5;

/// One layer's first parameters.
pub struct Layer {
    pub inputs: usize,
    pub outputs: usize,
    /// A row for each input.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

/// The left and right factors, row by row, uniform on (-1, 1).
pub fn factors() -> [Vec<f32>; 2] {
    let mut random = Random(1);
    [(); 2].map(|()| random.uniform(PRODUCT_SIDE * PRODUCT_SIDE, 1.0))
}

/// The batch's inputs, a row for each example.
pub fn inputs() -> Vec<f32> {
    Random(2).normal(BATCH_ROWS * WIDTHS[0])
}

/// The batch's targets, a row for each example.
pub fn targets() -> Vec<f32> {
    Random(3).normal(BATCH_ROWS * WIDTHS[3])
}

/// Weights and biases uniform within 1/√inputs of zero, as Burn starts a linear layer.
pub fn layers() -> [Layer; 3] {
    let mut random = Random(4);
    [0, 1, 2].map(|index| {
        let (inputs, outputs) = (WIDTHS[index], WIDTHS[index + 1]);
        let bound = 1.0 / (inputs as f32).sqrt();
        Layer {
            inputs,
            outputs,
            weights: random.uniform(inputs * outputs, bound),
            biases: random.uniform(outputs, bound),
        }
    })
}

/// The largest difference of `product` from the product of `factors` in f64, or NaN if it holds one.
pub fn product_error(factors: &[Vec<f32>; 2], product: &[f32]) -> f64 {
    let [left, right] = factors;
    let mut largest = 0.0;
    for (left_row, product_row) in left.chunks(PRODUCT_SIDE).zip(product.chunks(PRODUCT_SIDE)) {
        let mut sums = [0.0; PRODUCT_SIDE];
        for (&factor, right_row) in left_row.iter().zip(right.chunks(PRODUCT_SIDE)) {
            for (sum, &other) in sums.iter_mut().zip(right_row) {
                *sum += f64::from(factor) * f64::from(other);
            }
        }
        for (sum, &value) in sums.iter().zip(product_row) {
            let error = (sum - f64::from(value)).abs();
            if error > largest || error.is_nan() {
                largest = error;
            }
        }
    }
    largest
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// An odd multiple of 2⁻²⁰ on (-1, 1). A sum of twelve is still exact in f32.
    fn unit(&mut self) -> f32 {
        const ONE: i32 = 1 << 20;
        let odd = (self.bits() >> 43) as i32 | 1;
        (odd - ONE) as f32 / ONE as f32
    }

    fn uniform(&mut self, count: usize, bound: f32) -> Vec<f32> {
        (0..count).map(|_| bound * self.unit()).collect()
    }

    /// Nearly standard normal, as half a sum of twelve units: libraries' logarithms differ.
    fn normal(&mut self, count: usize) -> Vec<f32> {
        (0..count)
            .map(|_| 0.5 * (0..12).map(|_| self.unit()).sum::<f32>())
            .collect()
    }
}
