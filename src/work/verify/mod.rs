//! The work of `verify`.
