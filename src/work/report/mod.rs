//! The work of `report`.
