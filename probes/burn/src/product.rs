//! The matrix product, made by Burn and judged against the host's.

use anyhow::Result;
use burn::tensor::{Device, Tensor, TensorData};

use crate::backend::Backend;
use crate::shared::data::{self, PRODUCT_SIDE};

/// TF32 keeps 10 of f32's 23 fraction bits.
const TF32_DROPPED_BITS: u32 = 13;

/// How far Burn's product is from the host's.
pub struct Difference {
    /// The largest, from the product of the factors as given.
    pub plain: f64,
    /// The largest, from the product of the factors rounded to TF32, if the card did round them.
    pub tf32: Option<f64>,
}

impl Difference {
    /// Rounding to TF32 alone costs several times the limit. Rounding the host's factors in the
    /// same way keeps the limit tight, where a wider limit would let real faults through.
    fn of(factors: &[Vec<f32>; 2], product: &[f32], has_tf32: bool) -> Self {
        let plain = data::product_error(factors, product);
        let tf32 = has_tf32
            .then(|| data::product_error(&rounded(factors), product))
            .filter(|&tf32| tf32 < plain);
        Self { plain, tf32 }
    }

    /// The figure that is held to the limit.
    pub fn judged(&self) -> f64 {
        self.tf32.unwrap_or(self.plain)
    }
}

pub fn check(backend: &Backend) -> Result<Difference> {
    let factors = data::factors();
    let product = multiply(&factors, &backend.device)?;
    Ok(Difference::of(&factors, &product, backend.has_tf32()))
}

fn multiply(factors: &[Vec<f32>; 2], device: &Device) -> Result<Vec<f32>> {
    let [left, right] = (factors.clone())
        .map(|values| Tensor::<2>::from_data(TensorData::new(values, [PRODUCT_SIDE; 2]), device));
    Ok(left.matmul(right).try_into_vec_as()?)
}

fn rounded(factors: &[Vec<f32>; 2]) -> [Vec<f32>; 2] {
    (factors.each_ref()).map(|values| values.iter().copied().map(to_tf32).collect())
}

/// To nearest with ties away from zero, as PTX's `cvt.rna.tf32.f32` rounds a finite value.
fn to_tf32(value: f32) -> f32 {
    let half = 1 << (TF32_DROPPED_BITS - 1);
    f32::from_bits((value.to_bits() + half) >> TF32_DROPPED_BITS << TF32_DROPPED_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shared::data::PRODUCT_ERROR_MAX;

    #[test]
    fn tf32_rounds_ties_away_from_zero() {
        let step = 1.0 / 1024.0;
        assert_eq!(to_tf32(1.0 + 0.49 * step), 1.0);
        assert_eq!(to_tf32(1.0 + 0.5 * step), 1.0 + step);
        assert_eq!(to_tf32(-1.0 - 0.5 * step), -1.0 - step);
        assert_eq!(to_tf32(2.0 - 0.25 * step), 2.0);
    }

    #[test]
    fn a_tf32_product_is_right_only_on_a_card_with_tf32() {
        let factors = data::factors();
        let product = multiply(&rounded(&factors), &Device::flex()).unwrap();
        assert!(Difference::of(&factors, &product, true).judged() < PRODUCT_ERROR_MAX);
        assert!(Difference::of(&factors, &product, false).judged() > PRODUCT_ERROR_MAX);
    }

    #[test]
    fn an_f32_product_is_right_on_a_card_with_tf32() {
        let factors = data::factors();
        let product = multiply(&factors, &Device::flex()).unwrap();
        assert!(Difference::of(&factors, &product, true).judged() < PRODUCT_ERROR_MAX);
    }

    #[test]
    fn tf32_excuses_no_fault() {
        let factors = data::factors();
        let mut product = multiply(&rounded(&factors), &Device::flex()).unwrap();
        product[77] += 2e-3;
        assert!(Difference::of(&factors, &product, true).judged() > PRODUCT_ERROR_MAX);
        product[77] = f32::NAN;
        assert!(Difference::of(&factors, &product, true).judged().is_nan());
    }
}
