//! Islands across machines.

pub mod protocol;
