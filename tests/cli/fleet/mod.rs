//! `crucible fleet`. The tests of `folder` need no outside program; the others are ignored.

mod folder;
mod parallel;
mod rig;
mod slurm;
mod ssh;
