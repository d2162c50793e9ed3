//! The arguments of the kernels in `kernels/probe`, where each is described.

use crate::device::{Pointer, PointerMut};

const TILE_ROWS: u32 = 4;
const TILE_COLUMNS: u32 = 8;

/// Tiles in a matrix whose columns are a multiple of a tile's.
pub fn tile_count(rows: u32, columns: u32) -> u32 {
    rows.div_ceil(TILE_ROWS) * (columns / TILE_COLUMNS)
}

#[repr(C)]
pub struct Pair {
    pub left: Pointer<f32>,
    pub right: Pointer<f32>,
    pub result: PointerMut<f32>,
    pub size: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layer {
    pub examples: u32,
    pub inputs: u32,
    pub outputs: u32,
}

#[repr(C)]
pub struct Forward {
    pub inputs: Pointer<f32>,
    pub parameters: Pointer<f32>,
    pub outputs: PointerMut<f32>,
    pub layer: Layer,
    pub floor: f32,
}

#[repr(C)]
pub struct Loss {
    pub outputs: Pointer<f32>,
    pub targets: Pointer<f32>,
    pub slopes: PointerMut<f32>,
    pub shares: PointerMut<f32>,
    pub layer: Layer,
}

#[repr(C)]
pub struct Backward {
    pub inputs: Pointer<f32>,
    pub parameters: Pointer<f32>,
    pub output_slopes: Pointer<f32>,
    pub input_slopes: PointerMut<f32>,
    pub layer: Layer,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slices {
    pub count: u32,
    pub stride: u32,
}

#[repr(C)]
pub struct Gradient {
    pub inputs: Pointer<f32>,
    pub output_slopes: Pointer<f32>,
    pub gradients: PointerMut<f32>,
    pub layer: Layer,
    pub slices: Slices,
}

#[repr(C)]
pub struct Moment {
    pub means: PointerMut<f32>,
    pub decay: f32,
    pub correction: f32,
}

#[repr(C)]
pub struct Adam {
    pub gradients: Pointer<f32>,
    pub parameters: PointerMut<f32>,
    pub first: Moment,
    pub second: Moment,
    pub slices: Slices,
    pub learning_rate: f32,
    pub epsilon: f32,
}
