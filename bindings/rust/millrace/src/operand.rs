//! Views without their element type, so that the path of a call is compiled once.

use std::marker::PhantomData;

#[cfg(feature = "cudarc")]
use cudarc::driver::{CudaView, CudaViewMut};

use crate::layout::Layout;
use crate::sys;

/// Memory that may be read for `'a`.
#[derive(Debug)]
pub enum Shared<'a> {
    Host(*const u8, PhantomData<&'a [u8]>),
    #[cfg(feature = "cudarc")]
    Cuda(CudaView<'a, u8>),
}

/// Memory that nothing else may use for `'a`.
#[derive(Debug)]
pub enum Exclusive<'a> {
    Host(*mut u8, PhantomData<&'a mut [u8]>),
    #[cfg(feature = "cudarc")]
    Cuda(CudaViewMut<'a, u8>),
}

// SAFETY: these stand for `&[T]` and `&mut [T]`, and every element type is Send and Sync.
unsafe impl Send for Shared<'_> {}
// SAFETY: as above.
unsafe impl Sync for Shared<'_> {}
// SAFETY: as above.
unsafe impl Send for Exclusive<'_> {}
// SAFETY: as above.
unsafe impl Sync for Exclusive<'_> {}

impl Clone for Shared<'_> {
    fn clone(&self) -> Self {
        match self {
            Self::Host(data, _) => Self::Host(*data, PhantomData),
            #[cfg(feature = "cudarc")]
            Self::Cuda(view) => Self::Cuda(view.slice(..)),
        }
    }
}

impl Exclusive<'_> {
    pub(crate) fn share(&self) -> Shared<'_> {
        match self {
            Self::Host(data, _) => Shared::Host(*data, PhantomData),
            #[cfg(feature = "cudarc")]
            Self::Cuda(view) => Shared::Cuda(view.as_view()),
        }
    }

    pub(crate) fn reborrow(&mut self) -> Exclusive<'_> {
        match self {
            Self::Host(data, _) => Exclusive::Host(*data, PhantomData),
            #[cfg(feature = "cudarc")]
            Self::Cuda(view) => Exclusive::Cuda(view.slice_mut(..)),
        }
    }
}

/// Every element that `layout` names lies in `memory` and has the type `dtype`. In exclusive
/// memory, none is named twice.
#[derive(Clone, Debug)]
pub(crate) struct Untyped<Memory> {
    pub memory: Memory,
    pub layout: Layout,
    pub dtype: sys::millrace_dtype,
}

pub(crate) type Input<'a> = Untyped<Shared<'a>>;
pub(crate) type Output<'a> = Untyped<Exclusive<'a>>;

impl<Memory> Untyped<Memory> {
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// All but the place of the data. The sys crate asserts that `usize` has 64 bits.
    fn describe(&self) -> sys::millrace_tensor {
        let element_bytes = usize::from(self.dtype.bits / 8) * usize::from(self.dtype.lanes);
        sys::millrace_tensor {
            ndim: i32::try_from(self.shape().len()).unwrap_or(i32::MAX),
            dtype: self.dtype,
            shape: self.shape().as_ptr().cast(),
            strides: self.layout.strides().as_ptr().cast(),
            byte_offset: (self.layout.offset() * element_bytes) as u64,
            ..Default::default()
        }
    }
}

pub(crate) enum Access<'a> {
    Read(Shared<'a>),
    Write(Exclusive<'a>),
}

impl Access<'_> {
    pub fn host_pointer(&self) -> Option<*mut u8> {
        match *self {
            Self::Read(Shared::Host(data, _)) => Some(data.cast_mut()),
            Self::Write(Exclusive::Host(data, _)) => Some(data),
            #[cfg(feature = "cudarc")]
            _ => None,
        }
    }
}

/// One tensor of a call, borrowed for its length.
pub(crate) struct Operand<'a> {
    pub tensor: sys::millrace_tensor,
    pub access: Access<'a>,
}

impl Input<'_> {
    pub fn operand(&self) -> Operand<'_> {
        Operand {
            tensor: self.describe(),
            access: Access::Read(self.memory.clone()),
        }
    }
}

impl Output<'_> {
    pub fn operand(&mut self) -> Operand<'_> {
        Operand {
            tensor: self.describe(),
            access: Access::Write(self.memory.reborrow()),
        }
    }
}
