//! The files of a fleet folder.
