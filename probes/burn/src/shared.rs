//! crucible's own files, compiled in again so that both probes have the same data, verdicts, lines
//! and record fields. Every sum, gradient and update is Burn's.

// Each file also serves crucible, which uses the rest of it.
#![allow(dead_code, unused_imports)]

#[macro_use]
#[path = "../../../src/console.rs"]
pub mod console;

#[path = "../../../src/work/provenance/compiled.rs"]
pub mod compiled;
#[path = "../../../src/work/probe/data.rs"]
pub mod data;
#[path = "../../../src/work/provenance/host.rs"]
pub mod host;
#[path = "../../../src/work/probe/lines.rs"]
pub mod lines;
#[path = "../../../src/formats/record/origin.rs"]
pub mod record;
