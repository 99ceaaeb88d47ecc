//! Shapes and strides, and the checks on which the crate's safety rests.

use smallvec::SmallVec;

use crate::{Error, Result};

/// Only permute takes more axes than fit inline.
type PerAxis<T> = SmallVec<[T; 8]>;
pub(crate) type Shape = PerAxis<usize>;

/// Where a tensor's elements lie in its buffer, in elements.
#[derive(Clone, Debug)]
pub struct Layout {
    shape: Shape,
    strides: PerAxis<isize>,
    offset: usize,
}

/// The number of elements. Like the library, it refuses a huge shape even when one size is zero.
pub(crate) fn count(shape: &[usize]) -> Result<usize> {
    let fits = shape.iter().try_fold(1_isize, |count, &size| {
        count.checked_mul(isize::try_from(size.max(1)).ok()?)
    });
    match fits {
        Some(_) => Ok(shape.iter().product()),
        None => Err(Error::invalid(format!(
            "the shape {shape:?} has too many elements"
        ))),
    }
}

impl Layout {
    /// Checks nothing. `strides` must be as long as `shape`.
    pub(crate) fn new(shape: &[usize], strides: &[isize], offset: usize) -> Self {
        Self {
            shape: Shape::from_slice(shape),
            strides: PerAxis::from_slice(strides),
            offset,
        }
    }

    pub(crate) fn vector(len: usize) -> Self {
        Self::new(&[len], &[1], 0)
    }

    /// Row-major, and exactly `len` elements.
    pub(crate) fn dense(shape: &[usize], len: usize) -> Result<Self> {
        let count = count(shape)?;
        if count != len {
            let message = format!("the shape {shape:?} needs {count} elements, got {len}");
            return Err(Error::invalid(message));
        }
        let mut strides = PerAxis::from_elem(1, shape.len());
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis] * shape[axis].max(1) as isize;
        }
        Ok(Self {
            shape: Shape::from_slice(shape),
            strides,
            offset: 0,
        })
    }

    /// Any strides that stay within `len` elements.
    pub(crate) fn strided(
        shape: &[usize],
        strides: &[isize],
        offset: usize,
        len: usize,
    ) -> Result<Self> {
        if strides.len() != shape.len() {
            let message = format!("the shape {shape:?} needs a stride per axis, got {strides:?}");
            return Err(Error::invalid(message));
        }
        if count(shape)? == 0 {
            return Ok(Self::new(shape, strides, 0));
        }
        // The sizes' product is below 2^63, so these sums are below 2^127.
        let (mut lowest, mut highest) = (offset as i128, offset as i128);
        for (&size, &stride) in shape.iter().zip(strides) {
            let reach = (size - 1) as i128 * stride as i128;
            lowest += reach.min(0);
            highest += reach.max(0);
        }
        if lowest < 0 || highest >= len as i128 {
            return Err(Error::invalid(format!(
                "the shape {shape:?} with strides {strides:?} at offset {offset} reaches elements \
                 {lowest} to {highest}, but the buffer has {len}"
            )));
        }
        Ok(Self::new(shape, strides, offset))
    }

    /// Passes only if each axis steps over all the finer ones, so that no element is named twice.
    ///
    /// The library refuses only the overlap that it can prove, which leaves room for a data race.
    pub(crate) fn distinct(self) -> Result<Self> {
        if self.shape.contains(&0) {
            return Ok(self);
        }
        let steps = self.strides.iter().map(|stride| stride.unsigned_abs());
        let mut axes: PerAxis<_> = steps
            .zip(&self.shape)
            .filter(|(_, size)| **size > 1)
            .collect();
        axes.sort_unstable();
        let mut reach = 0;
        for (step, size) in axes {
            if step <= reach {
                return Err(Error::invalid(format!(
                    "a mutable view must not overlap or interleave its axes, got the shape {:?} \
                     with strides {:?}",
                    self.shape(),
                    self.strides()
                )));
            }
            reach += step * (size - 1);
        }
        Ok(self)
    }

    pub(crate) fn permuted(&self, axes: &[usize]) -> Result<Self> {
        let rank = self.shape.len();
        if axes.len() != rank || !(0..rank).all(|axis| axes.contains(&axis)) {
            let message = format!("axes must name each of the {rank} axes once, got {axes:?}");
            return Err(Error::invalid(message));
        }
        Ok(Self {
            shape: axes.iter().map(|&axis| self.shape[axis]).collect(),
            strides: axes.iter().map(|&axis| self.strides[axis]).collect(),
            offset: self.offset,
        })
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub(crate) fn strides(&self) -> &[isize] {
        &self.strides
    }

    pub(crate) fn offset(&self) -> usize {
        self.offset
    }
}
