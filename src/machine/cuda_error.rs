//! The values of the fact `cuda_error` that mean something to the doctor, named as in cuda.h.

pub const SUCCESS: i32 = 0;
pub const OUT_OF_MEMORY: i32 = 2;
pub const STUB_LIBRARY: i32 = 34;
pub const INSUFFICIENT_DRIVER: i32 = 35;
pub const CALL_REQUIRES_NEWER_DRIVER: i32 = 36;
pub const DEVICE_UNAVAILABLE: i32 = 46;
pub const NO_DEVICE: i32 = 100;
pub const INVALID_DEVICE: i32 = 101;
pub const INVALID_IMAGE: i32 = 200;
pub const NO_BINARY_FOR_GPU: i32 = 209;
pub const INVALID_PTX: i32 = 218;
pub const JIT_COMPILER_NOT_FOUND: i32 = 221;
pub const UNSUPPORTED_PTX_VERSION: i32 = 222;
pub const SYSTEM_NOT_READY: i32 = 802;
pub const SYSTEM_DRIVER_MISMATCH: i32 = 803;
pub const COMPAT_NOT_SUPPORTED_ON_DEVICE: i32 = 804;
pub const UNKNOWN: i32 = 999;
