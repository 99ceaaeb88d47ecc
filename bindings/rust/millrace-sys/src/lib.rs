// Generated from spec/ by `./run generate`. Do not edit.
//! Millrace's C ABI, under the names of `millrace.h`. The `millrace` crate is the safe API.
#![no_std]
#![allow(non_camel_case_types)]

mod version;

use core::ffi::{c_char, c_void};
use core::mem::offset_of;

pub use version::{MILLRACE_ABI_VERSION, MILLRACE_VERSION};

/// The call succeeded.
pub const MILLRACE_STATUS_SUCCESS: i32 = 0;
/// A data pointer is not aligned to its element.
pub const MILLRACE_STATUS_MISALIGNED_OPERAND: i32 = 1;
/// A shape, stride, pointer, device or option is wrong.
pub const MILLRACE_STATUS_INVALID_PROBLEM: i32 = 2;
/// The problem is well formed, but its dtype, device or size is not offered.
pub const MILLRACE_STATUS_UNSUPPORTED: i32 = 3;
/// The workspace is smaller than the op's workspace size.
pub const MILLRACE_STATUS_WORKSPACE_TOO_SMALL: i32 = 4;
/// CUDA or the host refused the work. Outputs may be partly written.
pub const MILLRACE_STATUS_LAUNCH_FAILURE: i32 = 5;
/// There is no usable CUDA device or driver.
pub const MILLRACE_STATUS_NO_DEVICE: i32 = 6;

/// Ordinary host memory.
pub const MILLRACE_DEVICE_CPU: i32 = 1;
/// The memory of a CUDA device.
pub const MILLRACE_DEVICE_CUDA: i32 = 2;
/// Pinned host memory, which goes with any device.
pub const MILLRACE_DEVICE_CUDA_HOST: i32 = 3;
/// Managed memory, which goes with any device.
pub const MILLRACE_DEVICE_CUDA_MANAGED: i32 = 13;

/// The element at d I / O, rounded down.
pub const MILLRACE_RESIZE_MODE_NEAREST: i32 = 0;
/// The element at (d + 0.5) I / O, rounded down.
pub const MILLRACE_RESIZE_MODE_NEAREST_EXACT: i32 = 1;
/// Linear interpolation between two elements per axis.
pub const MILLRACE_RESIZE_MODE_LINEAR: i32 = 2;
/// Keys' cubic over four elements per axis, with A = -0.75 (-0.5 with antialias).
pub const MILLRACE_RESIZE_MODE_CUBIC: i32 = 3;
/// The mean of the elements that the output element covers.
pub const MILLRACE_RESIZE_MODE_AREA: i32 = 4;

/// Linear interpolation between two elements per axis.
pub const MILLRACE_SAMPLE_MODE_LINEAR: i32 = 0;
/// The nearest element, with halves rounded to even.
pub const MILLRACE_SAMPLE_MODE_NEAREST: i32 = 1;
/// Keys' cubic over four elements per axis, with A = -0.75.
pub const MILLRACE_SAMPLE_MODE_CUBIC: i32 = 2;

/// Zero.
pub const MILLRACE_PADDING_ZEROS: i32 = 0;
/// The nearest element of the image.
pub const MILLRACE_PADDING_BORDER: i32 = 1;
/// The image, mirrored about its edges.
pub const MILLRACE_PADDING_REFLECTION: i32 = 2;

/// -1 and 1 are the two edges of the image.
pub const MILLRACE_COORDINATES_NORMALIZED: i32 = 0;
/// The position itself, in elements.
pub const MILLRACE_COORDINATES_PIXEL: i32 = 1;
/// An offset from the output's index, in elements.
pub const MILLRACE_COORDINATES_FLOW: i32 = 2;

/// Addition. Integers wrap.
pub const MILLRACE_COMBINE_SUM: i32 = 0;
/// Multiplication. Integers wrap.
pub const MILLRACE_COMBINE_PROD: i32 = 1;
/// The smaller value. A NaN sticks.
pub const MILLRACE_COMBINE_MIN: i32 = 2;
/// The larger value. A NaN sticks.
pub const MILLRACE_COMBINE_MAX: i32 = 3;
/// log(exp(a) + exp(b)), for floats only.
pub const MILLRACE_COMBINE_LOGSUMEXP: i32 = 4;

/// The dtype bool.
pub const MILLRACE_BOOL: millrace_dtype = millrace_dtype {
    code: 6,
    bits: 8,
    lanes: 1,
};
/// The dtype i8.
pub const MILLRACE_I8: millrace_dtype = millrace_dtype {
    code: 0,
    bits: 8,
    lanes: 1,
};
/// The dtype i16.
pub const MILLRACE_I16: millrace_dtype = millrace_dtype {
    code: 0,
    bits: 16,
    lanes: 1,
};
/// The dtype i32.
pub const MILLRACE_I32: millrace_dtype = millrace_dtype {
    code: 0,
    bits: 32,
    lanes: 1,
};
/// The dtype i64.
pub const MILLRACE_I64: millrace_dtype = millrace_dtype {
    code: 0,
    bits: 64,
    lanes: 1,
};
/// The dtype u8.
pub const MILLRACE_U8: millrace_dtype = millrace_dtype {
    code: 1,
    bits: 8,
    lanes: 1,
};
/// The dtype u16.
pub const MILLRACE_U16: millrace_dtype = millrace_dtype {
    code: 1,
    bits: 16,
    lanes: 1,
};
/// The dtype u32.
pub const MILLRACE_U32: millrace_dtype = millrace_dtype {
    code: 1,
    bits: 32,
    lanes: 1,
};
/// The dtype u64.
pub const MILLRACE_U64: millrace_dtype = millrace_dtype {
    code: 1,
    bits: 64,
    lanes: 1,
};
/// The dtype f16.
pub const MILLRACE_F16: millrace_dtype = millrace_dtype {
    code: 2,
    bits: 16,
    lanes: 1,
};
/// The dtype bf16.
pub const MILLRACE_BF16: millrace_dtype = millrace_dtype {
    code: 4,
    bits: 16,
    lanes: 1,
};
/// The dtype f32.
pub const MILLRACE_F32: millrace_dtype = millrace_dtype {
    code: 2,
    bits: 32,
    lanes: 1,
};
/// The dtype f64.
pub const MILLRACE_F64: millrace_dtype = millrace_dtype {
    code: 2,
    bits: 64,
    lanes: 1,
};

/// Where memory lies. It has the layout of DLPack's DLDevice.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct millrace_device {
    /// One of the device constants.
    pub type_: i32,
    /// The CUDA device's ordinal.
    pub id: i32,
}

const _: () = {
    assert!(size_of::<millrace_device>() == 8);
    assert!(offset_of!(millrace_device, id) == 4);
};

/// The type of an element. It has the layout of DLPack's DLDataType.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct millrace_dtype {
    /// 0 signed, 1 unsigned, 2 float, 4 bfloat, 5 complex, 6 bool.
    pub code: u8,
    /// The width of one lane.
    pub bits: u8,
    /// 1, except in ops that only move elements.
    pub lanes: u16,
}

const _: () = {
    assert!(size_of::<millrace_dtype>() == 4);
    assert!(offset_of!(millrace_dtype, bits) == 1);
    assert!(offset_of!(millrace_dtype, lanes) == 2);
};

/// A strided array. It has the layout of DLPack's DLTensor.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct millrace_tensor {
    /// With byte_offset, the element at index 0. May be NULL when empty.
    pub data: *mut c_void,
    /// Where the data lies.
    pub device: millrace_device,
    /// The number of axes.
    pub ndim: i32,
    /// The type of an element.
    pub dtype: millrace_dtype,
    /// The size of each axis, in host memory.
    pub shape: *const i64,
    /// Each axis's step in elements, in host memory. NULL: compact and row-major.
    pub strides: *const i64,
    /// Added to data.
    pub byte_offset: u64,
}

const _: () = {
    assert!(size_of::<millrace_tensor>() == 48);
    assert!(offset_of!(millrace_tensor, device) == 8);
    assert!(offset_of!(millrace_tensor, ndim) == 16);
    assert!(offset_of!(millrace_tensor, dtype) == 20);
    assert!(offset_of!(millrace_tensor, shape) == 24);
    assert!(offset_of!(millrace_tensor, strides) == 32);
    assert!(offset_of!(millrace_tensor, byte_offset) == 40);
};

/// Where and with what a call runs. NULL means all defaults.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_exec {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// The most CPU threads to use. 0: the library chooses.
    pub threads: i32,
    /// A CUstream or cudaStream_t. NULL: the legacy stream.
    pub stream: *mut c_void,
    /// Scratch memory on the call's device, with any contents and alignment.
    pub workspace: *mut c_void,
    /// Its size.
    pub workspace_bytes: usize,
    /// Receives the cause of a failure, cut to fit and NUL-terminated. May be NULL.
    pub message: *mut c_char,
    /// Its size.
    pub message_bytes: usize,
    /// Where to run when every tensor is pinned or managed. Zero: the CPU.
    pub device: millrace_device,
}

impl Default for millrace_exec {
    fn default() -> Self {
        Self {
            struct_size: 56,
            threads: Default::default(),
            stream: Default::default(),
            workspace: Default::default(),
            workspace_bytes: Default::default(),
            message: Default::default(),
            message_bytes: Default::default(),
            device: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_exec>() == 56);
    assert!(offset_of!(millrace_exec, threads) == 4);
    assert!(offset_of!(millrace_exec, stream) == 8);
    assert!(offset_of!(millrace_exec, workspace) == 16);
    assert!(offset_of!(millrace_exec, workspace_bytes) == 24);
    assert!(offset_of!(millrace_exec, message) == 32);
    assert!(offset_of!(millrace_exec, message_bytes) == 40);
    assert!(offset_of!(millrace_exec, device) == 48);
};

/// The options of histogram. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_histogram_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// Adds to the counts instead of overwriting them.
    pub accumulate: i32,
    /// The left edge of uniform bins.
    pub lower: f64,
    /// Their right edge. Both bounds are zero when range or edges is given.
    pub upper: f64,
}

impl Default for millrace_histogram_options {
    fn default() -> Self {
        Self {
            struct_size: 24,
            accumulate: Default::default(),
            lower: Default::default(),
            upper: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_histogram_options>() == 24);
    assert!(offset_of!(millrace_histogram_options, accumulate) == 4);
    assert!(offset_of!(millrace_histogram_options, lower) == 8);
    assert!(offset_of!(millrace_histogram_options, upper) == 16);
};

/// The options of histogramdd. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_histogramdd_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// Adds to the counts instead of overwriting them.
    pub accumulate: i32,
    /// Must be zero.
    padding0: u32,
    /// How many items of lower are given.
    pub lower_count: i32,
    /// The left edge of uniform bins in each dimension.
    pub lower: [f64; 8],
    /// Must be zero.
    padding1: u32,
    /// How many items of upper are given.
    pub upper_count: i32,
    /// Their right edges. Both lists are empty when range or edges is given.
    pub upper: [f64; 8],
}

impl Default for millrace_histogramdd_options {
    fn default() -> Self {
        Self {
            struct_size: 152,
            accumulate: Default::default(),
            padding0: Default::default(),
            lower_count: Default::default(),
            lower: Default::default(),
            padding1: Default::default(),
            upper_count: Default::default(),
            upper: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_histogramdd_options>() == 152);
    assert!(offset_of!(millrace_histogramdd_options, accumulate) == 4);
    assert!(offset_of!(millrace_histogramdd_options, padding0) == 8);
    assert!(offset_of!(millrace_histogramdd_options, lower_count) == 12);
    assert!(offset_of!(millrace_histogramdd_options, lower) == 16);
    assert!(offset_of!(millrace_histogramdd_options, padding1) == 80);
    assert!(offset_of!(millrace_histogramdd_options, upper_count) == 84);
    assert!(offset_of!(millrace_histogramdd_options, upper) == 88);
};

/// The options of bincount. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_bincount_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// Adds to the counts instead of overwriting them.
    pub accumulate: i32,
}

impl Default for millrace_bincount_options {
    fn default() -> Self {
        Self {
            struct_size: 8,
            accumulate: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_bincount_options>() == 8);
    assert!(offset_of!(millrace_bincount_options, accumulate) == 4);
};

/// The options of minmax. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_minmax_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
}

impl Default for millrace_minmax_options {
    fn default() -> Self {
        Self { struct_size: 4 }
    }
}

const _: () = {
    assert!(size_of::<millrace_minmax_options>() == 4);
};

/// The options of permute. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_permute_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// How many items of perm are given.
    pub perm_count: i32,
    /// The input axis of each output axis; a negative one counts from the end. Empty: the axes
    /// reversed.
    pub perm: [i32; 32],
}

impl Default for millrace_permute_options {
    fn default() -> Self {
        Self {
            struct_size: 136,
            perm_count: Default::default(),
            perm: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_permute_options>() == 136);
    assert!(offset_of!(millrace_permute_options, perm_count) == 4);
    assert!(offset_of!(millrace_permute_options, perm) == 8);
};

/// The options of transpose_in_place. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_transpose_in_place_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
}

impl Default for millrace_transpose_in_place_options {
    fn default() -> Self {
        Self { struct_size: 4 }
    }
}

const _: () = {
    assert!(size_of::<millrace_transpose_in_place_options>() == 4);
};

/// The options of select. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_select_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// The axis to index. A negative one counts from the end.
    pub axis: i32,
    /// The position along it. A negative one counts from the end.
    pub index: i64,
}

impl Default for millrace_select_options {
    fn default() -> Self {
        Self {
            struct_size: 16,
            axis: Default::default(),
            index: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_select_options>() == 16);
    assert!(offset_of!(millrace_select_options, axis) == 4);
    assert!(offset_of!(millrace_select_options, index) == 8);
};

/// The options of resize. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_resize_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// The filter. Integers other than u8 take the nearest modes only.
    pub mode: i32,
    /// Maps the first and last elements onto each other. For linear and cubic only.
    pub align_corners: i32,
    /// Widens the filter when shrinking. For linear and cubic without align_corners.
    pub antialias: i32,
    /// Must be zero.
    padding0: u32,
    /// How many items of step are given.
    pub step_count: i32,
    /// Input elements per output element, for each spatial axis. Empty: from the sizes.
    pub step: [f64; 3],
}

impl Default for millrace_resize_options {
    fn default() -> Self {
        Self {
            struct_size: 48,
            mode: Default::default(),
            align_corners: Default::default(),
            antialias: Default::default(),
            padding0: Default::default(),
            step_count: Default::default(),
            step: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_resize_options>() == 48);
    assert!(offset_of!(millrace_resize_options, mode) == 4);
    assert!(offset_of!(millrace_resize_options, align_corners) == 8);
    assert!(offset_of!(millrace_resize_options, antialias) == 12);
    assert!(offset_of!(millrace_resize_options, padding0) == 16);
    assert!(offset_of!(millrace_resize_options, step_count) == 20);
    assert!(offset_of!(millrace_resize_options, step) == 24);
};

/// The options of resize_backward. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_resize_backward_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// The filter. Integers other than u8 take the nearest modes only.
    pub mode: i32,
    /// Maps the first and last elements onto each other. For linear and cubic only.
    pub align_corners: i32,
    /// Widens the filter when shrinking. For linear and cubic without align_corners.
    pub antialias: i32,
    /// Must be zero.
    padding0: u32,
    /// How many items of step are given.
    pub step_count: i32,
    /// Input elements per output element, for each spatial axis. Empty: from the sizes.
    pub step: [f64; 3],
}

impl Default for millrace_resize_backward_options {
    fn default() -> Self {
        Self {
            struct_size: 48,
            mode: Default::default(),
            align_corners: Default::default(),
            antialias: Default::default(),
            padding0: Default::default(),
            step_count: Default::default(),
            step: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_resize_backward_options>() == 48);
    assert!(offset_of!(millrace_resize_backward_options, mode) == 4);
    assert!(offset_of!(millrace_resize_backward_options, align_corners) == 8);
    assert!(offset_of!(millrace_resize_backward_options, antialias) == 12);
    assert!(offset_of!(millrace_resize_backward_options, padding0) == 16);
    assert!(offset_of!(millrace_resize_backward_options, step_count) == 20);
    assert!(offset_of!(millrace_resize_backward_options, step) == 24);
};

/// The options of grid_sample. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_grid_sample_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// The filter.
    pub mode: i32,
    /// What lies outside the image.
    pub padding: i32,
    /// -1 and 1 are the centres of the corner elements, not their outer edges.
    pub align_corners: i32,
    /// What the grid's numbers mean.
    pub coordinates: i32,
}

impl Default for millrace_grid_sample_options {
    fn default() -> Self {
        Self {
            struct_size: 20,
            mode: Default::default(),
            padding: Default::default(),
            align_corners: Default::default(),
            coordinates: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_grid_sample_options>() == 20);
    assert!(offset_of!(millrace_grid_sample_options, mode) == 4);
    assert!(offset_of!(millrace_grid_sample_options, padding) == 8);
    assert!(offset_of!(millrace_grid_sample_options, align_corners) == 12);
    assert!(offset_of!(millrace_grid_sample_options, coordinates) == 16);
};

/// The options of grid_sample_backward. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_grid_sample_backward_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// The filter.
    pub mode: i32,
    /// What lies outside the image.
    pub padding: i32,
    /// -1 and 1 are the centres of the corner elements, not their outer edges.
    pub align_corners: i32,
    /// What the grid's numbers mean.
    pub coordinates: i32,
}

impl Default for millrace_grid_sample_backward_options {
    fn default() -> Self {
        Self {
            struct_size: 20,
            mode: Default::default(),
            padding: Default::default(),
            align_corners: Default::default(),
            coordinates: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_grid_sample_backward_options>() == 20);
    assert!(offset_of!(millrace_grid_sample_backward_options, mode) == 4);
    assert!(offset_of!(millrace_grid_sample_backward_options, padding) == 8);
    assert!(offset_of!(millrace_grid_sample_backward_options, align_corners) == 12);
    assert!(offset_of!(millrace_grid_sample_backward_options, coordinates) == 16);
};

/// The options of affine_grid. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_affine_grid_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// -1 and 1 are the centres of the corner elements, not their outer edges.
    pub align_corners: i32,
}

impl Default for millrace_affine_grid_options {
    fn default() -> Self {
        Self {
            struct_size: 8,
            align_corners: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_affine_grid_options>() == 8);
    assert!(offset_of!(millrace_affine_grid_options, align_corners) == 4);
};

/// The options of affine_grid_backward. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_affine_grid_backward_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// -1 and 1 are the centres of the corner elements, not their outer edges.
    pub align_corners: i32,
}

impl Default for millrace_affine_grid_backward_options {
    fn default() -> Self {
        Self {
            struct_size: 8,
            align_corners: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_affine_grid_backward_options>() == 8);
    assert!(offset_of!(millrace_affine_grid_backward_options, align_corners) == 4);
};

/// The options of warp_affine. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_warp_affine_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// The filter.
    pub mode: i32,
    /// What lies outside the image.
    pub padding: i32,
    /// -1 and 1 are the centres of the corner elements, not their outer edges.
    pub align_corners: i32,
}

impl Default for millrace_warp_affine_options {
    fn default() -> Self {
        Self {
            struct_size: 16,
            mode: Default::default(),
            padding: Default::default(),
            align_corners: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_warp_affine_options>() == 16);
    assert!(offset_of!(millrace_warp_affine_options, mode) == 4);
    assert!(offset_of!(millrace_warp_affine_options, padding) == 8);
    assert!(offset_of!(millrace_warp_affine_options, align_corners) == 12);
};

/// The options of scan. Every default is zero.
///
/// It may gain fields, so start from `default()`, which sets `struct_size`, and assign to it.
#[non_exhaustive]
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct millrace_scan_options {
    /// The size of the caller's struct.
    pub struct_size: u32,
    /// The axis to scan along. A negative one counts from the end.
    pub axis: i32,
    /// The operator.
    pub combine: i32,
    /// Leaves each value out of its own result, so that the first result is the identity or
    /// initial.
    pub exclusive: i32,
    /// Visits the values from last to first.
    pub reverse: i32,
}

impl Default for millrace_scan_options {
    fn default() -> Self {
        Self {
            struct_size: 20,
            axis: Default::default(),
            combine: Default::default(),
            exclusive: Default::default(),
            reverse: Default::default(),
        }
    }
}

const _: () = {
    assert!(size_of::<millrace_scan_options>() == 20);
    assert!(offset_of!(millrace_scan_options, axis) == 4);
    assert!(offset_of!(millrace_scan_options, combine) == 8);
    assert!(offset_of!(millrace_scan_options, exclusive) == 12);
    assert!(offset_of!(millrace_scan_options, reverse) == 16);
};

unsafe extern "C" {
    /// The library's version, such as "0.1.0".
    pub fn millrace_version() -> *const c_char;
    /// The library serves every program whose [`MILLRACE_ABI_VERSION`] is at most this.
    pub fn millrace_abi_version() -> i32;
    /// A status's name, such as "invalid_problem"; "unknown" for any other number.
    pub fn millrace_status_name(status: i32) -> *const c_char;
    /// The number of usable CUDA devices. `reason`, which may be null, receives why there is none.
    pub fn millrace_cuda_device_count(reason: *mut c_char, reason_bytes: usize) -> i32;

    /// Counts samples into bins, which exactly one of the bounds, range and edges describes.
    pub fn millrace_histogram_run(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        range: *const millrace_tensor,
        edges: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_histogram_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_histogram_can_implement(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        range: *const millrace_tensor,
        edges: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_histogram_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_histogram_workspace_size(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        range: *const millrace_tensor,
        edges: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_histogram_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Counts points into a grid of bins, which exactly one of the bounds, range and edges
    /// describes.
    pub fn millrace_histogramdd_run(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        range: *const millrace_tensor,
        edges: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_histogramdd_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_histogramdd_can_implement(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        range: *const millrace_tensor,
        edges: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_histogramdd_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_histogramdd_workspace_size(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        range: *const millrace_tensor,
        edges: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_histogramdd_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Counts how often each integer from 0 to bins - 1 occurs.
    pub fn millrace_bincount_run(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_bincount_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_bincount_can_implement(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_bincount_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_bincount_workspace_size(
        samples: *const millrace_tensor,
        weights: *const millrace_tensor,
        counts: *const millrace_tensor,
        options: *const millrace_bincount_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Finds the smallest and the largest finite sample, or 0 and 1 where there is none.
    pub fn millrace_minmax_run(
        samples: *const millrace_tensor,
        range: *const millrace_tensor,
        options: *const millrace_minmax_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_minmax_can_implement(
        samples: *const millrace_tensor,
        range: *const millrace_tensor,
        options: *const millrace_minmax_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_minmax_workspace_size(
        samples: *const millrace_tensor,
        range: *const millrace_tensor,
        options: *const millrace_minmax_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Copies a tensor with its axes reordered, bit for bit.
    pub fn millrace_permute_run(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_permute_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_permute_can_implement(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_permute_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_permute_workspace_size(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_permute_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Turns a dense rows x cols matrix into its dense cols x rows transpose in the same memory.
    pub fn millrace_transpose_in_place_run(
        matrix: *const millrace_tensor,
        options: *const millrace_transpose_in_place_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_transpose_in_place_can_implement(
        matrix: *const millrace_tensor,
        options: *const millrace_transpose_in_place_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_transpose_in_place_workspace_size(
        matrix: *const millrace_tensor,
        options: *const millrace_transpose_in_place_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Copies out one index of one axis, bit for bit.
    pub fn millrace_select_run(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_select_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_select_can_implement(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_select_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_select_workspace_size(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_select_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Resamples the spatial axes of a batch of images to the output's size.
    pub fn millrace_resize_run(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_resize_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_resize_can_implement(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_resize_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_resize_workspace_size(
        input: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_resize_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// The gradient of resize with respect to its input, which is its exact adjoint.
    pub fn millrace_resize_backward_run(
        grad_output: *const millrace_tensor,
        grad_input: *const millrace_tensor,
        options: *const millrace_resize_backward_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_resize_backward_can_implement(
        grad_output: *const millrace_tensor,
        grad_input: *const millrace_tensor,
        options: *const millrace_resize_backward_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_resize_backward_workspace_size(
        grad_output: *const millrace_tensor,
        grad_input: *const millrace_tensor,
        options: *const millrace_resize_backward_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Reads a batch of images at the points of a grid.
    pub fn millrace_grid_sample_run(
        input: *const millrace_tensor,
        grid: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_grid_sample_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_grid_sample_can_implement(
        input: *const millrace_tensor,
        grid: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_grid_sample_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_grid_sample_workspace_size(
        input: *const millrace_tensor,
        grid: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_grid_sample_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// The gradients of grid_sample with respect to its images and its grid.
    pub fn millrace_grid_sample_backward_run(
        grad_output: *const millrace_tensor,
        input: *const millrace_tensor,
        grid: *const millrace_tensor,
        grad_input: *const millrace_tensor,
        grad_grid: *const millrace_tensor,
        options: *const millrace_grid_sample_backward_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_grid_sample_backward_can_implement(
        grad_output: *const millrace_tensor,
        input: *const millrace_tensor,
        grid: *const millrace_tensor,
        grad_input: *const millrace_tensor,
        grad_grid: *const millrace_tensor,
        options: *const millrace_grid_sample_backward_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_grid_sample_backward_workspace_size(
        grad_output: *const millrace_tensor,
        input: *const millrace_tensor,
        grid: *const millrace_tensor,
        grad_input: *const millrace_tensor,
        grad_grid: *const millrace_tensor,
        options: *const millrace_grid_sample_backward_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Writes the normalized grid of a batch of affine transforms.
    pub fn millrace_affine_grid_run(
        theta: *const millrace_tensor,
        grid: *const millrace_tensor,
        options: *const millrace_affine_grid_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_affine_grid_can_implement(
        theta: *const millrace_tensor,
        grid: *const millrace_tensor,
        options: *const millrace_affine_grid_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_affine_grid_workspace_size(
        theta: *const millrace_tensor,
        grid: *const millrace_tensor,
        options: *const millrace_affine_grid_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// The gradient of affine_grid with respect to its transforms.
    pub fn millrace_affine_grid_backward_run(
        grad_grid: *const millrace_tensor,
        grad_theta: *const millrace_tensor,
        options: *const millrace_affine_grid_backward_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_affine_grid_backward_can_implement(
        grad_grid: *const millrace_tensor,
        grad_theta: *const millrace_tensor,
        options: *const millrace_affine_grid_backward_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_affine_grid_backward_workspace_size(
        grad_grid: *const millrace_tensor,
        grad_theta: *const millrace_tensor,
        options: *const millrace_affine_grid_backward_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// grid_sample of affine_grid, with no grid in memory.
    pub fn millrace_warp_affine_run(
        input: *const millrace_tensor,
        theta: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_warp_affine_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_warp_affine_can_implement(
        input: *const millrace_tensor,
        theta: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_warp_affine_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_warp_affine_workspace_size(
        input: *const millrace_tensor,
        theta: *const millrace_tensor,
        output: *const millrace_tensor,
        options: *const millrace_warp_affine_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;

    /// Writes the running sum, product, minimum, maximum or logsumexp along one axis.
    pub fn millrace_scan_run(
        input: *const millrace_tensor,
        initial: *const millrace_tensor,
        output: *const millrace_tensor,
        indices: *const millrace_tensor,
        final_: *const millrace_tensor,
        options: *const millrace_scan_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes the same checks. Data pointers may be null.
    pub fn millrace_scan_can_implement(
        input: *const millrace_tensor,
        initial: *const millrace_tensor,
        output: *const millrace_tensor,
        indices: *const millrace_tensor,
        final_: *const millrace_tensor,
        options: *const millrace_scan_options,
        exec: *const millrace_exec,
    ) -> i32;
    /// Makes them too, and gives the bytes that the workspace must hold.
    pub fn millrace_scan_workspace_size(
        input: *const millrace_tensor,
        initial: *const millrace_tensor,
        output: *const millrace_tensor,
        indices: *const millrace_tensor,
        final_: *const millrace_tensor,
        options: *const millrace_scan_options,
        exec: *const millrace_exec,
        bytes: *mut usize,
    ) -> i32;
}
