#[cfg(feature = "cuda")]
use candle_core::CudaStorage;
use candle_core::{CpuStorage, CustomOp2, CustomOp3, DType, Layout, Result, Shape, Tensor, bail};
use millrace::{Coordinates, GridSampleBackwardDtypes, GridSampleDtypes, Padding, SampleMode};
use millrace::{bf16, f16};

use crate::backend::{Backend, Dtype};

/// Reads `input`, `[N, C, *source]`, at the (x, y, z) points of `grid`, `[N, *target, 2 or 3]`.
///
/// The images are floats. The grid has their dtype, or is `f32` beside halves.
pub fn grid_sample(input: &Tensor, grid: &Tensor, options: GridSample) -> Result<Tensor> {
    input.apply_op2(grid, options)
}

/// The options of [`grid_sample`]. The defaults are PyTorch's.
#[derive(Clone, Copy, Debug, Default)]
pub struct GridSample {
    /// The filter.
    pub mode: SampleMode,
    /// What lies outside the image.
    pub padding: Padding,
    /// -1 and 1 are the centres of the corner pixels, not their outer edges.
    pub align_corners: bool,
    /// What the grid's numbers mean.
    pub coordinates: Coordinates,
}

type Operand<'a, B> = (&'a B, &'a Layout);

/// Calls a method with the element types of the images and the grid.
macro_rules! dispatch {
    ($op:ident.$method:ident($input:expr, $grid:expr $(, $more:expr)?)) => {
        match ($input.0.dtype(), $grid.0.dtype()) {
            (DType::F16, DType::F16) => $op.$method::<f16, f16, _>($input, $grid $(, $more)?),
            (DType::F16, DType::F32) => $op.$method::<f16, f32, _>($input, $grid $(, $more)?),
            (DType::BF16, DType::BF16) => $op.$method::<bf16, bf16, _>($input, $grid $(, $more)?),
            (DType::BF16, DType::F32) => $op.$method::<bf16, f32, _>($input, $grid $(, $more)?),
            (DType::F32, DType::F32) => $op.$method::<f32, f32, _>($input, $grid $(, $more)?),
            (DType::F64, DType::F64) => $op.$method::<f64, f64, _>($input, $grid $(, $more)?),
            (input, grid) => bail!("grid_sample does not take {input:?} images with {grid:?} points"),
        }
    };
}

impl GridSample {
    fn dispatch<B: Backend>(&self, input: Operand<B>, grid: Operand<B>) -> Result<(B, Shape)> {
        dispatch!(self.sample(input, grid))
    }

    fn sample<T: Dtype, G: Dtype, B: Backend>(
        &self,
        input: Operand<B>,
        grid: Operand<B>,
    ) -> Result<(B, Shape)>
    where
        (T, G): GridSampleDtypes,
    {
        let op = millrace::grid_sample(input.0.view::<T>(input.1)?, grid.0.view::<G>(grid.1)?)
            .mode(self.mode)
            .padding(self.padding)
            .align_corners(self.align_corners)
            .coordinates(self.coordinates);
        input.0.run(|context| op.run(context))
    }
}

impl CustomOp2 for GridSample {
    fn name(&self) -> &'static str {
        "grid_sample"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        grid: &CpuStorage,
        grid_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        self.dispatch((input, input_layout), (grid, grid_layout))
    }

    #[cfg(feature = "cuda")]
    fn cuda_fwd(
        &self,
        input: &CudaStorage,
        input_layout: &Layout,
        grid: &CudaStorage,
        grid_layout: &Layout,
    ) -> Result<(CudaStorage, Shape)> {
        self.dispatch((input, input_layout), (grid, grid_layout))
    }

    fn bwd(
        &self,
        input: &Tensor,
        grid: &Tensor,
        _output: &Tensor,
        grad_output: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let gradient = |argument: &Tensor, of| {
            let compute = || input.apply_op3(grid, grad_output, Gradient { options: *self, of });
            argument.track_op().then(compute).transpose()
        };
        Ok((
            gradient(input, Argument::Input)?,
            gradient(grid, Argument::Grid)?,
        ))
    }
}

/// A custom op has one result, so each gradient is an op of its own. Neither has a gradient in
/// turn: candle reports a second derivative as unsupported.
struct Gradient {
    options: GridSample,
    of: Argument,
}

enum Argument {
    Input,
    Grid,
}

impl Gradient {
    fn dispatch<B: Backend>(&self, [input, grid, grad]: [Operand<B>; 3]) -> Result<(B, Shape)> {
        dispatch!(self.compute(input, grid, grad))
    }

    fn compute<T: Dtype, G: Dtype, B: Backend>(
        &self,
        input: Operand<B>,
        grid: Operand<B>,
        grad_output: Operand<B>,
    ) -> Result<(B, Shape)>
    where
        (T, G): GridSampleBackwardDtypes,
    {
        let op = millrace::grid_sample_backward(
            grad_output.0.view::<T>(grad_output.1)?,
            input.0.view::<T>(input.1)?,
            grid.0.view::<G>(grid.1)?,
        )
        .mode(self.options.mode)
        .padding(self.options.padding)
        .align_corners(self.options.align_corners)
        .coordinates(self.options.coordinates);
        match self.of {
            Argument::Input => input.0.run(|context| {
                let mut gradient = context.zeros(input.1.dims())?;
                op.run_into(context, Some(gradient.view_mut()), None)?;
                Ok(gradient)
            }),
            Argument::Grid => grid.0.run(|context| {
                let mut gradient = context.zeros(grid.1.dims())?;
                op.run_into(context, None, Some(gradient.view_mut()))?;
                Ok(gradient)
            }),
        }
    }
}

impl CustomOp3 for Gradient {
    fn name(&self) -> &'static str {
        "grid_sample_backward"
    }

    fn cpu_fwd(
        &self,
        s1: &CpuStorage,
        l1: &Layout,
        s2: &CpuStorage,
        l2: &Layout,
        s3: &CpuStorage,
        l3: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        self.dispatch([(s1, l1), (s2, l2), (s3, l3)])
    }

    #[cfg(feature = "cuda")]
    fn cuda_fwd(
        &self,
        s1: &CudaStorage,
        l1: &Layout,
        s2: &CudaStorage,
        l2: &Layout,
        s3: &CudaStorage,
        l3: &Layout,
    ) -> Result<(CudaStorage, Shape)> {
        self.dispatch([(s1, l1), (s2, l2), (s3, l3)])
    }
}
