//! The island protocol's rules, as pure functions.

const RUNGS_NEWEST: usize = 4;
const RUNGS_SPREAD: usize = 4;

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
