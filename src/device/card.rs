//! An NVIDIA card as a device, through the driver's API. All work goes to its default stream.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::sys::{self, CUdevice_attribute, CUevent_flags, CUresult};
use cudarc::driver::{CudaContext, CudaEvent, DriverError, result};

use super::{CardFault, CardInfo};

type Result<Value> = std::result::Result<Value, CardFault>;

/// The fatbin that nvcc made; empty in a build for the CPU alone.
pub const CARD_KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.fatbin"));

/// Threads in a block, as in `kernels/card.cu`.
const ITEM_BLOCK: u32 = 128;
const TEAM_BLOCK: u32 = 32;

/// Holds raw handles, so it stays on the thread that its context is bound to.
pub struct Card {
    module: sys::CUmodule,
    stopwatch: [CudaEvent; 2],
    context: Arc<CudaContext>,
}

pub struct Function<'card> {
    card: &'card Card,
    handle: sys::CUfunction,
    by_teams: bool,
}

pub struct Memory<'card> {
    address: sys::CUdeviceptr,
    bytes: usize,
    card: PhantomData<&'card Card>,
}

/// What a kernel takes of a multiprocessor.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// The capability that the source was compiled for, which may be below the card's.
    pub sm: u32,
    pub registers: u32,
    pub resident_blocks: u32,
}

impl Card {
    pub fn count() -> Result<usize> {
        if CARD_KERNELS.is_empty() {
            return Err(CardFault::CpuOnlyBuild);
        }
        // SAFETY: this loads libcuda, whose initialisers are harmless. cudarc would panic on the
        // first call if there were none.
        if !unsafe { sys::is_culib_present() } {
            return Err(CardFault::NoLibrary);
        }
        Ok(CudaContext::device_count()? as usize)
    }

    pub fn open(ordinal: usize) -> Result<(Self, CardInfo)> {
        let count = Self::count()?;
        if ordinal >= count {
            return Err(CardFault::NoSuchCard { ordinal, count });
        }
        let context = CudaContext::new(ordinal)?;
        let name = context.name()?;
        let (major, minor) = context.compute_capability()?;
        let sm = (10 * major + minor) as u32;

        // The driver wants the image on an 8-byte boundary, which embedded bytes need not be.
        let image: Vec<u64> = bytemuck::pod_collect_to_vec(CARD_KERNELS);
        // SAFETY: the image is a whole fatbin, and the context is current.
        let module = match unsafe { result::module::load_data(image.as_ptr().cast()) } {
            Err(DriverError(CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU)) => {
                return Err(CardFault::NoKernels { name, sm });
            }
            loaded => loaded?,
        };
        let timing_event = || context.new_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        let stopwatch = [timing_event()?, timing_event()?];

        let mut driver = 0;
        // SAFETY: it writes one integer through a valid pointer.
        unsafe { sys::cuDriverGetVersion(&raw mut driver) }.result()?;
        let (free, total) = result::mem_get_info()?;
        let multiprocessors =
            context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let clock_khz = context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?;
        let info = CardInfo {
            ordinal,
            name,
            sm,
            multiprocessors: multiprocessors as u32,
            clock_mhz: f64::from(clock_khz) / 1e3,
            memory_bytes: total as u64,
            memory_free_bytes: free as u64,
            driver_cuda: format!("{}.{}", driver / 1000, driver % 1000 / 10),
        };
        Ok((
            Self {
                module,
                stopwatch,
                context,
            },
            info,
        ))
    }

    pub fn function(&self, name: &str, by_teams: bool) -> anyhow::Result<Function<'_>> {
        let name = std::ffi::CString::new(name)?;
        // SAFETY: the module stays loaded until `self` is dropped.
        let handle =
            unsafe { result::module::get_function(self.module, name) }.map_err(CardFault::from)?;
        Ok(Function {
            card: self,
            handle,
            by_teams,
        })
    }

    /// Zeroed memory, or `None` if the card has no room for it.
    pub fn zeros(&self, bytes: usize) -> Result<Option<Memory<'_>>> {
        // SAFETY: the memory is cleared below, before anything can read it.
        let address = match unsafe { result::malloc_sync(bytes.max(1)) } {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => return Ok(None),
            allocated => allocated?,
        };
        let mut memory = Memory {
            address,
            bytes,
            card: PhantomData,
        };
        memory.clear()?;
        Ok(Some(memory))
    }
}

impl Drop for Card {
    fn drop(&mut self) {
        // SAFETY: every function borrows the card, so none is left. A failure can change nothing.
        let _ = unsafe { result::module::unload(self.module) };
    }
}

impl Function<'_> {
    fn block(&self) -> u32 {
        if self.by_teams {
            TEAM_BLOCK
        } else {
            ITEM_BLOCK
        }
    }

    pub fn launch(&self, arguments: *const c_void, mut items: Range<u32>) -> Result<()> {
        let count = items.len() as u32;
        let blocks = if self.by_teams {
            count
        } else {
            count.div_ceil(ITEM_BLOCK)
        };
        if blocks == 0 {
            return Ok(());
        }
        let mut parameters = [
            arguments.cast_mut(),
            (&raw mut items.start).cast(),
            (&raw mut items.end).cast(),
        ];
        let stream = result::stream::null();
        // SAFETY: every kernel takes these three parameters, and the size of the first was checked
        // when the kernel was found. The driver copies them before it returns.
        unsafe {
            let (grid, block) = ((blocks, 1, 1), (self.block(), 1, 1));
            result::launch_kernel(self.handle, grid, block, 0, stream, &mut parameters)?;
        }
        Ok(())
    }

    pub fn run_timed(
        &self,
        arguments: *const c_void,
        items: u32,
        slice: u32,
        stop: &AtomicBool,
    ) -> Result<Option<f64>> {
        let [started, finished] = &self.card.stopwatch;
        let stream = self.card.context.default_stream();
        let mut seconds = 0.0;
        for first in (0..items).step_by(slice as usize) {
            if stop.load(Ordering::Relaxed) {
                return Ok(None);
            }
            started.record(&stream)?;
            self.launch(arguments, first..items.min(first.saturating_add(slice)))?;
            finished.record(&stream)?;
            seconds += f64::from(started.elapsed_ms(finished)?) / 1e3;
        }
        Ok(Some(seconds))
    }

    pub fn resources(&self) -> Result<Resources> {
        use sys::CUfunction_attribute::{
            CU_FUNC_ATTRIBUTE_NUM_REGS, CU_FUNC_ATTRIBUTE_PTX_VERSION,
        };
        // SAFETY: the handle is valid while the card is borrowed.
        let ask = |what| unsafe { result::function::get_function_attribute(self.handle, what) };
        let block = self.block() as i32;
        // SAFETY: as above.
        let blocks = unsafe {
            result::occupancy::max_active_block_per_multiprocessor(self.handle, block, 0)
        };
        Ok(Resources {
            sm: ask(CU_FUNC_ATTRIBUTE_PTX_VERSION)? as u32,
            registers: ask(CU_FUNC_ATTRIBUTE_NUM_REGS)? as u32,
            resident_blocks: blocks? as u32,
        })
    }
}

impl Memory<'_> {
    pub fn address(&self) -> u64 {
        self.address
    }

    fn address_of(&self, offset: usize, bytes: usize) -> u64 {
        assert!(offset + bytes <= self.bytes);
        self.address + offset as u64
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<()> {
        // SAFETY: `address_of` keeps the copy inside the allocation.
        Ok(unsafe { result::memcpy_htod_sync(self.address_of(offset, bytes.len()), bytes) }?)
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: `address_of` keeps the copy inside the allocation.
        Ok(unsafe { result::memcpy_dtoh_sync(bytes, self.address_of(offset, bytes.len())) }?)
    }

    pub fn clear(&mut self) -> Result<()> {
        // SAFETY: this covers exactly the allocation.
        Ok(unsafe { result::memset_d8_sync(self.address, 0, self.bytes) }?)
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        // SAFETY: the allocation is freed once, and the driver first waits for work that uses it.
        let _ = unsafe { result::free_sync(self.address) };
    }
}
