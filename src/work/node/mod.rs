//! The work of `node`.
