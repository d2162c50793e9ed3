//! The work of `demo`.
