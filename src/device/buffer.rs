//! Memory on a device, and the pointers to it that kernels' arguments hold.

use std::marker::PhantomData;
use std::ops::Range;

use anyhow::{Context, Result};
use bytemuck::Pod;

use super::{Backend, Device, card};

/// Values in a device's memory. Indexing past the end is a bug, and panics.
pub struct Buffer<'device, Value> {
    length: usize,
    storage: Storage<'device>,
    values: PhantomData<Value>,
}

enum Storage<'device> {
    Host(Vec<Aligned>),
    Card(card::Memory<'device>),
}

/// Kernels may load 16 bytes at once, on either device.
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
struct Aligned([u8; 16]);

/// A kernel's `const Value*`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Pointer<Value>(u64, PhantomData<Value>);

/// A kernel's `Value*`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct PointerMut<Value>(u64, PhantomData<Value>);

impl<Value> Pointer<Value> {
    /// As a kernel's `const void*`.
    pub fn erased(self) -> Pointer<u8> {
        Pointer(self.0, PhantomData)
    }
}

impl Device {
    /// A buffer of `length` values whose bytes are all zero.
    pub fn zeros<Value: Pod>(&self, length: usize) -> Result<Buffer<'_, Value>> {
        let bytes = length * size_of::<Value>();
        let storage = match &self.backend {
            Backend::Cpu(_) => bytemuck::try_zeroed_vec(bytes.div_ceil(size_of::<Aligned>()))
                .map(Storage::Host)
                .ok(),
            Backend::Card(card) => card.zeros(bytes)?.map(Storage::Card),
        };
        let storage = storage.with_context(|| {
            format!(
                "the device has no room for another {:.1} MB; free its memory, or lower --pop or --cap",
                bytes as f64 / 1e6
            )
        })?;
        Ok(Buffer {
            length,
            storage,
            values: PhantomData,
        })
    }

    /// A buffer that holds a copy of `values`.
    pub fn upload<Value: Pod>(&self, values: &[Value]) -> Result<Buffer<'_, Value>> {
        let mut buffer = self.zeros(values.len())?;
        buffer.write(0, values)?;
        Ok(buffer)
    }
}

impl<Value: Pod> Buffer<'_, Value> {
    /// Points at value number `index`, for as long as the buffer lives.
    pub fn pointer(&self, index: usize) -> Pointer<Value> {
        let start = match &self.storage {
            Storage::Host(memory) => memory.as_ptr().expose_provenance() as u64,
            Storage::Card(memory) => memory.address(),
        };
        Pointer(start + self.bytes(index..index).start as u64, PhantomData)
    }

    pub fn pointer_mut(&mut self, index: usize) -> PointerMut<Value> {
        let start = match &mut self.storage {
            Storage::Host(memory) => memory.as_mut_ptr().expose_provenance() as u64,
            Storage::Card(memory) => memory.address(),
        };
        PointerMut(start + self.bytes(index..index).start as u64, PhantomData)
    }

    /// Overwrites the values from number `first` on.
    pub fn write(&mut self, first: usize, values: &[Value]) -> Result<()> {
        let range = self.bytes(first..first + values.len());
        let bytes: &[u8] = bytemuck::cast_slice(values);
        match &mut self.storage {
            Storage::Host(memory) => bytemuck::cast_slice_mut(memory)[range].copy_from_slice(bytes),
            Storage::Card(memory) => memory.write(range.start, bytes)?,
        }
        Ok(())
    }

    /// A copy of some of the values.
    pub fn read(&self, values: Range<usize>) -> Result<Vec<Value>> {
        let mut copy = vec![Value::zeroed(); values.len()];
        let range = self.bytes(values);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut copy);
        match &self.storage {
            Storage::Host(memory) => bytes.copy_from_slice(&bytemuck::cast_slice(memory)[range]),
            Storage::Card(memory) => memory.read(range.start, bytes)?,
        }
        Ok(copy)
    }

    /// A copy of all the values.
    pub fn download(&self) -> Result<Vec<Value>> {
        self.read(0..self.length)
    }

    /// Sets every byte to zero.
    pub fn clear(&mut self) -> Result<()> {
        match &mut self.storage {
            Storage::Host(memory) => bytemuck::fill_zeroes(memory),
            Storage::Card(memory) => memory.clear()?,
        }
        Ok(())
    }

    fn bytes(&self, values: Range<usize>) -> Range<usize> {
        assert!(values.start <= values.end && values.end <= self.length);
        values.start * size_of::<Value>()..values.end * size_of::<Value>()
    }
}
