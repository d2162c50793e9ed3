//! What a run tells whoever watches it.

use std::path::{Path, PathBuf};

use crate::engine::Footprint;
use crate::formats::net::Shape;
use crate::formats::record::{Role, Training};
use crate::formats::settings::Settings;
use crate::formats::state::{Header, Trailer};
use crate::formats::{exam, gens};

/// How a run stands before its first generation.
#[derive(Debug)]
pub struct Opening {
    pub settings: Settings,
    pub kernel_summary: String,
    pub footprint: Footprint,
    pub resumed: Option<Resumed>,
    pub unusable: Vec<Unusable>,
    /// How many champions each flag brought in, if it named any.
    pub imported: Option<usize>,
    pub migrated: Option<usize>,
    pub rungs: usize,
    pub hall_count: u32,
    pub mending: Option<gens::Mending>,
}

/// A loaded state, as its file described it.
#[derive(Debug)]
pub struct Resumed {
    pub path: PathBuf,
    pub header: Header,
    pub trailer: Option<Trailer>,
}

/// A champion that the run goes on without.
#[derive(Debug)]
pub struct Unusable {
    pub role: Role,
    pub path: PathBuf,
    pub cause: anyhow::Error,
}

#[derive(Debug)]
pub enum Event<'run> {
    /// A generation's row, and the work up to and including it.
    Evolved(&'run gens::Row, &'run Training),
    /// The same under `--bench`, where only the row's number and timings mean anything.
    Rehearsed(&'run gens::Row, &'run Training),
    /// No more generations will be played.
    Trained {
        generations: u32,
        seconds: f64,
    },
    Exported {
        path: &'run Path,
        shape: Shape,
    },
    /// The last `rungs` rows are the champion's against the ladder.
    Examined {
        path: &'run Path,
        rows: &'run [exam::Row],
        rungs: usize,
    },
    Saved {
        path: &'run Path,
        generation: u32,
    },
    /// Something failed that the run can do without.
    Warning(anyhow::Error),
}
