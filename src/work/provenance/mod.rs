//! The work of `provenance`.
