//! The work of `bench`.
