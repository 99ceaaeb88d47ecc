// Generated from spec/ by `./run generate`. Do not edit.

mod histogram;
mod permute;
mod resize;
mod sample;
mod scan;

pub use histogram::*;
pub use permute::*;
pub use resize::*;
pub use sample::*;
pub use scan::*;

use crate::element::Sealed;
use crate::{Element, bf16, f16, sys};

/// The kind of an [`Error`](crate::Error).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum Status {
    /// A data pointer is not aligned to its element.
    MisalignedOperand = 1,
    /// A shape, stride, pointer, device or option is wrong.
    InvalidProblem = 2,
    /// The problem is well formed, but its dtype, device or size is not offered.
    Unsupported = 3,
    /// The workspace is smaller than the op's workspace size.
    WorkspaceTooSmall = 4,
    /// CUDA or the host refused the work. Outputs may be partly written.
    LaunchFailure = 5,
    /// There is no usable CUDA device or driver.
    NoDevice = 6,
}

impl Status {
    pub(crate) fn from_code(code: i32) -> Option<Self> {
        match code {
            1 => Some(Self::MisalignedOperand),
            2 => Some(Self::InvalidProblem),
            3 => Some(Self::Unsupported),
            4 => Some(Self::WorkspaceTooSmall),
            5 => Some(Self::LaunchFailure),
            6 => Some(Self::NoDevice),
            _ => None,
        }
    }
}

macro_rules! element {
    ($type:ty, $lane:ident, $lanes:literal) => {
        impl Sealed for $type {}

        impl Element for $type {
            const DTYPE: sys::millrace_dtype = sys::millrace_dtype {
                lanes: $lanes,
                ..sys::$lane
            };
        }
    };
}

element!(bool, MILLRACE_BOOL, 1);
element!(i8, MILLRACE_I8, 1);
element!(i16, MILLRACE_I16, 1);
element!(i32, MILLRACE_I32, 1);
element!(i64, MILLRACE_I64, 1);
element!(u8, MILLRACE_U8, 1);
element!(u16, MILLRACE_U16, 1);
element!(u32, MILLRACE_U32, 1);
element!(u64, MILLRACE_U64, 1);
element!(f16, MILLRACE_F16, 1);
element!(bf16, MILLRACE_BF16, 1);
element!(f32, MILLRACE_F32, 1);
element!(f64, MILLRACE_F64, 1);
element!([bool; 2], MILLRACE_BOOL, 2);
element!([i8; 2], MILLRACE_I8, 2);
element!([i16; 2], MILLRACE_I16, 2);
element!([i32; 2], MILLRACE_I32, 2);
element!([i64; 2], MILLRACE_I64, 2);
element!([u8; 2], MILLRACE_U8, 2);
element!([u16; 2], MILLRACE_U16, 2);
element!([u32; 2], MILLRACE_U32, 2);
element!([u64; 2], MILLRACE_U64, 2);
element!([f16; 2], MILLRACE_F16, 2);
element!([bf16; 2], MILLRACE_BF16, 2);
element!([f32; 2], MILLRACE_F32, 2);
element!([f64; 2], MILLRACE_F64, 2);
element!([bool; 4], MILLRACE_BOOL, 4);
element!([i8; 4], MILLRACE_I8, 4);
element!([i16; 4], MILLRACE_I16, 4);
element!([i32; 4], MILLRACE_I32, 4);
element!([u8; 4], MILLRACE_U8, 4);
element!([u16; 4], MILLRACE_U16, 4);
element!([u32; 4], MILLRACE_U32, 4);
element!([f16; 4], MILLRACE_F16, 4);
element!([bf16; 4], MILLRACE_BF16, 4);
element!([f32; 4], MILLRACE_F32, 4);

// The dtypes of an op with several type variables.
impl<A: Sealed, B: Sealed> Sealed for (A, B) {}
impl<A: Sealed, B: Sealed, C: Sealed> Sealed for (A, B, C) {}
