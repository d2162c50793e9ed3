//! Records, and the commands that make, check and commit them.

mod source;
