use std::marker::PhantomData;

use crate::layout::Layout;
use crate::operand::{Exclusive, Input, Output, Shared, Untyped};
use crate::{Element, Result};

pub trait Sealed {}

/// A run of elements: a slice, an array, a `Vec`, a [`Tensor`](crate::Tensor), or one of cudarc's
/// slices and views.
///
/// A reference to one converts into a view, which has one axis unless it is a tensor's. The trait
/// is sealed, since safety rests on the length being true.
pub trait Buffer: Sealed {
    /// What it holds.
    type Element: Element;

    #[doc(hidden)]
    fn share(&self) -> (Shared<'_>, usize);

    #[doc(hidden)]
    fn layout(&self) -> Layout {
        Layout::vector(self.share().1)
    }
}

/// A [`Buffer`] that can be written.
pub trait BufferMut: Buffer {
    #[doc(hidden)]
    fn lend(&mut self) -> (Exclusive<'_>, usize);
}

macro_rules! host_buffer {
    ($type:ty $(, $length:ident)?) => {
        impl<T $(, const $length: usize)?> Sealed for $type {}

        impl<T: Element $(, const $length: usize)?> Buffer for $type {
            type Element = T;

            fn share(&self) -> (Shared<'_>, usize) {
                (Shared::Host(self.as_ptr().cast(), PhantomData), self.len())
            }
        }

        impl<T: Element $(, const $length: usize)?> BufferMut for $type {
            fn lend(&mut self) -> (Exclusive<'_>, usize) {
                let len = self.len();
                (Exclusive::Host(self.as_mut_ptr().cast(), PhantomData), len)
            }
        }
    };
}

host_buffer!([T]);
host_buffer!([T; N], N);
host_buffer!(Vec<T>);

/// A borrowed tensor on any device, whose shape and strides were checked against its buffer.
///
/// ```
/// use millrace::View;
///
/// let pixels = [0_u8; 24];
/// let channels_last = View::new(&pixels, &[1, 2, 4, 3])?.permuted(&[0, 3, 1, 2])?;
/// assert_eq!(channels_last.shape(), [1, 3, 2, 4]);
/// assert_eq!(channels_last.strides(), [24, 1, 12, 3]);
///
/// let backwards = View::strided(&pixels, &[24], &[-1], 23);
/// assert!(backwards.is_ok());
/// assert!(View::new(&pixels, &[5, 5]).is_err());
/// # Ok::<(), millrace::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct View<'a, T> {
    pub(crate) untyped: Input<'a>,
    element: PhantomData<&'a T>,
}

impl<'a, T: Element> View<'a, T> {
    /// # Safety
    ///
    /// Every element that `layout` names must be a `T` in `memory`.
    pub(crate) unsafe fn from_parts(memory: Shared<'a>, layout: Layout) -> Self {
        Self {
            untyped: Untyped {
                memory,
                layout,
                dtype: T::DTYPE,
            },
            element: PhantomData,
        }
    }

    /// Views the whole buffer as a row-major tensor.
    pub fn new(buffer: &'a (impl Buffer<Element = T> + ?Sized), shape: &[usize]) -> Result<Self> {
        let (memory, len) = buffer.share();
        let layout = Layout::dense(shape, len)?;
        // SAFETY: the layout was checked against the length.
        Ok(unsafe { Self::from_parts(memory, layout) })
    }

    /// Views a part of the buffer. The element at index 0 is `buffer[offset]`, and the strides
    /// count elements; they may be zero or negative.
    pub fn strided(
        buffer: &'a (impl Buffer<Element = T> + ?Sized),
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<Self> {
        let (memory, len) = buffer.share();
        let layout = Layout::strided(shape, strides, offset, len)?;
        // SAFETY: the layout was checked against the length.
        Ok(unsafe { Self::from_parts(memory, layout) })
    }

    /// The same elements, with `axes[i]` as axis `i`. Nothing is copied.
    pub fn permuted(mut self, axes: &[usize]) -> Result<Self> {
        self.untyped.layout = self.untyped.layout.permuted(axes)?;
        Ok(self)
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        self.untyped.shape()
    }

    /// The step of each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        self.untyped.layout.strides()
    }
}

/// A [`View`] that an op may write.
#[derive(Debug)]
pub struct ViewMut<'a, T> {
    pub(crate) untyped: Output<'a>,
    element: PhantomData<&'a mut T>,
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// # Safety
    ///
    /// Every element that `layout` names must be a `T` in `memory`, and none may be named twice.
    pub(crate) unsafe fn from_parts(memory: Exclusive<'a>, layout: Layout) -> Self {
        Self {
            untyped: Untyped {
                memory,
                layout,
                dtype: T::DTYPE,
            },
            element: PhantomData,
        }
    }

    /// Views the whole buffer as a row-major tensor.
    pub fn new(
        buffer: &'a mut (impl BufferMut<Element = T> + ?Sized),
        shape: &[usize],
    ) -> Result<Self> {
        let (memory, len) = buffer.lend();
        let layout = Layout::dense(shape, len)?;
        // SAFETY: the layout is dense, and was checked against the length.
        Ok(unsafe { Self::from_parts(memory, layout) })
    }

    /// As [`View::strided`], but each axis must step over all the finer ones, as it does in any
    /// slice, reversal or permutation of a dense tensor.
    pub fn strided(
        buffer: &'a mut (impl BufferMut<Element = T> + ?Sized),
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<Self> {
        let (memory, len) = buffer.lend();
        let layout = Layout::strided(shape, strides, offset, len)?.distinct()?;
        // SAFETY: the layout was checked against the length, and for overlap.
        Ok(unsafe { Self::from_parts(memory, layout) })
    }

    /// The same elements, with `axes[i]` as axis `i`. Nothing is copied.
    pub fn permuted(mut self, axes: &[usize]) -> Result<Self> {
        self.untyped.layout = self.untyped.layout.permuted(axes)?;
        Ok(self)
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        self.untyped.shape()
    }

    /// The step of each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        self.untyped.layout.strides()
    }
}

impl<'a, B: Buffer + ?Sized> From<&'a B> for View<'a, B::Element> {
    fn from(buffer: &'a B) -> Self {
        // SAFETY: the layout is the buffer's own.
        unsafe { Self::from_parts(buffer.share().0, buffer.layout()) }
    }
}

impl<'a, B: BufferMut + ?Sized> From<&'a mut B> for ViewMut<'a, B::Element> {
    fn from(buffer: &'a mut B) -> Self {
        let layout = buffer.layout();
        // SAFETY: the layout is the buffer's own.
        unsafe { Self::from_parts(buffer.lend().0, layout) }
    }
}

impl<'a, T: Element> From<&View<'a, T>> for View<'a, T> {
    fn from(view: &View<'a, T>) -> Self {
        view.clone()
    }
}

impl<'a, T: Element> From<&'a ViewMut<'_, T>> for View<'a, T> {
    fn from(view: &'a ViewMut<'_, T>) -> Self {
        // SAFETY: the parts are those of a view.
        unsafe { Self::from_parts(view.untyped.memory.share(), view.untyped.layout.clone()) }
    }
}

impl<'a, T: Element> From<&'a mut ViewMut<'_, T>> for ViewMut<'a, T> {
    fn from(view: &'a mut ViewMut<'_, T>) -> Self {
        // SAFETY: the parts are those of a mutable view.
        unsafe { Self::from_parts(view.untyped.memory.reborrow(), view.untyped.layout.clone()) }
    }
}
