//! Where ops run, and the path that every call takes into the library.

use std::ffi::c_void;
use std::{fmt, mem, ptr};

use crate::error::Message;
use crate::operand::Operand;
use crate::tensor::Storage;
use crate::{Element, Error, Result, Status, Tensor, host, layout, sys};
#[cfg(feature = "cudarc")]
use crate::{cuda::Queue, cuda_memory::Memory};

/// Where memory lies, and where a [`Context`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// The host.
    Cpu,
    /// The CUDA device of this ordinal.
    Cuda(usize),
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => formatter.pad("cpu"),
            Self::Cuda(ordinal) => formatter.pad(&format!("cuda:{ordinal}")),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Backend {
    Cpu {
        workspace: Vec<u8>,
    },
    #[cfg(feature = "cudarc")]
    Cuda(Queue),
}

/// The CPU or a CUDA stream, with the scratch memory that ops need there.
///
/// The workspace grows to the largest that a call has needed, and is freed with the context.
/// Threads that run ops at the same time take a context each.
#[derive(Debug)]
pub struct Context {
    pub(crate) backend: Backend,
    threads: i32,
}

impl Context {
    pub(crate) fn new(backend: Backend) -> Result<Self> {
        // SAFETY: it takes nothing, and returns a constant.
        let found = unsafe { sys::millrace_abi_version() };
        if found < sys::MILLRACE_ABI_VERSION {
            let message = format!(
                "the libmillrace.so that was loaded is too old ({}, ABI version {found}); install \
                 {} or later, and put its folder first in LD_LIBRARY_PATH",
                crate::version(),
                sys::MILLRACE_VERSION
            );
            return Err(Error::new(Status::Unsupported, message));
        }
        Ok(Self {
            backend,
            threads: 0,
        })
    }

    /// Runs ops on the CPU. It fails only if the library is older than this crate.
    pub fn cpu() -> Result<Self> {
        Self::new(Backend::Cpu {
            workspace: Vec::new(),
        })
    }

    /// Limits the CPU threads of each call. With 0, the default, the library chooses.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = i32::try_from(threads).unwrap_or(i32::MAX);
        self
    }

    /// Where ops run.
    pub fn device(&self) -> Device {
        match &self.backend {
            Backend::Cpu { .. } => Device::Cpu,
            #[cfg(feature = "cudarc")]
            Backend::Cuda(queue) => queue.device(),
        }
    }

    /// The size of the workspace that the context holds.
    pub fn workspace_bytes(&self) -> usize {
        match &self.backend {
            Backend::Cpu { workspace } => workspace.len(),
            #[cfg(feature = "cudarc")]
            Backend::Cuda(queue) => queue.workspace_bytes(),
        }
    }

    /// Waits for the stream. On the CPU, a call has finished when it returns.
    pub fn synchronize(&self) -> Result<()> {
        match &self.backend {
            Backend::Cpu { .. } => Ok(()),
            #[cfg(feature = "cudarc")]
            Backend::Cuda(queue) => Ok(queue.stream().synchronize()?),
        }
    }

    /// Copies row-major values to the device.
    pub fn tensor<T: Element>(&self, values: &[T], shape: &[usize]) -> Result<Tensor<T>> {
        let storage = match &self.backend {
            Backend::Cpu { .. } => Storage::Host(values.to_vec()),
            #[cfg(feature = "cudarc")]
            Backend::Cuda(queue) => Storage::Cuda(Memory::upload(queue.stream(), values)?),
        };
        Tensor::from_storage(storage, shape)
    }

    /// Allocates a tensor of zeros on the device.
    pub fn zeros<T: Element>(&self, shape: &[usize]) -> Result<Tensor<T>> {
        let len = layout::count(shape)?;
        let storage = match &self.backend {
            Backend::Cpu { .. } => Storage::Host(host::zeros(len)?),
            #[cfg(feature = "cudarc")]
            Backend::Cuda(queue) => Storage::Cuda(Memory::zeros(queue.stream(), len)?),
        };
        Tensor::from_storage(storage, shape)
    }

    /// Allocates an output, which must not reach the user unless an op has overwritten it.
    pub(crate) fn output<T: Element>(&self, shape: &[usize]) -> Result<Tensor<T>> {
        #[cfg(feature = "cudarc")]
        if let Backend::Cuda(queue) = &self.backend {
            let memory = Memory::allocate(queue.stream(), layout::count(shape)?)?;
            return Tensor::from_storage(Storage::Cuda(memory), shape);
        }
        self.zeros(shape)
    }

    /// Runs an op. A workspace that suffices costs no second call to the library.
    ///
    /// The closures get the operands in order (null where one is `None`), and the exec.
    ///
    /// # Safety
    ///
    /// They may write only the operands that come from an `Output`, and only with their dtype.
    pub(crate) unsafe fn call<const N: usize>(
        &mut self,
        names: &Names<N>,
        mut operands: [Option<Operand<'_>>; N],
        run: impl Fn(Tensors<N>, &sys::millrace_exec) -> i32,
        workspace_size: impl Fn(Tensors<N>, &sys::millrace_exec, &mut usize) -> i32,
    ) -> Result<()> {
        let mut message = Message::new();
        let (text, message_bytes) = message.buffer();
        let (threads, mut may_grow) = (self.threads, true);
        let mut launch = |tensors: Tensors<N>, place: Place| {
            let mut exec = sys::millrace_exec::default();
            exec.threads = threads;
            exec.stream = place.stream;
            exec.workspace = place.workspace;
            exec.workspace_bytes = place.workspace_bytes;
            exec.message = text;
            exec.message_bytes = message_bytes;
            match run(tensors, &exec) {
                sys::MILLRACE_STATUS_WORKSPACE_TOO_SMALL if mem::take(&mut may_grow) => {
                    let mut needed = 0;
                    match workspace_size(tensors, &exec, &mut needed) {
                        sys::MILLRACE_STATUS_SUCCESS => Outcome::Needs(needed),
                        code => Outcome::Status(code),
                    }
                }
                code => Outcome::Status(code),
            }
        };
        loop {
            let outcome = match &mut self.backend {
                Backend::Cpu { workspace } => on_host(workspace, names, &mut operands, &mut launch),
                #[cfg(feature = "cudarc")]
                Backend::Cuda(queue) => queue.enqueue(names, &mut operands, &mut launch),
            };
            match outcome? {
                Outcome::Status(sys::MILLRACE_STATUS_SUCCESS) => return Ok(()),
                Outcome::Status(code) => return Err(message.into_error(code)),
                Outcome::Needs(bytes) => self.grow_workspace(bytes)?,
            }
        }
    }

    fn grow_workspace(&mut self, bytes: usize) -> Result<()> {
        match &mut self.backend {
            Backend::Cpu { workspace } => {
                *workspace = Vec::new(); // first, so that the two are never held at once
                *workspace = host::zeros(bytes)?;
            }
            #[cfg(feature = "cudarc")]
            Backend::Cuda(queue) => queue.grow_workspace(bytes)?,
        }
        Ok(())
    }
}

/// An op's name and those of its operands, for messages.
pub(crate) struct Names<const N: usize>(pub &'static str, pub [&'static str; N]);

impl<const N: usize> Names<N> {
    pub fn misplaced(&self, operand: usize, expected: &str, got: &str) -> Error {
        let (op, name) = (self.0, self.1[operand]);
        Error::invalid(format!(
            "{op}: {name} must be {expected} like the context, got {got}"
        ))
    }
}

pub(crate) type Tensors<const N: usize> = [*const sys::millrace_tensor; N];

/// What a backend adds to the exec.
pub(crate) struct Place {
    pub stream: *mut c_void,
    pub workspace: *mut c_void,
    pub workspace_bytes: usize,
}

pub(crate) enum Outcome {
    Status(i32),
    /// Nothing ran, for want of a workspace of this size.
    Needs(usize),
}

fn on_host<const N: usize>(
    workspace: &mut [u8],
    names: &Names<N>,
    operands: &mut [Option<Operand<'_>>; N],
    launch: impl FnOnce(Tensors<N>, Place) -> Outcome,
) -> Result<Outcome> {
    let mut tensors = [ptr::null(); N];
    for (index, operand) in operands.iter_mut().enumerate() {
        let Some(Operand { tensor, access }) = operand else {
            continue;
        };
        tensor.device = sys::millrace_device {
            type_: sys::MILLRACE_DEVICE_CPU,
            id: 0,
        };
        let misplaced = || names.misplaced(index, "on the CPU", "CUDA memory");
        tensor.data = access.host_pointer().ok_or_else(misplaced)?.cast();
        tensors[index] = &raw const *tensor;
    }
    let workspace_bytes = workspace.len();
    let workspace = workspace.as_mut_ptr().cast();
    Ok(launch(
        tensors,
        Place {
            stream: ptr::null_mut(),
            workspace,
            workspace_bytes,
        },
    ))
}
