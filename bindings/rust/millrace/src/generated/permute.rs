// Generated from spec/ by `./run generate`. Do not edit.
#![allow(unused_imports)] // every family imports the same names

use std::marker::PhantomData;

use crate::context::Names;
use crate::element::Sealed;
use crate::operand::{Input, Output};
use crate::{
    Absent, Admits, Context, Element, Result, Tensor, View, ViewMut, bf16, f16, shapes, sys,
};

/// Copies a tensor with its axes reordered, bit for bit.
///
/// - `input` is `[*source]`. The tensor.
///
/// [`Permute`] has the options and runs it; [`PermuteDtypes`] lists the dtypes.
pub fn permute<'a, T: Element>(input: impl Into<View<'a, T>>) -> Permute<'a, T> {
    Permute {
        input: input.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`permute`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct Permute<'a, T> {
    pub(crate) input: View<'a, T>,
    pub(crate) options: sys::millrace_permute_options,
    marker: PhantomData<&'a T>,
}

impl<T: Element> Permute<'_, T> {
    /// The input axis of each output axis; a negative one counts from the end. Empty: the axes
    /// reversed. The default is `&[]`.
    pub fn perm(mut self, perm: &[i32]) -> Self {
        self.options.perm_count = shapes::store_list(&mut self.options.perm, perm);
        self
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `output` is `[*target]`. The copy, whose axis i is the input's axis perm\[i\].
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        output: impl Into<ViewMut<'out, T>>,
    ) -> Result<()>
    where
        T: PermuteDtypes,
    {
        self.launch(context, output.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut output: Output<'_>) -> Result<()> {
        let names = Names("permute", ["input", "output"]);
        let operands = [Some(self.input.untyped.operand()), Some(output.operand())];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[input, output], exec| sys::millrace_permute_run(input, output, options, exec),
                |[input, output], exec, bytes| {
                    sys::millrace_permute_workspace_size(input, output, options, exec, bytes)
                },
            )
        }
    }
}

/// The dtypes `T` that [`permute`] takes.
#[diagnostic::on_unimplemented(message = "permute does not take `{Self}` for input")]
pub trait PermuteDtypes: Sealed {}

impl<T: Element> PermuteDtypes for T {}

/// Turns a dense rows x cols matrix into its dense cols x rows transpose in the same memory.
///
/// - `matrix` is `[rows, cols]`. The row-major matrix. A square one needs no workspace.
///
/// [`TransposeInPlace`] has the options and runs it; [`TransposeInPlaceDtypes`] lists the dtypes.
pub fn transpose_in_place<'a, T: Element>(
    matrix: impl Into<ViewMut<'a, T>>,
) -> TransposeInPlace<'a, T> {
    TransposeInPlace {
        matrix: matrix.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`transpose_in_place`] that has yet to run.
#[derive(Debug)]
#[must_use = "an op does nothing until it is run"]
pub struct TransposeInPlace<'a, T> {
    pub(crate) matrix: ViewMut<'a, T>,
    pub(crate) options: sys::millrace_transpose_in_place_options,
    marker: PhantomData<&'a T>,
}

impl<T: Element> TransposeInPlace<'_, T> {
    /// Runs the op.
    pub fn run(self, context: &mut Context) -> Result<()>
    where
        T: TransposeInPlaceDtypes,
    {
        self.launch(context)
    }

    pub(crate) fn launch(mut self, context: &mut Context) -> Result<()> {
        let names = Names("transpose_in_place", ["matrix"]);
        let operands = [Some(self.matrix.untyped.operand())];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[matrix], exec| sys::millrace_transpose_in_place_run(matrix, options, exec),
                |[matrix], exec, bytes| {
                    sys::millrace_transpose_in_place_workspace_size(matrix, options, exec, bytes)
                },
            )
        }
    }
}

/// The dtypes `T` that [`transpose_in_place`] takes.
#[diagnostic::on_unimplemented(message = "transpose_in_place does not take `{Self}` for matrix")]
pub trait TransposeInPlaceDtypes: Sealed {}

impl<T: Element> TransposeInPlaceDtypes for T {}

/// Copies out one index of one axis, bit for bit.
///
/// - `input` is `[*outer, B, *inner]`. The tensor.
/// - `axis`: The axis to index. A negative one counts from the end.
/// - `index`: The position along it. A negative one counts from the end.
///
/// [`Select`] has the options and runs it; [`SelectDtypes`] lists the dtypes.
pub fn select<'a, T: Element>(
    input: impl Into<View<'a, T>>,
    axis: i32,
    index: i64,
) -> Select<'a, T> {
    let mut options = sys::millrace_select_options::default();
    options.axis = axis;
    options.index = index;
    Select {
        input: input.into(),
        options,
        marker: PhantomData,
    }
}

/// A call of [`select`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct Select<'a, T> {
    pub(crate) input: View<'a, T>,
    pub(crate) options: sys::millrace_select_options,
    marker: PhantomData<&'a T>,
}

impl<T: Element> Select<'_, T> {
    /// Runs the op into new, row-major memory.
    ///
    /// - `output` is `[*outer, *inner]`. The slice.
    pub fn run(self, context: &mut Context) -> Result<Tensor<T>>
    where
        T: SelectDtypes,
    {
        let (outer, rest) =
            shapes::split("select", "input", self.input.shape(), self.options.axis)?;
        let &[_, ref inner @ ..] = rest else {
            return Err(shapes::mismatch(
                "select",
                "input",
                "[*outer, B, *inner]",
                self.input.shape(),
            ));
        };
        let mut output = context.output(&shapes::join(&[outer, inner]))?;
        self.launch(context, output.view_mut().untyped)?;
        Ok(output)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `output` is `[*outer, *inner]`. The slice.
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        output: impl Into<ViewMut<'out, T>>,
    ) -> Result<()>
    where
        T: SelectDtypes,
    {
        self.launch(context, output.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut output: Output<'_>) -> Result<()> {
        let names = Names("select", ["input", "output"]);
        let operands = [Some(self.input.untyped.operand()), Some(output.operand())];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[input, output], exec| sys::millrace_select_run(input, output, options, exec),
                |[input, output], exec, bytes| {
                    sys::millrace_select_workspace_size(input, output, options, exec, bytes)
                },
            )
        }
    }
}

/// The dtypes `T` that [`select`] takes.
#[diagnostic::on_unimplemented(message = "select does not take `{Self}` for input")]
pub trait SelectDtypes: Sealed {}

impl<T: Element> SelectDtypes for T {}
