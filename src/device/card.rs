//! An NVIDIA card as a device, through the driver's API. Work goes to its default stream,
//! but for the little that is launched aside.

use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cudarc::driver::sys::{self, CUdevice_attribute, CUevent_flags, CUresult};
use cudarc::driver::{CudaContext, CudaEvent, CudaStream, DriverError, result};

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
    multiprocessors: u32,
    stopwatch: [CudaEvent; 2],
    main: Arc<CudaStream>,
    aside: Arc<CudaStream>,
}

pub struct Function<'card> {
    pub card: &'card Card,
    handle: sys::CUfunction,
    by_teams: bool,
    pub resources: Resources,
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
                multiprocessors: info.multiprocessors,
                stopwatch,
                main: context.default_stream(),
                aside: context.new_stream()?,
            },
            info,
        ))
    }

    pub fn function(&self, name: CString, by_teams: bool) -> Result<Function<'_>> {
        use sys::CUfunction_attribute::{
            CU_FUNC_ATTRIBUTE_NUM_REGS, CU_FUNC_ATTRIBUTE_PTX_VERSION,
        };
        let block = block_threads(by_teams) as i32;
        // SAFETY: the module, and so the handle, stays valid until `self` is dropped.
        unsafe {
            let handle = result::module::get_function(self.module, name)?;
            let attribute = |which| result::function::get_function_attribute(handle, which);
            let blocks = result::occupancy::max_active_block_per_multiprocessor(handle, block, 0)?;
            let resources = Resources {
                sm: attribute(CU_FUNC_ATTRIBUTE_PTX_VERSION)? as u32,
                registers: attribute(CU_FUNC_ATTRIBUTE_NUM_REGS)? as u32,
                resident_blocks: blocks.max(1) as u32,
            };
            Ok(Function {
                card: self,
                handle,
                by_teams,
                resources,
            })
        }
    }

    /// Makes later work wait for whatever was launched aside.
    pub fn join(&self) -> Result<()> {
        Ok(self.main.join(&self.aside)?)
    }

    /// Waits for the launch that was timed last, and gives its seconds.
    pub fn read_stopwatch(&self) -> Result<f64> {
        let [started, finished] = &self.stopwatch;
        Ok(f64::from(started.elapsed_ms(finished)?) / 1e3)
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

fn block_threads(by_teams: bool) -> u32 {
    if by_teams { TEAM_BLOCK } else { ITEM_BLOCK }
}

impl Function<'_> {
    pub fn launch(&self, arguments: *const c_void, items: Range<u32>) -> Result<()> {
        let count = items.len() as u32;
        let blocks = if self.by_teams {
            count.min(self.card.multiprocessors * self.resources.resident_blocks)
        } else {
            count.div_ceil(ITEM_BLOCK)
        };
        self.enqueue(&self.card.main, blocks, arguments, items)
    }

    pub fn launch_aside(&self, arguments: *const c_void, items: u32) -> Result<()> {
        self.card.aside.join(&self.card.main)?;
        self.enqueue(&self.card.aside, items, arguments, 0..items)
    }

    /// Gives the seconds of all slices but the last, which is left running on the stopwatch.
    pub fn launch_timed(
        &self,
        arguments: *const c_void,
        items: u32,
        slice: u32,
        stop: &AtomicBool,
    ) -> Result<Option<f64>> {
        let [started, finished] = &self.card.stopwatch;
        let mut seconds = 0.0;
        for first in (0..items).step_by(slice as usize) {
            if first > 0 {
                seconds += self.card.read_stopwatch()?;
            }
            if stop.load(Ordering::Relaxed) {
                return Ok(None);
            }
            started.record(&self.card.main)?;
            self.launch(arguments, first..items.min(first.saturating_add(slice)))?;
            finished.record(&self.card.main)?;
        }
        Ok(Some(seconds))
    }

    fn enqueue(
        &self,
        stream: &CudaStream,
        blocks: u32,
        arguments: *const c_void,
        mut items: Range<u32>,
    ) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        let (grid, block) = ((blocks, 1, 1), (block_threads(self.by_teams), 1, 1));
        let mut parameters = [
            arguments.cast_mut(),
            (&raw mut items.start).cast(),
            (&raw mut items.end).cast(),
        ];
        // SAFETY: every kernel takes these three parameters, and the size of the first was checked
        // when the kernel was found. The driver copies them before it returns.
        unsafe {
            result::launch_kernel(
                self.handle,
                grid,
                block,
                0,
                stream.cu_stream(),
                &mut parameters,
            )?;
        }
        Ok(())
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
