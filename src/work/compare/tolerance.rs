//! Judges Burn's probe, whose sums run in an order of Burn's choosing and so differ in their bits.

use super::Verdict;
use crate::formats::record::{Losses, Work};
use crate::work::probe::data::STEPS;
use crate::work::probe::lines::{is_learning, product_is_right};

/// How far two losses of one step may be apart, as a share of the smaller.
const LOSS_TOLERANCE: f32 = 0.02;

/// A verdict if both are probes and at least one is Burn's.
pub fn judge(works: [&Work; 2], names: [&str; 2]) -> Option<Verdict> {
    if !works.iter().any(|work| matches!(work, Work::BurnProbe(_))) {
        return None;
    }
    let [a, b] = works.map(|work| match work {
        Work::Probe(probe) => Some((probe.product_error, &probe.losses)),
        Work::BurnProbe(burn) => Some((burn.product_error, &burn.losses)),
        Work::Train(_) => None,
    });
    Some(agreement([a?, b?], names).map_or_else(Verdict::Different, Verdict::Close))
}

fn agreement(results: [(Option<f64>, &Losses); 2], names: [&str; 2]) -> Result<String, String> {
    let [a, b] = [0, 1].map(|side| sound_curve(results[side], names[side]));
    let mut widest: f32 = 0.0;
    for (step, (a, b)) in a?.into_iter().zip(b?).enumerate() {
        let gap = (a - b).abs() / a.min(b);
        if gap > LOSS_TOLERANCE {
            return Err(format!(
                "stage adam: the loss at step {step} is {a:.4} in {} and {b:.4} in {}, \
                 more than {:.0}% apart",
                names[0],
                names[1],
                100.0 * LOSS_TOLERANCE
            ));
        }
        widest = widest.max(gap);
    }
    Ok(format!(
        "both products are right, and the {STEPS} losses are at most {:.3}% apart ({:.0}% allowed)",
        100.0 * widest,
        100.0 * LOSS_TOLERANCE
    ))
}

/// The losses of a probe that passes on its own.
fn sound_curve((error, losses): (Option<f64>, &Losses), name: &str) -> Result<Vec<f32>, String> {
    if !error.is_some_and(product_is_right) {
        return Err(format!("stage product is wrong in {name}"));
    }
    let curve: Vec<f32> = (losses.iter())
        .map_while(|loss| loss.filter(|loss| loss.is_normal() && *loss > 0.0))
        .collect();
    if curve.len() < STEPS {
        return Err(format!(
            "stage adam: {name} has no loss at step {}",
            curve.len()
        ));
    }
    if !is_learning(&curve) {
        return Err(format!("stage adam is not learning in {name}"));
    }
    Ok(curve)
}
