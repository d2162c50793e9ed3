//! Opening the device that the user asked for.

use anyhow::Result;

use crate::device::{Choice, Device};

pub fn device(choice: Choice, threads: Option<usize>) -> Result<Device> {
    match choice {
        Choice::Auto | Choice::Cpu => Device::cpu(threads),
        Choice::Cuda(ordinal) => Device::card(ordinal),
    }
}
