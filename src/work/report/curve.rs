//! Boils any number of generations down to the few hundred points that a chart can show.

use super::model::{Curves, Island, Point};
use crate::formats::gens::{self, Row};

/// Even stretches in a curve: about one for every other pixel of the widest chart.
const STRETCHES_MAX: usize = 300;
/// Many islands share this number, so that the page stays small.
const STRETCHES_OF_ALL_ISLANDS: usize = 16 * STRETCHES_MAX;

/// Sums up the rows, in rising order of generation, of one of `islands` islands.
pub fn island(name: String, rows: &[Row], islands: usize) -> Island {
    let stretches = (STRETCHES_OF_ALL_ISLANDS / islands).clamp(1, STRETCHES_MAX);
    let curve = |value: fn(&Row) -> Option<f64>| {
        let samples: Vec<_> = (rows.iter())
            .filter_map(|row| Some((row.generation, value(row)?)))
            .collect();
        points(&samples, stretches as u32)
    };
    Island {
        name,
        generations: (rows.first().zip(rows.last()))
            .map(|(first, last)| [first.generation, last.generation]),
        rows: rows.len(),
        yardstick: rows.iter().rev().find_map(|row| row.yardstick),
        median_speed: gens::median_speed(rows).unwrap_or(0.0),
        tank_steps: (rows.iter())
            .map(|row| row.steps_per_second * row.play_seconds)
            .sum(),
        play_seconds: rows.iter().map(|row| row.play_seconds).sum(),
        curves: Curves {
            yardstick: curve(|row| row.yardstick.map(|[won, ..]| won)),
            ladder: curve(|row| row.ladder.as_ref().map(|ladder| ladder.score)),
            best: curve(|row| Some(row.best)),
            mean: curve(|row| Some(row.mean)),
            speed: curve(|row| Some(row.steps_per_second)),
        },
    }
}

/// One point for each stretch of generations. Each keeps its extremes, so no spike is lost.
///
/// Most learning happens early, so stretches start at one generation and grow by a fixed share
/// until they reach their even width. The same points then serve a logarithmic axis too.
fn points(mut samples: &[(u32, f64)], stretches: u32) -> Vec<Point> {
    let (Some(&(origin, _)), Some(&(end, _))) = (samples.first(), samples.last()) else {
        return Vec::new();
    };
    let even_width = end.saturating_sub(origin) / stretches;
    let mut points = Vec::new();
    while let Some(&(first, _)) = samples.first() {
        let early_width = first.saturating_sub(origin) / stretches.div_ceil(10);
        let last = first.saturating_add(even_width.min(early_width));
        let count = (samples.iter())
            .take_while(|&&(generation, _)| generation <= last)
            .count();
        let (stretch, rest) = samples.split_at(count);
        let values = || stretch.iter().map(|&(_, value)| value);
        points.push(Point(
            first,
            stretch[count - 1].0,
            shortened(values().map(|value| value / count as f64).sum()),
            shortened(values().fold(f64::INFINITY, f64::min)),
            shortened(values().fold(f64::NEG_INFINITY, f64::max)),
        ));
        samples = rest;
    }
    points
}

/// Keeps five significant digits, which halves the JSON.
fn shortened(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_short_run_keeps_every_generation() {
        let samples: Vec<_> = (50..250)
            .map(|number| (number, f64::from(number)))
            .collect();
        let expected: Vec<_> = (samples.iter())
            .map(|&(number, value)| Point(number, number, value, value, value))
            .collect();
        assert_eq!(points(&samples, 300), expected);
    }

    #[test]
    fn a_long_run_keeps_its_start_and_its_spikes() {
        let mut samples: Vec<_> = (0..200_000).map(|number| (number, 1.0)).collect();
        samples[123_456].1 = -7.0;
        let points = points(&samples, 300);
        assert!(points.len() < 500, "{}", points.len());
        assert_eq!(points[20], Point(20, 20, 1.0, 1.0, 1.0));
        let spikes: Vec<_> = points.iter().filter(|point| point.3 == -7.0).collect();
        let [&Point(first, last, mean, _, high)] = spikes[..] else {
            panic!("{spikes:?}");
        };
        assert!((first..=last).contains(&123_456));
        assert!((mean - (1.0 - 8.0 / f64::from(last - first + 1))).abs() < 1e-4);
        assert_eq!(high, 1.0);
    }

    proptest! {
        #![proptest_config(crate::formats::testing::seeded())]

        #[test]
        fn each_sample_lies_in_exactly_one_point(
            samples in prop::collection::btree_map(any::<u32>(), -9999..9999_i32, 0..200),
            stretches in 1..50_u32,
        ) {
            let samples: Vec<_> = samples.into_iter().map(|(at, value)| (at, f64::from(value))).collect();
            let points = points(&samples, stretches);
            for (at, value) in samples {
                let holders: Vec<_> = points.iter().filter(|point| (point.0..=point.1).contains(&at)).collect();
                prop_assert_eq!(holders.len(), 1);
                prop_assert!((holders[0].3..=holders[0].4).contains(&value));
            }
        }
    }
}
