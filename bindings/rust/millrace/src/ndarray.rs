//! ndarray's arrays as views, with their own strides.

use std::marker::PhantomData;

use ndarray::{
    Array, ArrayBase, ArrayD, ArrayRef, ArrayView, ArrayViewMut, Data, DataMut, Dimension,
};

use crate::layout::Layout;
use crate::operand::{Exclusive, Shared};
use crate::{Element, Error, Result, Tensor, View, ViewMut};

impl<'a, T: Element, D: Dimension> From<ArrayView<'a, T, D>> for View<'a, T> {
    fn from(array: ArrayView<'a, T, D>) -> Self {
        let layout = Layout::new(array.shape(), array.strides(), 0);
        // SAFETY: a view's elements, counted from its pointer, can be read for 'a.
        unsafe { Self::from_parts(Shared::Host(array.as_ptr().cast(), PhantomData), layout) }
    }
}

impl<'a, T: Element, D: Dimension> From<ArrayViewMut<'a, T, D>> for ViewMut<'a, T> {
    fn from(mut array: ArrayViewMut<'a, T, D>) -> Self {
        let memory = Exclusive::Host(array.as_mut_ptr().cast(), PhantomData);
        // SAFETY: a mutable view's elements are distinct, and its own for 'a.
        unsafe { Self::from_parts(memory, Layout::new(array.shape(), array.strides(), 0)) }
    }
}

impl<'a, T: Element, D: Dimension> From<&'a ArrayRef<T, D>> for View<'a, T> {
    fn from(array: &'a ArrayRef<T, D>) -> Self {
        array.view().into()
    }
}

impl<'a, T: Element, D: Dimension> From<&'a mut ArrayRef<T, D>> for ViewMut<'a, T> {
    fn from(array: &'a mut ArrayRef<T, D>) -> Self {
        array.view_mut().into()
    }
}

impl<'a, T: Element, S: Data<Elem = T>, D: Dimension> From<&'a ArrayBase<S, D, T>> for View<'a, T> {
    fn from(array: &'a ArrayBase<S, D, T>) -> Self {
        array.view().into()
    }
}

impl<'a, T: Element, S: DataMut<Elem = T>, D: Dimension> From<&'a mut ArrayBase<S, D, T>>
    for ViewMut<'a, T>
{
    fn from(array: &'a mut ArrayBase<S, D, T>) -> Self {
        array.view_mut().into()
    }
}

/// Takes over a host tensor's memory, or copies from the device. It fails if the ranks differ.
impl<T: Element, D: Dimension> TryFrom<Tensor<T>> for Array<T, D> {
    type Error = Error;

    fn try_from(tensor: Tensor<T>) -> Result<Self> {
        let shape = tensor.shape().to_vec();
        ArrayD::from_shape_vec(&*shape, tensor.into_vec()?)
            .and_then(ArrayD::into_dimensionality)
            .map_err(|_| {
                let rank = D::NDIM.unwrap_or(shape.len());
                Error::invalid(format!("the array must have {rank} axes, got {shape:?}"))
            })
    }
}
