//! candle's storage as Millrace's views and tensors, so that each op is written once for both
//! devices. Nothing is copied either way.

use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, Error, Layout, Result, Shape, WithDType};
#[cfg(feature = "cuda")]
use candle_core::{CudaStorage, cuda::CudaDType};
use millrace::{Buffer, Context, Element, Tensor, View};

#[cfg(not(feature = "cuda"))]
pub trait CudaDType {}
#[cfg(not(feature = "cuda"))]
impl<T> CudaDType for T {}

/// An element type that both libraries know.
pub trait Dtype: Element + WithDType + CudaDType {}
impl<T: Element + WithDType + CudaDType> Dtype for T {}

pub trait Backend: BackendStorage {
    fn buffer<T: Dtype>(&self) -> Result<&(impl Buffer<Element = T> + ?Sized)>;

    /// Queues work in order with candle's own on this storage.
    fn context(&self) -> millrace::Result<Context>;

    /// Hands a result on the same device over to candle.
    fn adopt<T: Dtype>(&self, tensor: Tensor<T>) -> millrace::Result<Self>;

    fn view<T: Dtype>(&self, layout: &Layout) -> Result<View<'_, T>> {
        let strides: Vec<_> = layout.stride().iter().map(|&step| step as isize).collect();
        let (shape, offset) = (layout.dims(), layout.start_offset());
        View::strided(self.buffer()?, shape, &strides, offset).map_err(Error::wrap)
    }

    /// Runs an op on this storage's device, and gives what a custom op must return.
    fn run<T: Dtype>(
        &self,
        op: impl FnOnce(&mut Context) -> millrace::Result<Tensor<T>>,
    ) -> Result<(Self, Shape)> {
        let result = self.context().and_then(|mut context| op(&mut context));
        let result = result.map_err(Error::wrap)?;
        let shape = Shape::from_dims(result.shape());
        Ok((self.adopt(result).map_err(Error::wrap)?, shape))
    }
}

impl Backend for CpuStorage {
    fn buffer<T: Dtype>(&self) -> Result<&(impl Buffer<Element = T> + ?Sized)> {
        self.as_slice::<T>()
    }

    fn context(&self) -> millrace::Result<Context> {
        Context::cpu()
    }

    fn adopt<T: Dtype>(&self, tensor: Tensor<T>) -> millrace::Result<Self> {
        tensor.into_vec().map(T::to_cpu_storage_owned)
    }
}

#[cfg(feature = "cuda")]
impl Backend for CudaStorage {
    fn buffer<T: Dtype>(&self) -> Result<&(impl Buffer<Element = T> + ?Sized)> {
        self.as_cuda_slice::<T>()
    }

    // A context lasts for one call: its workspace comes from the stream's pool, as all of candle's
    // memory does, and goes back without a wait.
    fn context(&self) -> millrace::Result<Context> {
        Context::cuda(self.device.cuda_stream())
    }

    fn adopt<T: Dtype>(&self, tensor: Tensor<T>) -> millrace::Result<Self> {
        let slice = tensor.into_cuda_slice()?;
        Ok(Self::wrap_cuda_slice(slice, self.device.clone()))
    }
}
