//! `crucible train`, which is also what `crucible` does with no command.

mod flags;
mod lines;
mod printer;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

use crate::console;
use crate::device::Info;
use crate::work::open;
use crate::work::train::{Checked, Event, Job, Opening, Run};
pub use flags::{Arguments, DeviceFlags, LATER_GAME_FLAGS};
pub use lines::describe;
pub use printer::Printer;

/// Shells report a death by signal N as this plus N.
const SIGNAL_EXIT_BASE: u8 = 128;

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    attend(
        arguments.job()?,
        &arguments.machine,
        lines::opening,
        lines::event,
    )
}

/// Does `job` for somebody at a console, who is shown what `greet` and `show` print and may stop
/// it with a signal.
pub fn attend(
    job: Job,
    machine: &DeviceFlags,
    greet: impl FnOnce(&Printer, &Info, &Opening),
    mut show: impl FnMut(&Printer, Event<'_>),
) -> Result<ExitCode> {
    let (gens, writes_files) = (job.gens, job.outputs.named().next().is_some());
    let checked = Checked::new(job)?;
    let device = open::device(machine.device, machine.threads)?;
    let (run, opening) = Run::start(checked, &device)?;
    // Until here there was nothing to save, so a signal simply ended the process.
    let (stop, signal) = listen()?;
    let printer = Printer::start(gens)?;
    greet(&printer, device.info(), &opening);
    let outcome = run.finish(&stop, &mut |event| {
        if matches!(event, Event::Evolved(..) | Event::Rehearsed(..)) {
            printer.advance();
        }
        // With its reader gone, a run goes on only for the sake of its files.
        if !writes_files && console::stdout_failure().is_some() {
            stop.store(true, Ordering::Relaxed);
        }
        show(&printer, event);
    });
    let signal = signal.load(Ordering::Relaxed) as u8;
    if let Some(training) = outcome.as_ref().ok().filter(|_| signal != 0) {
        printer.note(format!(
            "crucible: stopped by a signal after {} of {gens} generations",
            training.completed
        ));
    }
    printer.finish(&stop);
    outcome?;
    Ok(if signal == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(SIGNAL_EXIT_BASE + signal)
    })
}

/// A flag that SIGINT and SIGTERM raise, and the number of the last to come. A second signal does
/// not hurry the exit: `timeout` and process groups deliver two, and the save must outlive both.
fn listen() -> Result<(Arc<AtomicBool>, Arc<AtomicUsize>)> {
    let (stop, signal) = (Arc::default(), Arc::default());
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, Arc::clone(&signal), number as usize)?;
        signal_hook::flag::register(number, Arc::clone(&stop))?;
    }
    // Caught, `ulimit -f` fails the write as a full disk would, instead of killing the run.
    signal_hook::flag::register(SIGXFSZ, Arc::<AtomicBool>::default())?;
    Ok((stop, signal))
}
