//! What the generated code needs to work out an output's shape, and to fill in options.

use crate::layout::Shape;
use crate::{Error, Result};

pub(crate) fn join(parts: &[&[usize]]) -> Shape {
    parts.iter().copied().flatten().copied().collect()
}

pub(crate) fn mismatch(op: &str, tensor: &str, pattern: &str, shape: &[usize]) -> Error {
    Error::invalid(format!("{op}: {tensor} must be {pattern}, got {shape:?}"))
}

/// A negative axis counts from the end.
pub(crate) fn resolve_axis(axis: i32, rank: usize) -> Option<usize> {
    let from = if axis < 0 { rank } else { 0 };
    from.checked_add_signed(axis as isize)
        .filter(|&axis| axis < rank)
}

/// The axes before `axis`, and the others.
pub(crate) fn split<'a>(
    op: &str,
    tensor: &str,
    shape: &'a [usize],
    axis: i32,
) -> Result<(&'a [usize], &'a [usize])> {
    let rank = shape.len();
    match resolve_axis(axis, rank) {
        Some(axis) => Ok(shape.split_at(axis)),
        None if rank == 0 => Err(Error::invalid(format!(
            "{op}: {tensor} must have at least one axis, got none"
        ))),
        None => Err(Error::invalid(format!(
            "{op}: axis must be from -{rank} to {} for {tensor} of rank {rank}, got {axis}",
            rank - 1
        ))),
    }
}

/// Returns the count to store. That of a list too long to fit makes the library refuse the call.
pub(crate) fn store_list<T: Copy>(field: &mut [T], items: &[T]) -> i32 {
    let kept = items.len().min(field.len());
    field[..kept].copy_from_slice(&items[..kept]);
    i32::try_from(items.len()).unwrap_or(i32::MAX)
}
