// Generated from spec/ by `./run generate`. Do not edit.
#![allow(unused_imports)] // every family imports the same names

use std::marker::PhantomData;

use crate::context::Names;
use crate::element::Sealed;
use crate::operand::{Input, Output};
use crate::{
    Absent, Admits, Context, Element, Result, Tensor, View, ViewMut, bf16, f16, shapes, sys,
};

/// How a value is read at a position between elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum SampleMode {
    /// Linear interpolation between two elements per axis.
    #[default]
    Linear = 0,
    /// The nearest element, with halves rounded to even.
    Nearest = 1,
    /// Keys' cubic over four elements per axis, with A = -0.75.
    Cubic = 2,
}

/// What lies outside the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum Padding {
    /// Zero.
    #[default]
    Zeros = 0,
    /// The nearest element of the image.
    Border = 1,
    /// The image, mirrored about its edges.
    Reflection = 2,
}

/// What the grid's numbers mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum Coordinates {
    /// -1 and 1 are the two edges of the image.
    #[default]
    Normalized = 0,
    /// The position itself, in elements.
    Pixel = 1,
    /// An offset from the output's index, in elements.
    Flow = 2,
}

/// Reads a batch of images at the points of a grid.
///
/// - `input` is `[N, C, *source]`. The images.
/// - `grid` is `[N, *target, rank(source)]`. The points, in (x, y, z) order.
///
/// [`GridSample`] has the options and runs it; [`GridSampleDtypes`] lists the dtypes.
pub fn grid_sample<'a, T: Element, G: Element>(
    input: impl Into<View<'a, T>>,
    grid: impl Into<View<'a, G>>,
) -> GridSample<'a, T, G> {
    GridSample {
        input: input.into(),
        grid: grid.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`grid_sample`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct GridSample<'a, T, G> {
    pub(crate) input: View<'a, T>,
    pub(crate) grid: View<'a, G>,
    pub(crate) options: sys::millrace_grid_sample_options,
    marker: PhantomData<&'a (T, G)>,
}

impl<T: Element, G: Element> GridSample<'_, T, G> {
    /// The filter. The default is `Linear`.
    pub fn mode(mut self, mode: SampleMode) -> Self {
        self.options.mode = mode as i32;
        self
    }

    /// What lies outside the image. The default is `Zeros`.
    pub fn padding(mut self, padding: Padding) -> Self {
        self.options.padding = padding as i32;
        self
    }

    /// -1 and 1 are the centres of the corner elements, not their outer edges. The default is
    /// `false`.
    pub fn align_corners(mut self, align_corners: bool) -> Self {
        self.options.align_corners = align_corners.into();
        self
    }

    /// What the grid's numbers mean. The default is `Normalized`.
    pub fn coordinates(mut self, coordinates: Coordinates) -> Self {
        self.options.coordinates = coordinates as i32;
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `output` is `[N, C, *target]`. The values at the points.
    pub fn run(self, context: &mut Context) -> Result<Tensor<T>>
    where
        (T, G): GridSampleDtypes,
    {
        let &[n, c, ..] = self.input.shape() else {
            return Err(shapes::mismatch(
                "grid_sample",
                "input",
                "[N, C, *source]",
                self.input.shape(),
            ));
        };
        let &[_, ref target @ .., _] = self.grid.shape() else {
            return Err(shapes::mismatch(
                "grid_sample",
                "grid",
                "[N, *target, rank(source)]",
                self.grid.shape(),
            ));
        };
        let mut output = context.output(&shapes::join(&[&[n], &[c], target]))?;
        self.launch(context, output.view_mut().untyped)?;
        Ok(output)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `output` is `[N, C, *target]`. The values at the points.
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        output: impl Into<ViewMut<'out, T>>,
    ) -> Result<()>
    where
        (T, G): GridSampleDtypes,
    {
        self.launch(context, output.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut output: Output<'_>) -> Result<()> {
        let names = Names("grid_sample", ["input", "grid", "output"]);
        let operands = [
            Some(self.input.untyped.operand()),
            Some(self.grid.untyped.operand()),
            Some(output.operand()),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[input, grid, output], exec| {
                    sys::millrace_grid_sample_run(input, grid, output, options, exec)
                },
                |[input, grid, output], exec, bytes| {
                    sys::millrace_grid_sample_workspace_size(
                        input, grid, output, options, exec, bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `(T, G)` that [`grid_sample`] takes.
#[diagnostic::on_unimplemented(message = "grid_sample does not take `{Self}` for (input, grid)")]
pub trait GridSampleDtypes: Sealed {}

impl GridSampleDtypes for (f16, f16) {}
impl GridSampleDtypes for (bf16, bf16) {}
impl GridSampleDtypes for (f32, f32) {}
impl GridSampleDtypes for (f64, f64) {}
impl GridSampleDtypes for (f16, f32) {}
impl GridSampleDtypes for (bf16, f32) {}
impl GridSampleDtypes for (u8, f32) {}

/// The gradients of grid_sample with respect to its images and its grid.
///
/// - `grad_output` is `[N, C, *target]`. The gradient of the values.
/// - `input` is `[N, C, *source]`. The images.
/// - `grid` is `[N, *target, rank(source)]`. The points, in (x, y, z) order.
///
/// [`GridSampleBackward`] has the options and runs it; [`GridSampleBackwardDtypes`] lists the dtypes.
pub fn grid_sample_backward<'a, T: Element, G: Element>(
    grad_output: impl Into<View<'a, T>>,
    input: impl Into<View<'a, T>>,
    grid: impl Into<View<'a, G>>,
) -> GridSampleBackward<'a, T, G> {
    GridSampleBackward {
        grad_output: grad_output.into(),
        input: input.into(),
        grid: grid.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`grid_sample_backward`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct GridSampleBackward<'a, T, G> {
    pub(crate) grad_output: View<'a, T>,
    pub(crate) input: View<'a, T>,
    pub(crate) grid: View<'a, G>,
    pub(crate) options: sys::millrace_grid_sample_backward_options,
    marker: PhantomData<&'a (T, G)>,
}

impl<T: Element, G: Element> GridSampleBackward<'_, T, G> {
    /// The filter. The default is `Linear`.
    pub fn mode(mut self, mode: SampleMode) -> Self {
        self.options.mode = mode as i32;
        self
    }

    /// What lies outside the image. The default is `Zeros`.
    pub fn padding(mut self, padding: Padding) -> Self {
        self.options.padding = padding as i32;
        self
    }

    /// -1 and 1 are the centres of the corner elements, not their outer edges. The default is
    /// `false`.
    pub fn align_corners(mut self, align_corners: bool) -> Self {
        self.options.align_corners = align_corners.into();
        self
    }

    /// What the grid's numbers mean. The default is `Normalized`.
    pub fn coordinates(mut self, coordinates: Coordinates) -> Self {
        self.options.coordinates = coordinates as i32;
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `grad_input` is `[N, C, *source]`. The gradient of the images.
    /// - `grad_grid` is `[N, *target, rank(source)]`. The gradient of the points.
    pub fn run(self, context: &mut Context) -> Result<(Tensor<T>, Tensor<G>)>
    where
        (T, G): GridSampleBackwardDtypes,
    {
        let mut grad_input = context.output(self.input.shape())?;
        let mut grad_grid = context.output(self.grid.shape())?;
        self.launch(
            context,
            Some(grad_input.view_mut().untyped),
            Some(grad_grid.view_mut().untyped),
        )?;
        Ok((grad_input, grad_grid))
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `grad_input` is `[N, C, *source]`. The gradient of the images.
    /// - `grad_grid` is `[N, *target, rank(source)]`. The gradient of the points.
    pub fn run_into(
        self,
        context: &mut Context,
        grad_input: Option<ViewMut<'_, T>>,
        grad_grid: Option<ViewMut<'_, G>>,
    ) -> Result<()>
    where
        (T, G): GridSampleBackwardDtypes,
    {
        self.launch(
            context,
            grad_input.map(|view| view.untyped),
            grad_grid.map(|view| view.untyped),
        )
    }

    pub(crate) fn launch(
        self,
        context: &mut Context,
        mut grad_input: Option<Output<'_>>,
        mut grad_grid: Option<Output<'_>>,
    ) -> Result<()> {
        let names = Names(
            "grid_sample_backward",
            ["grad_output", "input", "grid", "grad_input", "grad_grid"],
        );
        let operands = [
            Some(self.grad_output.untyped.operand()),
            Some(self.input.untyped.operand()),
            Some(self.grid.untyped.operand()),
            grad_input.as_mut().map(Output::operand),
            grad_grid.as_mut().map(Output::operand),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[grad_output, input, grid, grad_input, grad_grid], exec| {
                    sys::millrace_grid_sample_backward_run(
                        grad_output,
                        input,
                        grid,
                        grad_input,
                        grad_grid,
                        options,
                        exec,
                    )
                },
                |[grad_output, input, grid, grad_input, grad_grid], exec, bytes| {
                    sys::millrace_grid_sample_backward_workspace_size(
                        grad_output,
                        input,
                        grid,
                        grad_input,
                        grad_grid,
                        options,
                        exec,
                        bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `(T, G)` that [`grid_sample_backward`] takes.
#[diagnostic::on_unimplemented(
    message = "grid_sample_backward does not take `{Self}` for (grad_output, grid)"
)]
pub trait GridSampleBackwardDtypes: Sealed {}

impl GridSampleBackwardDtypes for (f16, f16) {}
impl GridSampleBackwardDtypes for (bf16, bf16) {}
impl GridSampleBackwardDtypes for (f32, f32) {}
impl GridSampleBackwardDtypes for (f64, f64) {}
impl GridSampleBackwardDtypes for (f16, f32) {}
impl GridSampleBackwardDtypes for (bf16, f32) {}

/// Writes the normalized grid of a batch of affine transforms.
///
/// - `theta` is `[N, rank(target), rank(target)+1]`. The transforms, from output to input
///   coordinates.
///
/// [`AffineGrid`] has the options and runs it; [`AffineGridDtypes`] lists the dtypes.
pub fn affine_grid<'a, T: Element>(theta: impl Into<View<'a, T>>) -> AffineGrid<'a, T> {
    AffineGrid {
        theta: theta.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`affine_grid`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct AffineGrid<'a, T> {
    pub(crate) theta: View<'a, T>,
    pub(crate) options: sys::millrace_affine_grid_options,
    marker: PhantomData<&'a T>,
}

impl<T: Element> AffineGrid<'_, T> {
    /// -1 and 1 are the centres of the corner elements, not their outer edges. The default is
    /// `false`.
    pub fn align_corners(mut self, align_corners: bool) -> Self {
        self.options.align_corners = align_corners.into();
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `grid` is `[N, *target, rank(target)]`. The points, in (x, y, z) order.
    pub fn run(self, context: &mut Context, target: &[usize]) -> Result<Tensor<T>>
    where
        T: AffineGridDtypes,
    {
        let &[n, _, _] = self.theta.shape() else {
            return Err(shapes::mismatch(
                "affine_grid",
                "theta",
                "[N, rank(target), rank(target)+1]",
                self.theta.shape(),
            ));
        };
        let mut grid = context.output(&shapes::join(&[&[n], target, &[target.len()]]))?;
        self.launch(context, grid.view_mut().untyped)?;
        Ok(grid)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `grid` is `[N, *target, rank(target)]`. The points, in (x, y, z) order.
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        grid: impl Into<ViewMut<'out, T>>,
    ) -> Result<()>
    where
        T: AffineGridDtypes,
    {
        self.launch(context, grid.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut grid: Output<'_>) -> Result<()> {
        let names = Names("affine_grid", ["theta", "grid"]);
        let operands = [Some(self.theta.untyped.operand()), Some(grid.operand())];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[theta, grid], exec| sys::millrace_affine_grid_run(theta, grid, options, exec),
                |[theta, grid], exec, bytes| {
                    sys::millrace_affine_grid_workspace_size(theta, grid, options, exec, bytes)
                },
            )
        }
    }
}

/// The dtypes `T` that [`affine_grid`] takes.
#[diagnostic::on_unimplemented(message = "affine_grid does not take `{Self}` for theta")]
pub trait AffineGridDtypes: Sealed {}

impl AffineGridDtypes for f16 {}
impl AffineGridDtypes for bf16 {}
impl AffineGridDtypes for f32 {}
impl AffineGridDtypes for f64 {}

/// The gradient of affine_grid with respect to its transforms.
///
/// - `grad_grid` is `[N, *target, rank(target)]`. The gradient of the points.
///
/// [`AffineGridBackward`] has the options and runs it; [`AffineGridBackwardDtypes`] lists the dtypes.
pub fn affine_grid_backward<'a, T: Element>(
    grad_grid: impl Into<View<'a, T>>,
) -> AffineGridBackward<'a, T> {
    AffineGridBackward {
        grad_grid: grad_grid.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`affine_grid_backward`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct AffineGridBackward<'a, T> {
    pub(crate) grad_grid: View<'a, T>,
    pub(crate) options: sys::millrace_affine_grid_backward_options,
    marker: PhantomData<&'a T>,
}

impl<T: Element> AffineGridBackward<'_, T> {
    /// -1 and 1 are the centres of the corner elements, not their outer edges. The default is
    /// `false`.
    pub fn align_corners(mut self, align_corners: bool) -> Self {
        self.options.align_corners = align_corners.into();
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `grad_theta` is `[N, rank(target), rank(target)+1]`. The gradient of the transforms.
    pub fn run(self, context: &mut Context) -> Result<Tensor<T>>
    where
        T: AffineGridBackwardDtypes,
    {
        let &[n, ref target @ .., _] = self.grad_grid.shape() else {
            return Err(shapes::mismatch(
                "affine_grid_backward",
                "grad_grid",
                "[N, *target, rank(target)]",
                self.grad_grid.shape(),
            ));
        };
        let mut grad_theta =
            context.output(&shapes::join(&[&[n], &[target.len()], &[target.len() + 1]]))?;
        self.launch(context, grad_theta.view_mut().untyped)?;
        Ok(grad_theta)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `grad_theta` is `[N, rank(target), rank(target)+1]`. The gradient of the transforms.
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        grad_theta: impl Into<ViewMut<'out, T>>,
    ) -> Result<()>
    where
        T: AffineGridBackwardDtypes,
    {
        self.launch(context, grad_theta.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut grad_theta: Output<'_>) -> Result<()> {
        let names = Names("affine_grid_backward", ["grad_grid", "grad_theta"]);
        let operands = [
            Some(self.grad_grid.untyped.operand()),
            Some(grad_theta.operand()),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[grad_grid, grad_theta], exec| {
                    sys::millrace_affine_grid_backward_run(grad_grid, grad_theta, options, exec)
                },
                |[grad_grid, grad_theta], exec, bytes| {
                    sys::millrace_affine_grid_backward_workspace_size(
                        grad_grid, grad_theta, options, exec, bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `T` that [`affine_grid_backward`] takes.
#[diagnostic::on_unimplemented(
    message = "affine_grid_backward does not take `{Self}` for grad_grid"
)]
pub trait AffineGridBackwardDtypes: Sealed {}

impl AffineGridBackwardDtypes for f16 {}
impl AffineGridBackwardDtypes for bf16 {}
impl AffineGridBackwardDtypes for f32 {}
impl AffineGridBackwardDtypes for f64 {}

/// grid_sample of affine_grid, with no grid in memory.
///
/// - `input` is `[N, C, *source]`. The images.
/// - `theta` is `[N, rank(source), rank(source)+1]`. The transforms, from output to input
///   coordinates.
///
/// [`WarpAffine`] has the options and runs it; [`WarpAffineDtypes`] lists the dtypes.
pub fn warp_affine<'a, T: Element, G: Element>(
    input: impl Into<View<'a, T>>,
    theta: impl Into<View<'a, G>>,
) -> WarpAffine<'a, T, G> {
    WarpAffine {
        input: input.into(),
        theta: theta.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`warp_affine`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct WarpAffine<'a, T, G> {
    pub(crate) input: View<'a, T>,
    pub(crate) theta: View<'a, G>,
    pub(crate) options: sys::millrace_warp_affine_options,
    marker: PhantomData<&'a (T, G)>,
}

impl<T: Element, G: Element> WarpAffine<'_, T, G> {
    /// The filter. The default is `Linear`.
    pub fn mode(mut self, mode: SampleMode) -> Self {
        self.options.mode = mode as i32;
        self
    }

    /// What lies outside the image. The default is `Zeros`.
    pub fn padding(mut self, padding: Padding) -> Self {
        self.options.padding = padding as i32;
        self
    }

    /// -1 and 1 are the centres of the corner elements, not their outer edges. The default is
    /// `false`.
    pub fn align_corners(mut self, align_corners: bool) -> Self {
        self.options.align_corners = align_corners.into();
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `output` is `[N, C, *target]`. The values at the points.
    pub fn run(self, context: &mut Context, target: &[usize]) -> Result<Tensor<T>>
    where
        (T, G): WarpAffineDtypes,
    {
        let &[n, c, ..] = self.input.shape() else {
            return Err(shapes::mismatch(
                "warp_affine",
                "input",
                "[N, C, *source]",
                self.input.shape(),
            ));
        };
        let mut output = context.output(&shapes::join(&[&[n], &[c], target]))?;
        self.launch(context, output.view_mut().untyped)?;
        Ok(output)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `output` is `[N, C, *target]`. The values at the points.
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        output: impl Into<ViewMut<'out, T>>,
    ) -> Result<()>
    where
        (T, G): WarpAffineDtypes,
    {
        self.launch(context, output.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut output: Output<'_>) -> Result<()> {
        let names = Names("warp_affine", ["input", "theta", "output"]);
        let operands = [
            Some(self.input.untyped.operand()),
            Some(self.theta.untyped.operand()),
            Some(output.operand()),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[input, theta, output], exec| {
                    sys::millrace_warp_affine_run(input, theta, output, options, exec)
                },
                |[input, theta, output], exec, bytes| {
                    sys::millrace_warp_affine_workspace_size(
                        input, theta, output, options, exec, bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `(T, G)` that [`warp_affine`] takes.
#[diagnostic::on_unimplemented(message = "warp_affine does not take `{Self}` for (input, theta)")]
pub trait WarpAffineDtypes: Sealed {}

impl WarpAffineDtypes for (f16, f16) {}
impl WarpAffineDtypes for (bf16, bf16) {}
impl WarpAffineDtypes for (f32, f32) {}
impl WarpAffineDtypes for (f64, f64) {}
impl WarpAffineDtypes for (f16, f32) {}
impl WarpAffineDtypes for (bf16, f32) {}
impl WarpAffineDtypes for (u8, f32) {}
