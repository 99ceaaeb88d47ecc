// Generated from spec/ by `./run generate`. Do not edit.
#![allow(unused_imports)] // every family imports the same names

use std::marker::PhantomData;

use crate::context::Names;
use crate::element::Sealed;
use crate::operand::{Input, Output};
use crate::{
    Absent, Admits, Context, Element, Result, Tensor, View, ViewMut, bf16, f16, shapes, sys,
};

/// How an output element is formed from the input. Per axis, I is the input size, O the output size
/// and d the output index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum ResizeMode {
    /// The element at d I / O, rounded down.
    #[default]
    Nearest = 0,
    /// The element at (d + 0.5) I / O, rounded down.
    NearestExact = 1,
    /// Linear interpolation between two elements per axis.
    Linear = 2,
    /// Keys' cubic over four elements per axis, with A = -0.75 (-0.5 with antialias).
    Cubic = 3,
    /// The mean of the elements that the output element covers.
    Area = 4,
}

/// Resamples the spatial axes of a batch of images to the output's size.
///
/// - `input` is `[N, C, *source]`. The images.
///
/// [`Resize`] has the options and runs it; [`ResizeDtypes`] lists the dtypes.
pub fn resize<'a, T: Element>(input: impl Into<View<'a, T>>) -> Resize<'a, T> {
    Resize {
        input: input.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`resize`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct Resize<'a, T> {
    pub(crate) input: View<'a, T>,
    pub(crate) options: sys::millrace_resize_options,
    marker: PhantomData<&'a T>,
}

impl<T: Element> Resize<'_, T> {
    /// The filter. Integers other than u8 take the nearest modes only. The default is `Nearest`.
    pub fn mode(mut self, mode: ResizeMode) -> Self {
        self.options.mode = mode as i32;
        self
    }

    /// Maps the first and last elements onto each other. For linear and cubic only. The default is
    /// `false`.
    pub fn align_corners(mut self, align_corners: bool) -> Self {
        self.options.align_corners = align_corners.into();
        self
    }

    /// Widens the filter when shrinking. For linear and cubic without align_corners. The default is
    /// `false`.
    pub fn antialias(mut self, antialias: bool) -> Self {
        self.options.antialias = antialias.into();
        self
    }

    /// Input elements per output element, for each spatial axis. Empty: from the sizes. The default
    /// is `&[]`.
    pub fn step(mut self, step: &[f64]) -> Self {
        self.options.step_count = shapes::store_list(&mut self.options.step, step);
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `output` is `[N, C, *target]`. The resized images.
    pub fn run(self, context: &mut Context, target: &[usize]) -> Result<Tensor<T>>
    where
        T: ResizeDtypes,
    {
        let &[n, c, ..] = self.input.shape() else {
            return Err(shapes::mismatch(
                "resize",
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
    /// - `output` is `[N, C, *target]`. The resized images.
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        output: impl Into<ViewMut<'out, T>>,
    ) -> Result<()>
    where
        T: ResizeDtypes,
    {
        self.launch(context, output.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut output: Output<'_>) -> Result<()> {
        let names = Names("resize", ["input", "output"]);
        let operands = [Some(self.input.untyped.operand()), Some(output.operand())];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[input, output], exec| sys::millrace_resize_run(input, output, options, exec),
                |[input, output], exec, bytes| {
                    sys::millrace_resize_workspace_size(input, output, options, exec, bytes)
                },
            )
        }
    }
}

/// The dtypes `T` that [`resize`] takes.
#[diagnostic::on_unimplemented(message = "resize does not take `{Self}` for input")]
pub trait ResizeDtypes: Sealed {}

impl ResizeDtypes for f16 {}
impl ResizeDtypes for bf16 {}
impl ResizeDtypes for f32 {}
impl ResizeDtypes for f64 {}
impl ResizeDtypes for u8 {}
impl ResizeDtypes for bool {}
impl ResizeDtypes for i8 {}
impl ResizeDtypes for i16 {}
impl ResizeDtypes for u16 {}
impl ResizeDtypes for i32 {}
impl ResizeDtypes for u32 {}
impl ResizeDtypes for i64 {}
impl ResizeDtypes for u64 {}

/// The gradient of resize with respect to its input, which is its exact adjoint.
///
/// - `grad_output` is `[N, C, *target]`. The gradient of the resized images.
///
/// [`ResizeBackward`] has the options and runs it; [`ResizeBackwardDtypes`] lists the dtypes.
pub fn resize_backward<'a, T: Element>(
    grad_output: impl Into<View<'a, T>>,
) -> ResizeBackward<'a, T> {
    ResizeBackward {
        grad_output: grad_output.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`resize_backward`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct ResizeBackward<'a, T> {
    pub(crate) grad_output: View<'a, T>,
    pub(crate) options: sys::millrace_resize_backward_options,
    marker: PhantomData<&'a T>,
}

impl<T: Element> ResizeBackward<'_, T> {
    /// The filter. Integers other than u8 take the nearest modes only. The default is `Nearest`.
    pub fn mode(mut self, mode: ResizeMode) -> Self {
        self.options.mode = mode as i32;
        self
    }

    /// Maps the first and last elements onto each other. For linear and cubic only. The default is
    /// `false`.
    pub fn align_corners(mut self, align_corners: bool) -> Self {
        self.options.align_corners = align_corners.into();
        self
    }

    /// Widens the filter when shrinking. For linear and cubic without align_corners. The default is
    /// `false`.
    pub fn antialias(mut self, antialias: bool) -> Self {
        self.options.antialias = antialias.into();
        self
    }

    /// Input elements per output element, for each spatial axis. Empty: from the sizes. The default
    /// is `&[]`.
    pub fn step(mut self, step: &[f64]) -> Self {
        self.options.step_count = shapes::store_list(&mut self.options.step, step);
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `grad_input` is `[N, C, *source]`. The gradient of the images.
    pub fn run(self, context: &mut Context, source: &[usize]) -> Result<Tensor<T>>
    where
        T: ResizeBackwardDtypes,
    {
        let &[n, c, ..] = self.grad_output.shape() else {
            return Err(shapes::mismatch(
                "resize_backward",
                "grad_output",
                "[N, C, *target]",
                self.grad_output.shape(),
            ));
        };
        let mut grad_input = context.output(&shapes::join(&[&[n], &[c], source]))?;
        self.launch(context, grad_input.view_mut().untyped)?;
        Ok(grad_input)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `grad_input` is `[N, C, *source]`. The gradient of the images.
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        grad_input: impl Into<ViewMut<'out, T>>,
    ) -> Result<()>
    where
        T: ResizeBackwardDtypes,
    {
        self.launch(context, grad_input.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut grad_input: Output<'_>) -> Result<()> {
        let names = Names("resize_backward", ["grad_output", "grad_input"]);
        let operands = [
            Some(self.grad_output.untyped.operand()),
            Some(grad_input.operand()),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[grad_output, grad_input], exec| {
                    sys::millrace_resize_backward_run(grad_output, grad_input, options, exec)
                },
                |[grad_output, grad_input], exec, bytes| {
                    sys::millrace_resize_backward_workspace_size(
                        grad_output,
                        grad_input,
                        options,
                        exec,
                        bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `T` that [`resize_backward`] takes.
#[diagnostic::on_unimplemented(message = "resize_backward does not take `{Self}` for grad_output")]
pub trait ResizeBackwardDtypes: Sealed {}

impl ResizeBackwardDtypes for f16 {}
impl ResizeBackwardDtypes for bf16 {}
impl ResizeBackwardDtypes for f32 {}
impl ResizeBackwardDtypes for f64 {}
