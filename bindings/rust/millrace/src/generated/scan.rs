// Generated from spec/ by `./run generate`. Do not edit.
#![allow(unused_imports)] // every family imports the same names

use std::marker::PhantomData;

use crate::context::Names;
use crate::element::Sealed;
use crate::operand::{Input, Output};
use crate::{
    Absent, Admits, Context, Element, Result, Tensor, View, ViewMut, bf16, f16, shapes, sys,
};

/// The operator of a scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum Combine {
    /// Addition. Integers wrap.
    #[default]
    Sum = 0,
    /// Multiplication. Integers wrap.
    Prod = 1,
    /// The smaller value. A NaN sticks.
    Min = 2,
    /// The larger value. A NaN sticks.
    Max = 3,
    /// log(exp(a) + exp(b)), for floats only.
    Logsumexp = 4,
}

/// Writes the running sum, product, minimum, maximum or logsumexp along one axis.
///
/// - `input` is `[*outer, B, *inner]`. The values.
///
/// [`Scan`] has the options and runs it; [`ScanDtypes`] lists the dtypes.
pub fn scan<'a, T: Element>(input: impl Into<View<'a, T>>) -> Scan<'a, T> {
    let mut options = sys::millrace_scan_options::default();
    options.axis = -1;
    Scan {
        input: input.into(),
        initial: None,
        indices: None,
        final_: None,
        options,
        marker: PhantomData,
    }
}

/// A call of [`scan`] that has yet to run.
#[derive(Debug)]
#[must_use = "an op does nothing until it is run"]
pub struct Scan<'a, T, Total = Absent> {
    pub(crate) input: View<'a, T>,
    pub(crate) initial: Option<Input<'a>>,
    pub(crate) indices: Option<Output<'a>>,
    pub(crate) final_: Option<Output<'a>>,
    pub(crate) options: sys::millrace_scan_options,
    marker: PhantomData<&'a (T, Total)>,
}

impl<'a, T: Element, Total> Scan<'a, T, Total> {
    /// `initial` is `[*outer, *inner]`. Combined in before the first value.
    pub fn initial<Given: Element>(self, initial: impl Into<View<'a, Given>>) -> Scan<'a, T, Given>
    where
        Total: Admits<Given>,
    {
        Scan {
            input: self.input,
            initial: Some(initial.into().untyped),
            indices: self.indices,
            final_: self.final_,
            options: self.options,
            marker: PhantomData,
        }
    }

    /// `indices` is `[*outer, B, *inner]`. For min and max, where each result came from; -1 for the
    /// identity or initial.
    pub fn indices(mut self, indices: impl Into<ViewMut<'a, i64>>) -> Self {
        self.indices = Some(indices.into().untyped);
        self
    }

    /// `final` is `[*outer, *inner]`. The total, to pass on as the next chunk's initial.
    pub fn final_<Given: Element>(self, final_: impl Into<ViewMut<'a, Given>>) -> Scan<'a, T, Given>
    where
        Total: Admits<Given>,
    {
        Scan {
            input: self.input,
            initial: self.initial,
            indices: self.indices,
            final_: Some(final_.into().untyped),
            options: self.options,
            marker: PhantomData,
        }
    }

    /// The axis to scan along. A negative one counts from the end. The default is `-1`.
    pub fn axis(mut self, axis: i32) -> Self {
        self.options.axis = axis;
        self
    }

    /// The operator. The default is `Sum`.
    pub fn combine(mut self, combine: Combine) -> Self {
        self.options.combine = combine as i32;
        self
    }

    /// Leaves each value out of its own result, so that the first result is the identity or
    /// initial. The default is `false`.
    pub fn exclusive(mut self, exclusive: bool) -> Self {
        self.options.exclusive = exclusive.into();
        self
    }

    /// Visits the values from last to first. The default is `false`.
    pub fn reverse(mut self, reverse: bool) -> Self {
        self.options.reverse = reverse.into();
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `output` is `[*outer, B, *inner]`. The running results. It may be the input itself.
    ///
    /// [`ScanDefault`] gives the dtype.
    pub fn run(self, context: &mut Context) -> Result<Tensor<<(T, Total) as ScanDefault>::Out>>
    where
        (T, Total): ScanDefault,
    {
        self.allocate(context)
    }

    /// As [`run`](Self::run), with the dtype chosen.
    pub fn run_as<Out>(self, context: &mut Context) -> Result<Tensor<Out>>
    where
        Out: Element,
        (T, Total, Out): ScanDtypes,
    {
        self.allocate(context)
    }

    fn allocate<Out: Element>(self, context: &mut Context) -> Result<Tensor<Out>> {
        let mut output = context.output(self.input.shape())?;
        self.launch(context, output.view_mut().untyped)?;
        Ok(output)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `output` is `[*outer, B, *inner]`. The running results. It may be the input itself.
    ///
    /// To write over the input, use [`scan_in_place`].
    pub fn run_into<'out, Out>(
        self,
        context: &mut Context,
        output: impl Into<ViewMut<'out, Out>>,
    ) -> Result<()>
    where
        Out: Element,
        (T, Total, Out): ScanDtypes,
    {
        self.launch(context, output.into().untyped)
    }

    pub(crate) fn launch(mut self, context: &mut Context, mut output: Output<'_>) -> Result<()> {
        let names = Names("scan", ["input", "initial", "output", "indices", "final"]);
        let operands = [
            Some(self.input.untyped.operand()),
            self.initial.as_ref().map(Input::operand),
            Some(output.operand()),
            self.indices.as_mut().map(Output::operand),
            self.final_.as_mut().map(Output::operand),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[input, initial, output, indices, final_], exec| {
                    sys::millrace_scan_run(input, initial, output, indices, final_, options, exec)
                },
                |[input, initial, output, indices, final_], exec, bytes| {
                    sys::millrace_scan_workspace_size(
                        input, initial, output, indices, final_, options, exec, bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `(T, Total, Out)` that [`scan`] takes.
#[diagnostic::on_unimplemented(
    message = "scan does not take `{Self}` for (input, initial, output)"
)]
pub trait ScanDtypes: Sealed {}

impl ScanDtypes for (f32, f32, f32) {}
impl ScanDtypes for (f64, f64, f64) {}
impl ScanDtypes for (i32, i32, i32) {}
impl ScanDtypes for (i64, i64, i64) {}
impl ScanDtypes for (u32, u32, u32) {}
impl ScanDtypes for (f16, f32, f16) {}
impl ScanDtypes for (f16, f32, f32) {}
impl ScanDtypes for (bf16, f32, bf16) {}
impl ScanDtypes for (bf16, f32, f32) {}
impl ScanDtypes for (bool, i32, i32) {}
impl ScanDtypes for (bool, i64, i64) {}
impl ScanDtypes for (u8, i32, i32) {}
impl ScanDtypes for (u8, i64, i64) {}
impl ScanDtypes for (i32, i64, i64) {}
impl ScanDtypes for (f32, Absent, f32) {}
impl ScanDtypes for (f64, Absent, f64) {}
impl ScanDtypes for (i32, Absent, i32) {}
impl ScanDtypes for (i64, Absent, i64) {}
impl ScanDtypes for (u32, Absent, u32) {}
impl ScanDtypes for (f16, Absent, f16) {}
impl ScanDtypes for (f16, Absent, f32) {}
impl ScanDtypes for (bf16, Absent, bf16) {}
impl ScanDtypes for (bf16, Absent, f32) {}
impl ScanDtypes for (bool, Absent, i32) {}
impl ScanDtypes for (bool, Absent, i64) {}
impl ScanDtypes for (u8, Absent, i32) {}
impl ScanDtypes for (u8, Absent, i64) {}
impl ScanDtypes for (i32, Absent, i64) {}

/// What [`Scan::run`] gives for the dtypes `(T, Total)`.
#[diagnostic::on_unimplemented(message = "scan does not take `{Self}` for (input, initial)")]
pub trait ScanDefault: Sealed {
    /// The dtype of `output`.
    type Out: Element;
}

impl ScanDefault for (f32, f32) {
    type Out = f32;
}
impl ScanDefault for (f64, f64) {
    type Out = f64;
}
impl ScanDefault for (i32, i32) {
    type Out = i32;
}
impl ScanDefault for (i64, i64) {
    type Out = i64;
}
impl ScanDefault for (u32, u32) {
    type Out = u32;
}
impl ScanDefault for (f16, f32) {
    type Out = f16;
}
impl ScanDefault for (bf16, f32) {
    type Out = bf16;
}
impl ScanDefault for (bool, i32) {
    type Out = i32;
}
impl ScanDefault for (bool, i64) {
    type Out = i64;
}
impl ScanDefault for (u8, i32) {
    type Out = i32;
}
impl ScanDefault for (u8, i64) {
    type Out = i64;
}
impl ScanDefault for (i32, i64) {
    type Out = i64;
}
impl ScanDefault for (f32, Absent) {
    type Out = f32;
}
impl ScanDefault for (f64, Absent) {
    type Out = f64;
}
impl ScanDefault for (i32, Absent) {
    type Out = i32;
}
impl ScanDefault for (i64, Absent) {
    type Out = i64;
}
impl ScanDefault for (u32, Absent) {
    type Out = u32;
}
impl ScanDefault for (f16, Absent) {
    type Out = f16;
}
impl ScanDefault for (bf16, Absent) {
    type Out = bf16;
}
impl ScanDefault for (bool, Absent) {
    type Out = i64;
}
impl ScanDefault for (u8, Absent) {
    type Out = i64;
}

/// [`scan`], with `output` written over `input`.
///
/// - `input` is `[*outer, B, *inner]`. The values.
///
/// [`ScanInPlace`] has the options and runs it; [`ScanInPlaceDtypes`] lists the dtypes.
pub fn scan_in_place<'a, T: Element>(input: impl Into<ViewMut<'a, T>>) -> ScanInPlace<'a, T> {
    let mut options = sys::millrace_scan_options::default();
    options.axis = -1;
    ScanInPlace {
        input: input.into(),
        initial: None,
        indices: None,
        final_: None,
        options,
        marker: PhantomData,
    }
}

/// A call of [`scan_in_place`] that has yet to run.
#[derive(Debug)]
#[must_use = "an op does nothing until it is run"]
pub struct ScanInPlace<'a, T, Total = Absent> {
    pub(crate) input: ViewMut<'a, T>,
    pub(crate) initial: Option<Input<'a>>,
    pub(crate) indices: Option<Output<'a>>,
    pub(crate) final_: Option<Output<'a>>,
    pub(crate) options: sys::millrace_scan_options,
    marker: PhantomData<&'a (T, Total)>,
}

impl<'a, T: Element, Total> ScanInPlace<'a, T, Total> {
    /// `initial` is `[*outer, *inner]`. Combined in before the first value.
    pub fn initial<Given: Element>(
        self,
        initial: impl Into<View<'a, Given>>,
    ) -> ScanInPlace<'a, T, Given>
    where
        Total: Admits<Given>,
    {
        ScanInPlace {
            input: self.input,
            initial: Some(initial.into().untyped),
            indices: self.indices,
            final_: self.final_,
            options: self.options,
            marker: PhantomData,
        }
    }

    /// `indices` is `[*outer, B, *inner]`. For min and max, where each result came from; -1 for the
    /// identity or initial.
    pub fn indices(mut self, indices: impl Into<ViewMut<'a, i64>>) -> Self {
        self.indices = Some(indices.into().untyped);
        self
    }

    /// `final` is `[*outer, *inner]`. The total, to pass on as the next chunk's initial.
    pub fn final_<Given: Element>(
        self,
        final_: impl Into<ViewMut<'a, Given>>,
    ) -> ScanInPlace<'a, T, Given>
    where
        Total: Admits<Given>,
    {
        ScanInPlace {
            input: self.input,
            initial: self.initial,
            indices: self.indices,
            final_: Some(final_.into().untyped),
            options: self.options,
            marker: PhantomData,
        }
    }

    /// The axis to scan along. A negative one counts from the end. The default is `-1`.
    pub fn axis(mut self, axis: i32) -> Self {
        self.options.axis = axis;
        self
    }

    /// The operator. The default is `Sum`.
    pub fn combine(mut self, combine: Combine) -> Self {
        self.options.combine = combine as i32;
        self
    }

    /// Leaves each value out of its own result, so that the first result is the identity or
    /// initial. The default is `false`.
    pub fn exclusive(mut self, exclusive: bool) -> Self {
        self.options.exclusive = exclusive.into();
        self
    }

    /// Visits the values from last to first. The default is `false`.
    pub fn reverse(mut self, reverse: bool) -> Self {
        self.options.reverse = reverse.into();
        self
    }

    /// Runs the op.
    pub fn run(self, context: &mut Context) -> Result<()>
    where
        (T, Total): ScanInPlaceDtypes,
    {
        self.launch(context)
    }

    pub(crate) fn launch(mut self, context: &mut Context) -> Result<()> {
        let names = Names("scan", ["input", "initial", "indices", "final"]);
        let operands = [
            Some(self.input.untyped.operand()),
            self.initial.as_ref().map(Input::operand),
            self.indices.as_mut().map(Output::operand),
            self.final_.as_mut().map(Output::operand),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[input, initial, indices, final_], exec| {
                    sys::millrace_scan_run(input, initial, input, indices, final_, options, exec)
                },
                |[input, initial, indices, final_], exec, bytes| {
                    sys::millrace_scan_workspace_size(
                        input, initial, input, indices, final_, options, exec, bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `(T, Total)` that [`scan_in_place`] takes.
#[diagnostic::on_unimplemented(
    message = "scan_in_place does not take `{Self}` for (input, initial)"
)]
pub trait ScanInPlaceDtypes: Sealed {}

impl ScanInPlaceDtypes for (f32, f32) {}
impl ScanInPlaceDtypes for (f64, f64) {}
impl ScanInPlaceDtypes for (i32, i32) {}
impl ScanInPlaceDtypes for (i64, i64) {}
impl ScanInPlaceDtypes for (u32, u32) {}
impl ScanInPlaceDtypes for (f16, f32) {}
impl ScanInPlaceDtypes for (bf16, f32) {}
impl ScanInPlaceDtypes for (f32, Absent) {}
impl ScanInPlaceDtypes for (f64, Absent) {}
impl ScanInPlaceDtypes for (i32, Absent) {}
impl ScanInPlaceDtypes for (i64, Absent) {}
impl ScanInPlaceDtypes for (u32, Absent) {}
impl ScanInPlaceDtypes for (f16, Absent) {}
impl ScanInPlaceDtypes for (bf16, Absent) {}
