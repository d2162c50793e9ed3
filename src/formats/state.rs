//! The state file.

/// No stored weight is larger than this in size, so no sum in a net can overflow.
pub const WEIGHT_SIZE_MAX: f32 = 1e15;

/// An island between two generations.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// Generations completed.
    pub generation: u32,
    /// `pop` nets, already bred, the last champion first.
    pub population: Vec<f32>,
    /// `cap` nets in slot order; unused slots are zeros.
    pub hall: Vec<f32>,
    pub hall_count: u32,
    pub hall_next: u32,
}
