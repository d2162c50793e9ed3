//! Judges Burn's probe, whose sums run in an order of Burn's choosing and so differ in their bits.

use std::ops::Range;

use super::Verdict;
use crate::formats::record::{Losses, Work};
use crate::work::probe::data::STEPS;
use crate::work::probe::lines::{is_learning, product_is_right};

/// Steps over which two losses may be apart by a percentage of the smaller.
struct Band {
    steps: Range<usize>,
    percent_max: f32,
}

/// The first band is the real check. Later, rounding has flipped enough ReLUs for correct runs to
/// drift apart. `docs/burn.md` has the measurements.
const BANDS: [Band; 2] = [
    Band {
        steps: 0..20,
        percent_max: 0.02,
    },
    Band {
        steps: 20..STEPS,
        percent_max: 10.0,
    },
];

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
    let (a, b) = (a?, b?);
    let mut gaps = Vec::new();
    for Band { steps, percent_max } in BANDS {
        let mut widest: f32 = 0.0;
        for step in steps.clone() {
            let percent = 100.0 * (a[step] - b[step]).abs() / a[step].min(b[step]);
            if percent > percent_max {
                return Err(format!(
                    "stage adam: the loss at step {step} is {} in {} and {} in {}, \
                     more than {percent_max}% apart",
                    a[step], names[0], b[step], names[1]
                ));
            }
            widest = widest.max(percent);
        }
        gaps.push(format!(
            "{widest:.4}% apart before step {} ({percent_max}% allowed)",
            steps.end
        ));
    }
    Ok(format!(
        "both products are right, and the losses are at most {}",
        gaps.join(" and ")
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
