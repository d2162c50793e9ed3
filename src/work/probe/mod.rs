//! The work of `probe`.

mod data;
