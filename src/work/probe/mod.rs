//! The work of `probe`.
