//! The island protocol's rules, as pure functions: seeds, the ladder and promotion.

use crate::formats::exam;
use crate::formats::fleet::Milestone;
use crate::formats::fleet::lineage::{Challenge, Row};
use crate::formats::fleet::plan::{Island, Plan};
use crate::formats::fleet::segment::SegmentId;
use crate::formats::settings::Settings;

const RUNGS_NEWEST: usize = 4;
const RUNGS_SPREAD: usize = 4;
/// Standard errors by which a champion must beat the newest milestone.
const MARGIN_NEEDED: f64 = 2.0;
const VARIANCE_MIN: f64 = 1e-9;

/// An island's settings. Under the default `--seed` its seed is the protocol's own, and another
/// `--seed` moves every island's by the same amount.
pub fn settings(plan: &Plan, island: Island) -> Settings {
    let name_sum: u32 = island.to_string().bytes().map(u32::from).sum();
    let shift = plan.settings.seed.wrapping_sub(Settings::default().seed);
    Settings {
        seed: (1000 + 97 * (name_sum % 1000)).wrapping_add(shift),
        ..plan.settings.clone()
    }
}

/// The milestones that serve as rungs, oldest first: the newest few, and a few spread evenly over
/// the rest.
pub fn ladder<T>(milestones: &[T]) -> Vec<&T> {
    let (older, newest) = milestones.split_at(milestones.len().saturating_sub(RUNGS_NEWEST));
    if older.len() <= RUNGS_SPREAD {
        return milestones.iter().collect();
    }
    let gaps = RUNGS_SPREAD - 1;
    (0..RUNGS_SPREAD)
        .map(|rung| &older[(rung * (older.len() - 1) + gaps / 2) / gaps])
        .chain(newest)
        .collect()
}

/// A segment's champion, as its exam shows it.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub time: String,
    pub segment: SegmentId,
    pub generation: u32,
    pub yardstick_win: f64,
    /// Its exam against each rung, oldest first.
    pub rungs: Vec<exam::Row>,
}

/// Judges a round's candidates, of whom at most one follows the `promoted` milestones so far.
/// Of equals, the first wins.
pub fn elect(candidates: &[Candidate], promoted: usize) -> Vec<Row> {
    let mut rows: Vec<Row> = candidates.iter().map(unjudged).collect();
    let mut best: Option<(usize, f64)> = None;
    for (index, row) in rows.iter().enumerate() {
        if let Ok(merit) = merit(row)
            && best.is_none_or(|(_, highest)| merit > highest)
        {
            best = Some((index, merit));
        }
    }
    let winner = best.map(|(index, _)| rows[index].segment);
    for row in &mut rows {
        let measure = match row.challenge {
            Some(_) => "margin over the newest milestone",
            None => "yardstick win rate",
        };
        row.reason = match (merit(row), winner) {
            (Err(objection), _) => objection,
            (Ok(_), Some(winner)) if winner != row.segment => {
                format!("{winner} comes first by its {measure}")
            }
            (Ok(_), _) => {
                row.milestone = Some(Milestone::new(promoted + 1, row.segment, row.generation));
                format!("the round's best {measure}")
            }
        };
    }
    rows
}

/// What a champion is ranked by, or why it cannot be promoted.
fn merit(row: &Row) -> Result<f64, String> {
    match &row.challenge {
        None => Ok(row.yardstick_win),
        Some(challenge) if challenge.margin <= MARGIN_NEEDED => Err(format!(
            "it does not beat the newest milestone by over {MARGIN_NEEDED} standard errors"
        )),
        Some(challenge) if challenge.ladder_mean < 0.0 => {
            Err("it loses to the ladder as a whole".to_owned())
        }
        Some(challenge) => Ok(challenge.margin),
    }
}

fn unjudged(candidate: &Candidate) -> Row {
    let lead = |rung: &exam::Row| rung.win - rung.loss;
    let challenge = candidate.rungs.last().map(|newest| {
        let spread = newest.win + newest.loss - lead(newest) * lead(newest);
        let variance = (spread / f64::from(newest.duels)).max(VARIANCE_MIN);
        let leads: f64 = candidate.rungs.iter().map(lead).sum();
        Challenge {
            against: newest.opponent.trim_end_matches(".bin").to_owned(),
            win: newest.win,
            draw: newest.draw,
            loss: newest.loss,
            margin: lead(newest) / variance.sqrt(),
            ladder_mean: leads / candidate.rungs.len() as f64,
        }
    });
    Row {
        time: candidate.time.clone(),
        segment: candidate.segment,
        generation: candidate.generation,
        yardstick_win: candidate.yardstick_win,
        challenge,
        milestone: None,
        reason: String::new(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::formats::fleet::plan::ISLANDS_MAX;

    fn candidate(island: &str, yardstick_win: f64, rungs: &[(f64, f64)]) -> Candidate {
        let rung = |&(win, loss): &(f64, f64)| exam::Row {
            opponent: "M0002-a-g50.bin".to_owned(),
            win,
            draw: 1.0 - win - loss,
            loss,
            duels: 100,
        };
        Candidate {
            time: String::new(),
            segment: format!("x-{island}-0003").parse().unwrap(),
            generation: 150,
            yardstick_win,
            rungs: rungs.iter().map(rung).collect(),
        }
    }

    fn promoted(candidates: &[Candidate]) -> Vec<String> {
        let rows = elect(candidates, 2).into_iter();
        rows.filter_map(|row| Some(row.milestone?.name)).collect()
    }

    #[test]
    fn every_island_has_a_seed_of_its_own() {
        let mut plan = Plan {
            arithmetic: 1,
            islands: ISLANDS_MAX,
            gens: 1,
            exam_eps: 1,
            settings: Settings::default(),
        };
        let seeds = |plan: &Plan| -> BTreeSet<u32> {
            plan.islands()
                .map(|island| settings(plan, island).seed)
                .collect()
        };
        assert_eq!(seeds(&plan).len(), ISLANDS_MAX as usize);
        assert_eq!(seeds(&plan).first(), Some(&10_409));
        plan.settings.seed = 3;
        assert_eq!(seeds(&plan).first(), Some(&10_411));
    }

    #[test]
    fn the_ladder_is_the_newest_four_and_four_spread_over_the_rest() {
        let rungs = |count: u32| -> Vec<u32> {
            ladder(&Vec::from_iter(1..=count))
                .into_iter()
                .copied()
                .collect()
        };
        assert!(rungs(0).is_empty());
        assert_eq!(rungs(8), [1, 2, 3, 4, 5, 6, 7, 8]);
        assert_eq!(rungs(9), [1, 2, 4, 5, 6, 7, 8, 9]);
        assert_eq!(rungs(104), [1, 34, 67, 100, 101, 102, 103, 104]);
    }

    #[test]
    fn with_no_ladder_the_first_best_yardstick_rate_wins() {
        let round =
            [("a", 0.2), ("b", 0.5), ("c", 0.5)].map(|(island, win)| candidate(island, win, &[]));
        assert_eq!(promoted(&round), ["M0003-b-g150"]);
    }

    #[test]
    fn the_margin_is_in_standard_errors() {
        let rows = elect(&[candidate("a", 0.0, &[(0.1, 0.2), (0.5, 0.2)])], 2);
        let challenge = rows[0].challenge.as_ref().unwrap();
        // 0.3 / sqrt((0.7 - 0.09) / 100)
        assert!((challenge.margin - 3.841_106).abs() < 1e-6);
        assert!((challenge.ladder_mean - 0.1).abs() < 1e-12);
        assert_eq!(challenge.against, "M0002-a-g50");
    }

    #[test]
    fn the_widest_margin_that_also_holds_the_ladder_wins() {
        let round = [
            candidate("a", 0.9, &[(0.5, 0.5), (0.5, 0.2)]),
            candidate("b", 0.1, &[(0.5, 0.5), (0.6, 0.2)]),
            candidate("c", 0.9, &[(0.0, 1.0), (0.9, 0.1)]),
        ];
        assert_eq!(promoted(&round), ["M0003-b-g150"]);
    }

    #[test]
    fn a_narrow_win_or_all_draws_promotes_nobody() {
        let round = [
            candidate("a", 1.0, &[(0.4, 0.3)]),
            candidate("b", 1.0, &[(0.0, 0.0)]),
        ];
        assert!(promoted(&round).is_empty());
    }
}
