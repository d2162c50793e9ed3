//! The champion file.
