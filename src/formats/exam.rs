//! The exam file.
