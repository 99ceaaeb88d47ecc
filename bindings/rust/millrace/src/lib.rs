//! Resize, grid_sample, histogram, scan and permute, on CUDA and the CPU.
//!
//! A function names the op and takes its inputs, methods set its options, and `run` allocates the
//! output on the [`Context`]'s device:
//!
//! ```
//! use millrace::{Context, View};
//!
//! let mut context = Context::cpu()?;
//! let rows = View::new(&[1, 2, 3, 10, 20, 30], &[2, 3])?;
//! let sums = millrace::scan(rows).axis(1).run(&mut context)?;
//! assert_eq!(sums.shape(), [2, 3]);
//! assert_eq!(sums.to_vec()?, [1, 3, 6, 10, 30, 60]);
//! # Ok::<(), millrace::Error>(())
//! ```
//!
//! `run_into` writes to memory of yours instead:
//!
//! ```
//! # let mut context = millrace::Context::cpu()?;
//! let mut counts = [0_i64; 4];
//! millrace::bincount(&[3_u8, 0, 3]).run_into(&mut context, &mut counts)?;
//! assert_eq!(counts, [1, 0, 0, 2]);
//! # Ok::<(), millrace::Error>(())
//! ```
//!
//! A dtype that an op lacks does not compile:
//!
//! ```compile_fail,E0277
//! # let mut context = millrace::Context::cpu()?;
//! let mut counts = [0_i64; 4];
//! millrace::bincount(&[3_f32, 0.0, 3.0]).run_into(&mut context, &mut counts)?;
//! # Ok::<(), millrace::Error>(())
//! ```
//!
//! Nor does an output that is also an input:
//!
//! ```compile_fail,E0502
//! # let mut context = millrace::Context::cpu()?;
//! let mut values = [1_i32, 2, 3];
//! millrace::scan(&values).run_into(&mut context, &mut values)?;
//! # Ok::<(), millrace::Error>(())
//! ```
//!
//! # Features
//!
//! - `cudarc`: `Context::cuda`, and the slices and views of cudarc 0.19 as buffers.
//! - `ndarray`: arrays of ndarray 0.17 as inputs and outputs, and `Array::try_from` for a
//!   [`Tensor`].
//!
//! Each stays on that version. A later one will get a feature of its own.

mod context;
#[cfg(feature = "cudarc")]
mod cuda;
#[cfg(feature = "cudarc")]
mod cuda_memory;
mod element;
mod error;
mod generated;
mod host;
mod layout;
#[cfg(doctest)]
mod must_not_compile;
#[cfg(feature = "ndarray")]
mod ndarray;
mod operand;
mod shapes;
mod sizing;
mod tensor;
mod view;

use std::ffi::CStr;

pub use context::{Context, Device};
pub use element::{Absent, Admits, Element};
pub use error::{Error, Result};
pub use generated::*;
pub use half::{bf16, f16};
pub use millrace_sys as sys;
pub use tensor::Tensor;
pub use view::{Buffer, BufferMut, View, ViewMut};

/// The version of the library that the program has loaded, such as `"0.1.0"`.
pub fn version() -> &'static str {
    // SAFETY: the library returns a static, NUL-terminated string.
    let version = unsafe { CStr::from_ptr(sys::millrace_version()) };
    version.to_str().unwrap_or("unknown")
}

/// The number of usable CUDA devices, or why there is none.
///
/// Ask this before cudarc's `CudaContext::new`, which panics where there is no driver.
pub fn cuda_device_count() -> Result<usize> {
    let mut reason = error::Message::new();
    let (text, bytes) = reason.buffer();
    // SAFETY: `text` has room for `bytes`.
    match unsafe { sys::millrace_cuda_device_count(text, bytes) } {
        ..=0 => Err(reason.into_error(sys::MILLRACE_STATUS_NO_DEVICE)),
        count => Ok(count as usize),
    }
}

#[cfg(all(doctest, feature = "cudarc", feature = "ndarray"))]
#[doc = include_str!("../../../../docs/rust.md")]
struct Manual;
