//! The CPU as a device: the tables of `kernels/cpu.cpp`, run on a pool of threads.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::CpuInfo;

/// Items of an item kernel that a thread takes at once, so that asking for them costs little.
const ITEMS_AT_ONCE: u32 = 256;

pub struct Cpu {
    pool: rayon::ThreadPool,
    pub vectors: Vectors,
}

/// Which build of the kernels runs.
#[derive(Clone, Copy)]
pub enum Vectors {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
}

/// `KernelEntry` in `kernels/cpu.cpp`.
#[repr(C)]
pub struct Entry {
    name: *const c_char,
    argument_bytes: u32,
    pub by_teams: bool,
    run: Option<unsafe extern "C" fn(arguments: *const c_void, first: u32, end: u32)>,
}

// Each is the first entry of a table, which ends with an entry that has no name.
unsafe extern "C" {
    static crucible_portable: Entry;
    #[cfg(target_arch = "x86_64")]
    static crucible_avx2: Entry;
}

impl Vectors {
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("popcnt")
        {
            return Self::Avx2;
        }
        Self::Portable
    }

    fn name_and_table(self) -> (&'static str, *const Entry) {
        match self {
            Self::Portable => ("portable", &raw const crucible_portable),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => ("avx2", &raw const crucible_avx2),
        }
    }
}

impl Entry {
    pub fn find(vectors: Vectors, name: &str, argument_bytes: usize) -> Result<&'static Self> {
        let (_, table) = vectors.name_and_table();
        for index in 0.. {
            // SAFETY: the table is constant, and the loop ends at its last entry.
            let entry = unsafe { &*table.add(index) };
            if entry.name.is_null() {
                break;
            }
            // SAFETY: every other entry's name is a string literal.
            if unsafe { CStr::from_ptr(entry.name) }.to_bytes() == name.as_bytes() {
                ensure!(
                    entry.argument_bytes as usize == argument_bytes,
                    "the kernel {name} takes {} bytes of arguments, not {argument_bytes}",
                    entry.argument_bytes
                );
                return Ok(entry);
            }
        }
        bail!("there is no kernel called {name}")
    }
}

impl Cpu {
    pub fn open(threads: Option<usize>, vectors: Vectors) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0))
            .build()
            .context("cannot start the CPU's threads; lower --threads")?;
        Ok(Self { pool, vectors })
    }

    pub fn info(&self) -> CpuInfo {
        CpuInfo {
            threads: self.pool.current_num_threads(),
            vectors: self.vectors.name_and_table().0,
        }
    }

    /// Runs the items and gives the seconds taken, or `None` if `stop` cut the work short.
    pub fn run(
        &self,
        entry: &Entry,
        arguments: *const c_void,
        items: u32,
        stop: &AtomicBool,
    ) -> Option<f64> {
        let started = Instant::now();
        let run = entry.run?;
        let at_once = if entry.by_teams { 1 } else { ITEMS_AT_ONCE };
        let arguments = arguments.expose_provenance();
        // Items are dealt in order as threads come free, like blocks on a card. Their costs differ
        // too much for an even split.
        let next = AtomicU64::new(0);
        let work = || {
            while !stop.load(Ordering::Relaxed) {
                let first = next.fetch_add(at_once.into(), Ordering::Relaxed);
                let end = (first + u64::from(at_once)).min(items.into());
                if first >= end {
                    break;
                }
                let arguments = std::ptr::with_exposed_provenance(arguments);
                // SAFETY: `Entry::find` checked the size of the arguments, which outlive this
                // call, and `Vectors::best` that the processor has this table's instructions.
                unsafe { run(arguments, first as u32, end as u32) };
            }
        };
        if items <= at_once {
            work();
        } else {
            self.pool.broadcast(|_| work());
        }
        (next.into_inner() >= items.into()).then(|| started.elapsed().as_secs_f64())
    }
}
