#[cfg(feature = "cuda")]
use candle_core::CudaStorage;
use candle_core::shape::Dim;
use candle_core::{CpuStorage, CustomOp1, DType, Error, Layout, Result, Shape, Tensor};
use millrace::{Absent, ScanDtypes, bf16, f16};

use crate::backend::{Backend, Dtype};

/// The running sum along `dim`, of floats or of `u32`, `i32` or `i64`.
pub fn cumsum(input: &Tensor, dim: impl Dim) -> Result<Tensor> {
    let axis = dim.to_index(input.shape(), "cumsum")? as i32;
    let reverse = false;
    input.apply_op1(Cumsum { axis, reverse })
}

#[derive(Clone, Copy)]
struct Cumsum {
    axis: i32,
    reverse: bool,
}

impl Cumsum {
    fn dispatch<B: Backend>(&self, input: &B, layout: &Layout) -> Result<(B, Shape)> {
        match input.dtype() {
            DType::F16 => self.scan::<f16, B>(input, layout),
            DType::BF16 => self.scan::<bf16, B>(input, layout),
            DType::F32 => self.scan::<f32, B>(input, layout),
            DType::F64 => self.scan::<f64, B>(input, layout),
            DType::U32 => self.scan::<u32, B>(input, layout),
            DType::I32 => self.scan::<i32, B>(input, layout),
            DType::I64 => self.scan::<i64, B>(input, layout),
            dtype => Err(Error::UnsupportedDTypeForOp(dtype, self.name()).bt()),
        }
    }

    fn scan<T: Dtype, B: Backend>(&self, input: &B, layout: &Layout) -> Result<(B, Shape)>
    where
        (T, Absent, T): ScanDtypes,
    {
        let scan = millrace::scan(input.view::<T>(layout)?)
            .axis(self.axis)
            .reverse(self.reverse);
        input.run(|context| scan.run_as::<T>(context))
    }
}

impl CustomOp1 for Cumsum {
    fn name(&self) -> &'static str {
        "cumsum"
    }

    fn cpu_fwd(&self, input: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        self.dispatch(input, layout)
    }

    #[cfg(feature = "cuda")]
    fn cuda_fwd(&self, input: &CudaStorage, layout: &Layout) -> Result<(CudaStorage, Shape)> {
        self.dispatch(input, layout)
    }

    /// A value reaches every sum from its own on, so its gradient is the sum from the other end.
    fn bwd(&self, _input: &Tensor, _sums: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let reverse = !self.reverse;
        gradient.apply_op1(Self { reverse, ..*self }).map(Some)
    }
}
