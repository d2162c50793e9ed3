//! Burn reports most failures by panicking, often on a thread of its own and many times over.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use anyhow::{Result, bail};

const NO_CAUSE: &str = "no cause given";

static FIRST: OnceLock<String> = OnceLock::new();

/// Runs `work`, and turns its failure, or the first panic on any thread, into one sentence.
///
/// The hook stays afterwards. CubeCL's threads cannot be joined and may still touch the driver as
/// it shuts down, which says nothing about a result that is already read. `RUST_BACKTRACE=1` shows
/// every panic and error in full.
pub fn as_error<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let usual = panic::take_hook();
    let verbose = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
    panic::set_hook(Box::new(move |info| {
        FIRST.get_or_init(|| info.payload_as_str().unwrap_or(NO_CAUSE).to_owned());
        if verbose {
            usual(info);
        }
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    let cause = match (FIRST.get(), result) {
        (None, Ok(Ok(value))) => return Ok(value),
        (None, Ok(Err(error))) if verbose => return Err(error),
        (None, Ok(Err(error))) => format!("{error:#}"),
        (first, _) => first.map_or(NO_CAUSE, String::as_str).to_owned(),
    };
    bail!(
        "Burn failed ({}); run `crucible doctor` to check the card and its driver",
        root_of(&cause)
    )
}

/// CubeCL's errors are a page of nested causes and backtraces, and the innermost cause is the news.
fn root_of(error: &str) -> String {
    let causes = error.split("Backtrace:").next().unwrap_or(error);
    let root = causes.rsplit("Caused by:").next().unwrap_or(causes);
    root.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_innermost_cause_is_told() {
        let error = "The device is poisoned\nCaused by:\n  A launch error happened\nCaused by:\n  \
                     cuLaunchKernel failed\n  with status 700\nBacktrace:\nNo backtrace available";
        assert_eq!(root_of(error), "cuLaunchKernel failed with status 700");
        assert_eq!(root_of("out of memory"), "out of memory");
    }
}
