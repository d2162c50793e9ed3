//! The facts that `build/provenance.rs` compiles in. The Burn probe includes this file by path.

use crate::formats::record::{Source, Toolchain};

/// A fact from the build script, which leaves empty what it does not know.
macro_rules! known {
    ($name:literal) => {
        Some(env!($name))
            .filter(|value| !value.is_empty())
            .map(str::to_owned)
    };
}

pub(super) use known;

pub fn source() -> Source {
    Source {
        program: env!("CARGO_PKG_NAME").to_owned(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: known!("CRUCIBLE_BUILD_COMMIT"),
        dirty: known!("CRUCIBLE_BUILD_DIRTY").and_then(|dirty| dirty.parse().ok()),
        cargo_lock: known!("CRUCIBLE_BUILD_LOCK"),
    }
}

/// The toolchain, as far as Rust goes.
pub fn toolchain() -> Toolchain {
    Toolchain {
        builder: known!("CRUCIBLE_BUILD_BUILDER")
            .and_then(|builder| serde_json::from_value(builder.into()).ok()),
        flake_inputs: known!("CRUCIBLE_BUILD_FLAKE_INPUTS")
            .and_then(|inputs| serde_json::from_str(&inputs).ok())
            .unwrap_or_default(),
        rustc: known!("CRUCIBLE_BUILD_RUSTC"),
        rust_target: known!("CRUCIBLE_BUILD_TARGET"),
        rust_profile: known!("CRUCIBLE_BUILD_PROFILE"),
        rust_flags: Some(known!("CRUCIBLE_BUILD_RUSTFLAGS").unwrap_or_default()),
        ..Toolchain::default()
    }
}
