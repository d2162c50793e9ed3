//! The work of `train`.
