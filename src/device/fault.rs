//! Why a card could not be used.

use std::fmt;

use cudarc::driver::DriverError;

/// Found in an error's chain with `downcast_ref`.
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

impl fmt::Display for CardFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CpuOnlyBuild => write!(formatter, "this build has no kernels for any card"),
            Self::NoLibrary => write!(formatter, "no libcuda could be loaded"),
            Self::NoSuchCard { ordinal, count } => {
                write!(
                    formatter,
                    "there is no card {ordinal}: the driver lists {count}"
                )
            }
            Self::NoKernels { name, sm } => {
                write!(
                    formatter,
                    "this build has no kernels for the {name} (sm_{sm})"
                )
            }
            Self::Driver(code) => write!(
                formatter,
                "the NVIDIA driver answered with error {code}; run `crucible doctor`"
            ),
        }
    }
}

impl std::error::Error for CardFault {}

// A `DriverError` asks the driver for its own name when printed, which a stub cannot answer.
impl From<DriverError> for CardFault {
    fn from(error: DriverError) -> Self {
        Self::Driver(error.0 as i32)
    }
}
