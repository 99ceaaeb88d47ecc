#[cfg(feature = "cudarc")]
use crate::cuda_memory::Memory;
use crate::layout::Layout;
use crate::operand::{Exclusive, Shared};
use crate::{Buffer, BufferMut, Device, Element, Result, View, ViewMut, view};

#[derive(Debug)]
pub(crate) enum Storage<T> {
    Host(Vec<T>),
    #[cfg(feature = "cudarc")]
    Cuda(Memory<T>),
}

impl<T> view::Sealed for Storage<T> {}

impl<T: Element> Buffer for Storage<T> {
    type Element = T;

    fn share(&self) -> (Shared<'_>, usize) {
        match self {
            Self::Host(values) => values.share(),
            #[cfg(feature = "cudarc")]
            Self::Cuda(memory) => memory.slice.share(),
        }
    }
}

impl<T: Element> BufferMut for Storage<T> {
    fn lend(&mut self) -> (Exclusive<'_>, usize) {
        match self {
            Self::Host(values) => values.lend(),
            #[cfg(feature = "cudarc")]
            Self::Cuda(memory) => memory.slice.lend(),
        }
    }
}

/// A row-major tensor that owns its memory, on the host or a CUDA device.
///
/// ```
/// let matrix = millrace::Tensor::new(vec![1, 2, 3, 4, 5, 6], &[2, 3])?;
/// let mut context = millrace::Context::cpu()?;
/// let transpose = millrace::permute(&matrix).run(&mut context)?;
/// assert_eq!(transpose.shape(), [3, 2]);
/// assert_eq!(transpose.into_vec()?, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), millrace::Error>(())
/// ```
#[derive(Debug)]
pub struct Tensor<T> {
    pub(crate) storage: Storage<T>,
    layout: Layout,
}

impl<T: Element> Tensor<T> {
    pub(crate) fn from_storage(storage: Storage<T>, shape: &[usize]) -> Result<Self> {
        Ok(Self {
            layout: Layout::dense(shape, storage.share().1)?,
            storage,
        })
    }

    /// Takes over host memory.
    pub fn new(values: Vec<T>, shape: &[usize]) -> Result<Self> {
        Self::from_storage(Storage::Host(values), shape)
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shape().iter().product()
    }

    /// Whether an axis has size zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the elements lie.
    pub fn device(&self) -> Device {
        match &self.storage {
            Storage::Host(_) => Device::Cpu,
            #[cfg(feature = "cudarc")]
            Storage::Cuda(memory) => Device::Cuda(memory.slice.ordinal()),
        }
    }

    /// The same memory under another shape.
    pub fn reshape(self, shape: &[usize]) -> Result<Self> {
        Self::from_storage(self.storage, shape)
    }

    /// Borrows the tensor. An op also takes `&tensor` itself.
    pub fn view(&self) -> View<'_, T> {
        self.into()
    }

    /// Borrows the tensor as an output. An op also takes `&mut tensor` itself.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.into()
    }

    /// The elements, if they are on the host.
    pub fn as_slice(&self) -> Option<&[T]> {
        match &self.storage {
            Storage::Host(values) => Some(values),
            #[cfg(feature = "cudarc")]
            Storage::Cuda(_) => None,
        }
    }

    /// The elements, to change, if they are on the host.
    pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
        match &mut self.storage {
            Storage::Host(values) => Some(values),
            #[cfg(feature = "cudarc")]
            Storage::Cuda(_) => None,
        }
    }

    /// Copies the elements to the host, waiting for the device if they are on one.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        match &self.storage {
            Storage::Host(values) => Ok(values.clone()),
            #[cfg(feature = "cudarc")]
            Storage::Cuda(memory) => memory.download(),
        }
    }

    /// As [`to_vec`](Self::to_vec), with no copy on the host.
    pub fn into_vec(self) -> Result<Vec<T>> {
        match self.storage {
            Storage::Host(values) => Ok(values),
            #[cfg(feature = "cudarc")]
            Storage::Cuda(memory) => memory.download(),
        }
    }
}

impl<T> view::Sealed for Tensor<T> {}

impl<T: Element> Buffer for Tensor<T> {
    type Element = T;

    fn share(&self) -> (Shared<'_>, usize) {
        self.storage.share()
    }

    fn layout(&self) -> Layout {
        self.layout.clone()
    }
}

impl<T: Element> BufferMut for Tensor<T> {
    fn lend(&mut self) -> (Exclusive<'_>, usize) {
        self.storage.lend()
    }
}
