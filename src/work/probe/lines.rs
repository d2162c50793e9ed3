//! The verdicts on the product and the Adam steps, and the lines that tell them.
//!
//! The Burn probe includes this file by path, beside `data.rs`, so both print alike.

use super::data::{LOSS_SHARE_MAX, PRODUCT_ERROR_MAX, PRODUCT_SIDE};

const STEPS_BETWEEN_LINES: usize = 50;

pub fn product_is_right(error: f64) -> bool {
    error < PRODUCT_ERROR_MAX
}

pub fn is_learning(losses: &[f32]) -> bool {
    matches!(losses, [first, .., last] if *last < LOSS_SHARE_MAX * first)
}

/// `processor` is `GPU` or `CPU`.
pub fn product(processor: &str, error: f64) -> String {
    let verdict = if product_is_right(error) {
        "ok"
    } else {
        "WRONG"
    };
    format!(
        "matmul {PRODUCT_SIDE}x{PRODUCT_SIDE} on the {processor}: \
         largest difference from the CPU {error:.2e} -> {verdict}"
    )
}

pub fn adam(losses: &[f32], seconds: f64) -> Vec<String> {
    let mut lines: Vec<String> = (losses.iter().enumerate())
        .step_by(STEPS_BETWEEN_LINES)
        .map(|(step, loss)| format!("step {step:3}: loss {loss:.4}"))
        .collect();
    if let [first, .., last] = losses {
        let verdict = if is_learning(losses) {
            "learning"
        } else {
            "NOT LEARNING"
        };
        lines.push(format!(
            "{} Adam steps in {seconds:.2} s: loss {first:.4} -> {last:.4} -> {verdict}",
            losses.len()
        ));
    }
    lines
}
