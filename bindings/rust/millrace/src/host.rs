//! Host memory. A size that comes from the data, as in bincount, must not abort the process.

use std::alloc::{self, Layout};

use crate::{Element, Error, Result, Status};

pub(crate) fn zeros<T: Element>(len: usize) -> Result<Vec<T>> {
    let refuse = || {
        let bytes = len as u128 * size_of::<T>() as u128;
        Error::new(
            Status::LaunchFailure,
            format!("the host cannot allocate {bytes} bytes"),
        )
    };
    if len == 0 {
        return Ok(Vec::new());
    }
    let layout = Layout::array::<T>(len).map_err(|_| refuse())?;
    // SAFETY: the layout is not empty, since no element is.
    let data = unsafe { alloc::alloc_zeroed(layout) };
    if data.is_null() {
        return Err(refuse());
    }
    // SAFETY: the global allocator gave room for `len` elements, and zero bytes are a value of each.
    Ok(unsafe { Vec::from_raw_parts(data.cast(), len, len) })
}
