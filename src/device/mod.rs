//! Cards and the CPU behind one interface: buffers, and launches of the kernels in
//! `kernels/list.h`. All of the program's `unsafe` is here.
//!
//! Work is done in the order in which it is asked for. A card may still be at it when a call
//! returns; reading a buffer waits.
#![allow(unsafe_code)]

mod buffer;
mod card;
mod choice;
mod cpu;
mod fault;
pub mod libcuda;

use std::ffi::CString;
use std::marker::PhantomData;
use std::sync::atomic::AtomicBool;

use anyhow::Result;

pub use buffer::{Buffer, Pointer, PointerMut};
pub use card::{CARD_KERNELS, Resources};
pub use choice::{CardInfo, Choice, CpuInfo, Info};
pub use fault::CardFault;

use card::Card;
use cpu::Cpu;

/// How many cards the driver offers this build: none without a driver or without card kernels.
pub fn card_count() -> usize {
    Card::count().unwrap_or(0)
}

pub struct Device {
    info: Info,
    backend: Backend,
}

enum Backend {
    Cpu(Cpu),
    Card(Card),
}

/// A kernel of one device. `Arguments` is the `#[repr(C)]` twin of the kernel's own struct.
pub struct Kernel<'device, Arguments> {
    target: Target<'device>,
    arguments: PhantomData<fn(&Arguments)>,
}

enum Target<'device> {
    Cpu(&'device Cpu, &'static cpu::Entry),
    Card(card::Function<'device>),
}

impl Device {
    /// The CPU, with one thread a core unless `threads` says otherwise.
    pub fn cpu(threads: Option<usize>) -> Result<Self> {
        Ok(Self::of_cpu(Cpu::open(threads, cpu::Vectors::best())?))
    }

    /// The CPU, as it runs without AVX2.
    #[cfg(test)]
    pub fn portable_cpu() -> Result<Self> {
        Ok(Self::of_cpu(Cpu::open(None, cpu::Vectors::Portable)?))
    }

    fn of_cpu(cpu: Cpu) -> Self {
        Self {
            info: Info::Cpu(cpu.info()),
            backend: Backend::Cpu(cpu),
        }
    }

    /// Card number `ordinal`, with its kernels loaded. The error is a [`CardFault`].
    pub fn card(ordinal: usize) -> Result<Self> {
        let (card, info) = Card::open(ordinal)?;
        Ok(Self {
            info: Info::Card(info),
            backend: Backend::Card(card),
        })
    }

    pub fn info(&self) -> &Info {
        &self.info
    }

    /// Makes later work wait for whatever was launched aside.
    pub fn join(&self) -> Result<()> {
        match &self.backend {
            Backend::Cpu(_) => Ok(()),
            Backend::Card(card) => Ok(card.join()?),
        }
    }

    /// Finds a kernel by its name in `kernels/list.h`.
    pub fn kernel<Arguments>(&self, name: &str) -> Result<Kernel<'_, Arguments>> {
        // Both devices compile one list, so the CPU's table describes a card's kernels too.
        let describe = |vectors| cpu::Entry::find(vectors, name, size_of::<Arguments>());
        let target = match &self.backend {
            Backend::Cpu(cpu) => Target::Cpu(cpu, describe(cpu.vectors)?),
            Backend::Card(card) => {
                let by_teams = describe(cpu::Vectors::Portable)?.by_teams;
                Target::Card(card.function(CString::new(name)?, by_teams)?)
            }
        };
        Ok(Kernel {
            target,
            arguments: PhantomData,
        })
    }
}

/// The time of a launch that may still be running. Read it before timing another.
pub struct Timing<'device> {
    seconds: f64,
    running_on: Option<&'device Card>,
}

impl Timing<'_> {
    /// Waits for the launch.
    pub fn seconds(self) -> Result<f64> {
        Ok(self.seconds + self.running_on.map_or(Ok(0.0), Card::read_stopwatch)?)
    }
}

impl<'device, Arguments> Kernel<'device, Arguments> {
    /// Runs the kernel for each item from 0 to `items`. The kernel is trusted to stay inside the
    /// buffers that `arguments` describes, and items to write to different places.
    pub fn launch(&self, arguments: &Arguments, items: u32) -> Result<()> {
        let arguments = std::ptr::from_ref(arguments).cast();
        match &self.target {
            Target::Cpu(cpu, entry) => {
                cpu.run(entry, arguments, items, &AtomicBool::new(false));
            }
            Target::Card(function) => function.launch(arguments, 0..items)?,
        }
        Ok(())
    }

    /// Like [`Self::launch`], but on a card later work does not wait for it until [`Device::join`].
    pub fn launch_aside(&self, arguments: &Arguments, items: u32) -> Result<()> {
        match &self.target {
            Target::Cpu(..) => self.launch(arguments, items),
            Target::Card(function) => {
                Ok(function.launch_aside(std::ptr::from_ref(arguments).cast(), items)?)
            }
        }
    }

    /// Like [`Self::launch`], but timed, and `None` if `stop` cut the work short. A card cannot be
    /// interrupted, so it is given `slice` items at a time.
    pub fn launch_timed(
        &self,
        arguments: &Arguments,
        items: u32,
        slice: u32,
        stop: &AtomicBool,
    ) -> Result<Option<Timing<'device>>> {
        let arguments = std::ptr::from_ref(arguments).cast();
        let (seconds, running_on) = match &self.target {
            Target::Cpu(cpu, entry) => (cpu.run(entry, arguments, items, stop), None),
            Target::Card(function) => (
                function.launch_timed(arguments, items, slice, stop)?,
                Some(function.card),
            ),
        };
        Ok(seconds.map(|seconds| Timing {
            seconds,
            running_on,
        }))
    }

    /// What the kernel takes of a card; `None` on the CPU.
    pub fn resources(&self) -> Option<Resources> {
        match &self.target {
            Target::Cpu(..) => None,
            Target::Card(function) => Some(function.resources),
        }
    }
}
