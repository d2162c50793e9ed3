//! crucible evolves small nets that duel tanks. `docs/architecture.md` maps the folders.

#[macro_use]
mod console;

mod cli;
mod compat;
mod device;
mod engine;
mod formats;
mod machine;
mod work;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::main()
}
