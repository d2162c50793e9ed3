//! Lines on stdout and stderr. Unlike `println!`, these never panic when the reader has gone.

use std::fmt::{self, Arguments};
use std::io::{self, Write};
use std::sync::OnceLock;

/// Prints one line of data on stdout.
macro_rules! say {
    ($($argument:tt)*) => { $crate::console::write_data(format_args!($($argument)*)) };
}

/// Prints one line for people on stderr.
macro_rules! note {
    ($($argument:tt)*) => { $crate::console::write_note(format_args!($($argument)*)) };
}

/// An error in the flags rather than in the work, for which the program exits with 2.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

static STDOUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// The first error that stdout gave, such as a closed pipe or a full disk.
pub fn stdout_failure() -> Option<&'static io::Error> {
    STDOUT_FAILURE.get()
}

pub fn write_data(line: Arguments<'_>) {
    if let Err(error) = writeln!(io::stdout(), "{line}") {
        STDOUT_FAILURE.get_or_init(|| error);
    }
}

pub fn write_note(line: Arguments<'_>) {
    // With stderr gone there is nowhere left to report its failure.
    let _ = writeln!(io::stderr(), "{line}");
}
