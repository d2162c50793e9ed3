//! Cards and the CPU behind one interface.

use anyhow::Result;

/// What `--device` asked for. Parses from and prints as `auto`, `cpu`, `cuda` or `cuda:N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Auto,
    Cpu,
    Cuda(usize),
}

impl std::str::FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            other => other
                .strip_prefix("cuda:")
                .and_then(|ordinal| ordinal.parse().ok())
                .map(Self::Cuda)
                .ok_or_else(|| "use auto, cpu, cuda or cuda:N".to_owned()),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Info {
    Cpu(CpuInfo),
    Card(CardInfo),
}

#[derive(Clone, Debug)]
pub struct CpuInfo {
    pub threads: usize,
    /// `avx2` or `portable`.
    pub vectors: &'static str,
}

#[derive(Clone, Debug)]
pub struct CardInfo {
    pub ordinal: usize,
    pub name: String,
    /// 61 for compute capability 6.1.
    pub sm: u32,
    pub multiprocessors: u32,
    pub clock_mhz: f64,
    pub memory_bytes: u64,
    pub memory_free_bytes: u64,
    /// The newest CUDA that the driver knows, such as `13.0`.
    pub driver_cuda: String,
}

/// Why a card could not be opened. Found in an error's chain with `downcast_ref`.
#[derive(Debug)]
pub enum CardFault {
    /// This build holds no kernels for any card.
    CpuOnlyBuild,
    /// No libcuda could be loaded.
    NoLibrary,
    /// The driver has fewer cards than the ordinal asked for.
    NoSuchCard { ordinal: usize, count: usize },
    /// The build's kernels are for other cards than this one.
    NoKernels { name: String, sm: u32 },
    /// The driver answered with this `CUresult`.
    Driver(i32),
}

pub struct Device;

impl Device {
    /// The CPU, with one thread a core unless `threads` says otherwise.
    pub fn cpu(_threads: Option<usize>) -> Result<Self> {
        todo!()
    }

    /// Card number `ordinal`, with its kernels loaded.
    pub fn card(_ordinal: usize) -> Result<Self> {
        todo!()
    }

    pub fn info(&self) -> &Info {
        todo!()
    }
}
