//! The work of `fleet`.
