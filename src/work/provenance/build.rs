//! What this program knows of its own build.

use crate::formats::record::{Build, Source, Toolchain};

pub fn this_build() -> Build {
    Build {
        source: Source {
            program: env!("CARGO_PKG_NAME").to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            ..Source::default()
        },
        toolchain: Toolchain::default(),
    }
}
