//! cudarc's streams and memory.
//!
//! cudarc orders the uses of a buffer across streams with events: taking its pointer makes the
//! stream wait for the earlier ones, and dropping the guard that comes with the pointer records the
//! new one. So every guard here outlives the work that it covers.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::thread::{self, ThreadId};

use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice,
    DriverError, SyncOnDrop,
};

use crate::context::{Backend, Names, Outcome, Place, Tensors};
use crate::cuda_memory::Memory;
use crate::operand::{Access, Exclusive, Operand, Shared};
use crate::tensor::Storage;
use crate::view::Sealed;
use crate::{Buffer, BufferMut, Context, Device, Element, Error, Result, Status, Tensor, sys};

/// The handle that means a different stream on each thread.
const PER_THREAD_STREAM: usize = 0x2;

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::new(
            Status::LaunchFailure,
            format!("the CUDA driver failed: {error}"),
        )
    }
}

impl Context {
    /// Enqueues ops on a stream: the default one, the per-thread one, or any other.
    pub fn cuda(stream: Arc<CudaStream>) -> Result<Self> {
        Self::new(Backend::Cuda(Queue {
            stream,
            workspace: None,
            last_thread: None,
        }))
    }

    /// The stream, unless the context runs on the CPU.
    pub fn stream(&self) -> Option<&Arc<CudaStream>> {
        match &self.backend {
            Backend::Cpu { .. } => None,
            Backend::Cuda(queue) => Some(queue.stream()),
        }
    }
}

impl<T: Element> Tensor<T> {
    /// Takes over device memory.
    pub fn from_cuda_slice(slice: CudaSlice<T>, shape: &[usize]) -> Result<Self> {
        Self::from_storage(Storage::Cuda(slice.into()), shape)
    }

    /// The elements, if they are on a CUDA device.
    pub fn as_cuda_slice(&self) -> Option<&CudaSlice<T>> {
        match &self.storage {
            Storage::Host(_) => None,
            Storage::Cuda(memory) => Some(&memory.slice),
        }
    }

    /// Gives up the device memory. It fails for a tensor on the host.
    pub fn into_cuda_slice(self) -> Result<CudaSlice<T>> {
        match self.storage {
            Storage::Host(_) => Err(Error::invalid("the tensor is on the CPU".to_owned())),
            Storage::Cuda(memory) => Ok(memory.slice),
        }
    }
}

// cudarc's own DevicePtr is safe to implement, so its lengths and pointers cannot be trusted.
macro_rules! cuda_buffer {
    ($type:ty) => {
        impl<T> Sealed for $type {}

        impl<T: Element> Buffer for $type {
            type Element = T;

            fn share(&self) -> (Shared<'_>, usize) {
                // SAFETY: any memory can be seen as bytes.
                let bytes = unsafe { self.transmute(self.num_bytes()) };
                (
                    Shared::Cuda(bytes.expect("a buffer holds its own bytes")),
                    self.len(),
                )
            }
        }
    };
    (mutable $type:ty) => {
        cuda_buffer!($type);

        impl<T: Element> BufferMut for $type {
            fn lend(&mut self) -> (Exclusive<'_>, usize) {
                let len = self.len();
                // SAFETY: only the library writes the bytes, and it writes elements of type T.
                let bytes = unsafe { self.transmute_mut(self.num_bytes()) };
                (
                    Exclusive::Cuda(bytes.expect("a buffer holds its own bytes")),
                    len,
                )
            }
        }
    };
}

cuda_buffer!(CudaView<'_, T>);
cuda_buffer!(mutable CudaViewMut<'_, T>);
cuda_buffer!(mutable CudaSlice<T>);

/// A stream and its workspace.
#[derive(Debug)]
pub(crate) struct Queue {
    stream: Arc<CudaStream>,
    workspace: Option<Memory<u8>>,
    last_thread: Option<ThreadId>,
}

impl Queue {
    pub fn stream(&self) -> &Arc<CudaStream> {
        &self.stream
    }

    pub fn device(&self) -> Device {
        Device::Cuda(self.stream.context().ordinal())
    }

    pub fn workspace_bytes(&self) -> usize {
        self.workspace
            .as_ref()
            .map_or(0, |memory| memory.slice.len())
    }

    pub fn grow_workspace(&mut self, bytes: usize) -> Result<()> {
        self.workspace = None; // first, so that the pool can use its memory again
        self.workspace = Some(Memory::allocate(&self.stream, bytes)?);
        Ok(())
    }

    /// cudarc takes the per-thread stream for one stream, and orders nothing on it. When the
    /// context has moved, the last thread's work may still be using the workspace.
    fn follow_thread(&mut self) -> Result<()> {
        if self.stream.cu_stream().addr() == PER_THREAD_STREAM {
            let current = thread::current().id();
            if self.last_thread.is_some_and(|last| last != current) {
                self.stream.context().synchronize()?;
            }
            self.last_thread = Some(current);
        }
        Ok(())
    }

    pub fn enqueue<const N: usize>(
        &mut self,
        names: &Names<N>,
        operands: &mut [Option<Operand<'_>>; N],
        launch: impl FnOnce(Tensors<N>, Place) -> Outcome,
    ) -> Result<Outcome> {
        self.follow_thread()?;
        let (stream, context) = (&*self.stream, self.stream.context());
        context.bind_to_thread()?;
        let device = sys::millrace_device {
            type_: sys::MILLRACE_DEVICE_CUDA,
            id: context.ordinal() as i32,
        };

        let mut tensors = [ptr::null(); N];
        let mut guards = [const { None }; N];
        for (index, operand) in operands.iter_mut().enumerate() {
            let Some(Operand { tensor, access }) = operand else {
                continue;
            };
            let (data, guard) = device_pointer(access, stream).map_err(|got| {
                names.misplaced(index, &format!("on CUDA device {}", device.id), &got)
            })?;
            (tensor.data, tensor.device) = (data as *mut c_void, device);
            (tensors[index], guards[index]) = (&raw const *tensor, Some(guard));
        }
        let workspace_bytes = self.workspace_bytes();
        let workspace = self
            .workspace
            .as_mut()
            .map(|memory| memory.slice.device_ptr_mut(stream));
        context.check_err()?; // cudarc keeps a failed wait to itself

        let place = Place {
            stream: stream.cu_stream().cast(),
            workspace: workspace.as_ref().map_or(0, |(data, _)| *data) as *mut c_void,
            workspace_bytes,
        };
        let outcome = launch(tensors, place);
        drop((guards, workspace));
        Ok(outcome)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // The workspace is freed in the order of this thread's stream. A failure here means that
        // the CUDA context is lost, and its memory with it.
        let _ = self.follow_thread();
    }
}

/// Fails with a description of memory that the stream cannot use.
fn device_pointer<'a>(
    access: &'a mut Access<'_>,
    stream: &'a CudaStream,
) -> std::result::Result<(u64, SyncOnDrop<'a>), String> {
    let check = |owner: &CudaStream| {
        let owner = owner.context();
        if owner == stream.context() {
            return Ok(());
        }
        Err(format!(
            "memory of another CUDA context, on device {}",
            owner.ordinal()
        ))
    };
    match access {
        Access::Read(Shared::Cuda(view)) => check(view.stream()).map(|()| view.device_ptr(stream)),
        Access::Write(Exclusive::Cuda(view)) => {
            check(view.stream()).map(|()| view.device_ptr_mut(stream))
        }
        _ => Err("host memory".to_owned()),
    }
}
