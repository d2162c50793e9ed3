//! libcuda asked directly, in plain integers.
//!
//! cudarc reads result codes into an enum and panics on a missing symbol, which will not do for a
//! library that is suspected of being broken. Such a library may still crash or hang the process
//! that loads it, so the doctor uses [`Libcuda`] from a child process only.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::path::Path;

use anyhow::Result;
use libloading::Library;

const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;
const NAME_BYTES_MAX: usize = 256;

type Init = unsafe extern "C" fn(c_uint) -> c_int;
type Get = unsafe extern "C" fn(*mut c_int, c_int) -> c_int;
type GetName = unsafe extern "C" fn(*mut c_char, c_int, c_int) -> c_int;
type GetAttribute = unsafe extern "C" fn(*mut c_int, c_int, c_int) -> c_int;

pub struct Libcuda(Library);

impl Libcuda {
    /// Loads a file or, given a bare name, whatever the dynamic loader finds by it.
    pub fn load(name: &Path) -> Result<Self> {
        // SAFETY: loading runs the library's initialisers, which ask nothing of the caller.
        Ok(Self(unsafe { Library::new(name.as_os_str()) }?))
    }

    /// The `CUresult` of starting the driver.
    pub fn init(&self) -> Result<i32> {
        // SAFETY: `Init` is the type that cuda.h declares, and 0 is its only valid argument.
        Ok(unsafe { self.0.get::<Init>("cuInit")?(0) })
    }

    /// The name and capability of card number `ordinal`, if there is one.
    pub fn card(&self, ordinal: i32) -> Option<(String, u32)> {
        let (mut card, mut major, mut minor) = (0, 0, 0);
        let mut name = [0_u8; NAME_BYTES_MAX];
        // SAFETY: the types are those that cuda.h declares, each pointer is to a live local, and
        // the name's length is passed with it.
        let answered = unsafe {
            let get = self.0.get::<Get>("cuDeviceGet").ok()?;
            let get_name = self.0.get::<GetName>("cuDeviceGetName").ok()?;
            let get_attribute = self.0.get::<GetAttribute>("cuDeviceGetAttribute").ok()?;
            get(&raw mut card, ordinal) == 0
                && get_name(name.as_mut_ptr().cast(), NAME_BYTES_MAX as c_int, card) == 0
                && get_attribute(&raw mut major, CAPABILITY_MAJOR, card) == 0
                && get_attribute(&raw mut minor, CAPABILITY_MINOR, card) == 0
        };
        let name = CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy();
        let sm = u32::try_from(major.checked_mul(10)?.checked_add(minor)?).ok()?;
        answered.then(|| (name.into_owned(), sm))
    }
}
