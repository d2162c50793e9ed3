//! The work of `doctor`.
