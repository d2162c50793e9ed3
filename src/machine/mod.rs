//! Facts about a machine, gathered from its files and programs.

pub mod survey;
