//! The gens file.
