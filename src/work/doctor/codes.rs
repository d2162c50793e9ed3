//! What an error code from libcuda usually means, for when no rule knows better.

use super::{Cause, Finding, Patient};
use crate::machine::cuda_error as error;

pub fn finding(patient: &Patient<'_>) -> Option<Finding> {
    let code = patient.facts.cuda_error?;
    let hidden = patient.facts.cuda_visible_devices.as_ref();
    let (meaning, fix) = match code {
        // The toolkit's rules explain too new a PTX.
        error::SUCCESS | error::UNSUPPORTED_PTX_VERSION => return None,
        error::OUT_OF_MEMORY => (
            "the card is out of memory",
            "stop the other programs that `nvidia-smi` lists",
        ),
        error::INSUFFICIENT_DRIVER | error::CALL_REQUIRES_NEWER_DRIVER => (
            "the driver is too old for the program",
            "move to a newer driver (see `crucible chart`)",
        ),
        error::DEVICE_UNAVAILABLE => (
            "another program has the card to itself",
            "stop it, or change the card's compute mode",
        ),
        error::NO_DEVICE | error::INVALID_DEVICE if hidden.is_some() => (
            "CUDA_VISIBLE_DEVICES hides every card",
            "unset it, or name a card in it",
        ),
        error::NO_DEVICE => (
            "the driver has started no card",
            "read `sudo dmesg` for the reason, and check that you may open /dev/nvidia*",
        ),
        error::INVALID_IMAGE | error::NO_BINARY_FOR_GPU | error::INVALID_PTX => (
            "the program holds no code for this card",
            "build it again for this card (see `crucible which`)",
        ),
        error::JIT_COMPILER_NOT_FOUND => (
            "the driver cannot find libnvidia-ptxjitcompiler",
            "put it beside libcuda, or build machine code for this card",
        ),
        error::SYSTEM_NOT_READY => (
            "the machine's NVSwitch is not ready",
            "start the nvidia-fabricmanager of the driver's version",
        ),
        error::SYSTEM_DRIVER_MISMATCH => (
            "libcuda and the kernel module differ in version",
            "reboot if the driver was just upgraded, and otherwise remove the stray libcuda",
        ),
        error::COMPAT_NOT_SUPPORTED_ON_DEVICE => (
            "a compatibility libcuda cannot serve this card",
            "take the compat folder off the library path",
        ),
        error::UNKNOWN => (
            "nvidia_uvm is stuck or missing, as after a suspend",
            "run `sudo modprobe -r nvidia_uvm; sudo nvidia-modprobe -u -c 0`",
        ),
        _ => (
            "the driver refuses to work",
            "read `sudo dmesg` for the reason, and reboot",
        ),
    };
    let cause = if code == error::SYSTEM_DRIVER_MISMATCH {
        Cause::DriverLibraryMismatch
    } else {
        Cause::CudaError
    };
    Some(cause.error(format!("{meaning} (CUDA error {code})"), fix))
}

/// Whether a program built with a toolkit that has the fault `cause` gets this `code` from it.
pub fn follows_from(code: i32, cause: Cause) -> bool {
    match code {
        error::INSUFFICIENT_DRIVER | error::CALL_REQUIRES_NEWER_DRIVER => {
            cause == Cause::DriverTooOldForToolkit
        }
        error::INVALID_IMAGE | error::NO_BINARY_FOR_GPU | error::INVALID_PTX => matches!(
            cause,
            Cause::ToolkitTooNewForCard
                | Cause::ToolkitTooOldForCard
                | Cause::DriverTooOldForToolkit
                | Cause::PtxTooNewForDriver
        ),
        _ => false,
    }
}
