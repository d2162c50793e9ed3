//! Which device to use, and what an open one is.

/// What `--device` asked for.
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

impl std::fmt::Display for Choice {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Auto => write!(formatter, "auto"),
            Self::Cpu => write!(formatter, "cpu"),
            Self::Cuda(ordinal) => write!(formatter, "cuda:{ordinal}"),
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
