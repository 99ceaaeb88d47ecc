//! Device memory that the crate owns: tensors and workspaces.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, result};

use crate::{Element, Error, Result, Status, host};

/// A slice that can be dropped on any thread.
///
/// cudarc frees a slice in whichever CUDA context is current. The default streams belong to that
/// context, so the free would miss the work that it must follow, or fail where there is none.
#[derive(Debug)]
pub(crate) struct Memory<T> {
    _owner: BindOnDrop, // fields drop in order
    pub slice: CudaSlice<T>,
}

#[derive(Debug)]
struct BindOnDrop(Arc<CudaContext>);

impl Drop for BindOnDrop {
    fn drop(&mut self) {
        self.0.record_err(self.0.bind_to_thread());
    }
}

impl<T> From<CudaSlice<T>> for Memory<T> {
    fn from(slice: CudaSlice<T>) -> Self {
        Self {
            _owner: BindOnDrop(slice.context().clone()),
            slice,
        }
    }
}

// cudarc's own forms of these need its DeviceRepr, which the half types have only under a feature
// that the application may not want.
impl<T: Element> Memory<T> {
    /// The elements are not initialised.
    pub fn allocate(stream: &Arc<CudaStream>, len: usize) -> Result<Self> {
        let context = stream.context();
        context.bind_to_thread()?;
        let bytes = len.saturating_mul(size_of::<T>()).max(1); // cuMemAlloc refuses zero
        // SAFETY: the context is current, and the slice frees the memory as it was allocated.
        unsafe {
            let data = if context.has_async_alloc() {
                result::malloc_async(stream.cu_stream(), bytes)
            } else {
                result::malloc_sync(bytes)
            };
            let data = data.map_err(|error| {
                let ordinal = context.ordinal();
                let message =
                    format!("CUDA device {ordinal} cannot allocate {bytes} bytes: {error}");
                Error::new(Status::LaunchFailure, message)
            })?;
            Ok(stream.upgrade_device_ptr(data, len).into())
        }
    }

    pub fn zeros(stream: &Arc<CudaStream>, len: usize) -> Result<Self> {
        let mut memory = Self::allocate(stream, len)?;
        let bytes = memory.slice.num_bytes();
        let (data, guard) = memory.slice.device_ptr_mut(stream);
        // SAFETY: the slice has that many bytes, and zero bytes are a value of every element.
        unsafe { result::memset_d8_async(data, 0, bytes, stream.cu_stream()) }?;
        drop(guard);
        Ok(memory)
    }

    pub fn upload(stream: &Arc<CudaStream>, values: &[T]) -> Result<Self> {
        let mut memory = Self::allocate(stream, values.len())?;
        let (data, guard) = memory.slice.device_ptr_mut(stream);
        // SAFETY: the slice is as long as `values`, which may be pinned and so are waited for.
        unsafe { result::memcpy_htod_async(data, values, stream.cu_stream()) }?;
        drop(guard);
        stream.synchronize()?;
        Ok(memory)
    }

    pub fn download(&self) -> Result<Vec<T>> {
        let stream = self.slice.stream();
        let mut values = host::zeros(self.slice.len())?;
        stream.context().bind_to_thread()?;
        let (data, guard) = self.slice.device_ptr(stream);
        // SAFETY: `values` is as long as the slice, and is not touched until the copy is done.
        unsafe { result::memcpy_dtoh_async(&mut values, data, stream.cu_stream()) }?;
        drop(guard);
        stream.synchronize()?;
        Ok(values)
    }
}
