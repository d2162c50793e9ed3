//! Facts about a machine, gathered from its files and programs with no root. Nothing here judges
//! them: that is the doctor's work.

pub mod apt;
mod cards;
mod compiler;
pub mod cuda_error;
pub mod facts;
mod kernel;
pub mod libcuda;
mod os;
pub mod survey;

use std::thread;

use facts::Facts;
pub use survey::host::Host;

/// Whether there is any sign of a card. It runs no program, so it takes no time.
pub fn may_have_card(host: &Host) -> bool {
    let on_bus = survey::pci::cards(host).is_some_and(|slots| !slots.is_empty());
    let signs = [
        "/proc/driver/nvidia",
        "/dev/nvidiactl",
        "/dev/nvhost-gpu",
        "/dev/dxg",
    ];
    on_bus || signs.iter().any(|sign| host.has(sign)) || host.program("nvidia-smi").is_some()
}

/// Everything that the doctor judges.
pub fn gather(host: &Host) -> Facts {
    let mut facts = Facts::default();
    os::gather(host, &mut facts);
    kernel::gather(host, &mut facts);
    apt::gather(host, &mut facts);
    // A stuck driver hangs both of these, so they wait side by side.
    let (listing, library) = thread::scope(|scope| {
        let listing = scope.spawn(|| cards::ask_nvidia_smi(host));
        compiler::gather(host, &mut facts);
        let library = libcuda::gather(host, &mut facts);
        (listing.join().ok().flatten(), library)
    });
    cards::gather(host, listing, library, &mut facts);
    facts
}

#[cfg(test)]
mod tests;
