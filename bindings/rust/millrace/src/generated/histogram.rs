// Generated from spec/ by `./run generate`. Do not edit.
#![allow(unused_imports)] // every family imports the same names

use std::marker::PhantomData;

use crate::context::Names;
use crate::element::Sealed;
use crate::operand::{Input, Output};
use crate::{
    Absent, Admits, Context, Element, Result, Tensor, View, ViewMut, bf16, f16, shapes, sys,
};

/// Counts samples into bins, which exactly one of the bounds, range and edges describes.
///
/// - `samples` is `[*batch, n]`. The samples of each histogram.
///
/// [`Histogram`] has the options and runs it; [`HistogramDtypes`] lists the dtypes.
pub fn histogram<'a, T: Element>(samples: impl Into<View<'a, T>>) -> Histogram<'a, T> {
    Histogram {
        samples: samples.into(),
        weights: None,
        range: None,
        edges: None,
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`histogram`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct Histogram<'a, T, W = Absent> {
    pub(crate) samples: View<'a, T>,
    pub(crate) weights: Option<Input<'a>>,
    pub(crate) range: Option<Input<'a>>,
    pub(crate) edges: Option<Input<'a>>,
    pub(crate) options: sys::millrace_histogram_options,
    marker: PhantomData<&'a (T, W)>,
}

impl<'a, T: Element, W> Histogram<'a, T, W> {
    /// `weights` is `[*batch, n]`. What each sample adds in place of 1.
    pub fn weights<Given: Element>(
        self,
        weights: impl Into<View<'a, Given>>,
    ) -> Histogram<'a, T, Given>
    where
        W: Admits<Given>,
    {
        Histogram {
            samples: self.samples,
            weights: Some(weights.into().untyped),
            range: self.range,
            edges: self.edges,
            options: self.options,
            marker: PhantomData,
        }
    }

    /// `range` is `[*batch, 1, 2]`. Bounds of uniform bins, as minmax writes them. Equal ends widen
    /// by 0.5.
    pub fn range(mut self, range: impl Into<View<'a, f64>>) -> Self {
        self.range = Some(range.into().untyped);
        self
    }

    /// `edges` is `[E]`. The bins + 1 edges, in increasing order.
    pub fn edges(mut self, edges: impl Into<View<'a, f64>>) -> Self {
        self.edges = Some(edges.into().untyped);
        self
    }

    /// Adds to the counts instead of overwriting them. The default is `false`.
    pub fn accumulate(mut self, accumulate: bool) -> Self {
        self.options.accumulate = accumulate.into();
        self
    }

    /// The left edge of uniform bins. The default is `0`.
    pub fn lower(mut self, lower: f64) -> Self {
        self.options.lower = lower;
        self
    }

    /// Their right edge. Both bounds are zero when range or edges is given. The default is `0`.
    pub fn upper(mut self, upper: f64) -> Self {
        self.options.upper = upper;
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `counts` is `[*batch, bins]`. The counts, or with weights their sums.
    ///
    /// [`HistogramDefault`] gives the dtype.
    pub fn run(
        self,
        context: &mut Context,
        bins: usize,
    ) -> Result<Tensor<<(T, W) as HistogramDefault>::Count>>
    where
        (T, W): HistogramDefault,
    {
        self.allocate(context, bins)
    }

    /// As [`run`](Self::run), with the dtype chosen.
    pub fn run_as<Count>(self, context: &mut Context, bins: usize) -> Result<Tensor<Count>>
    where
        Count: Element,
        (T, W, Count): HistogramDtypes,
    {
        self.allocate(context, bins)
    }

    fn allocate<Count: Element>(self, context: &mut Context, bins: usize) -> Result<Tensor<Count>> {
        let &[ref batch @ .., _] = self.samples.shape() else {
            return Err(shapes::mismatch(
                "histogram",
                "samples",
                "[*batch, n]",
                self.samples.shape(),
            ));
        };
        let mut counts = context.output(&shapes::join(&[batch, &[bins]]))?;
        // New memory holds nothing to add to.
        self.accumulate(false)
            .launch(context, counts.view_mut().untyped)?;
        Ok(counts)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `counts` is `[*batch, bins]`. The counts, or with weights their sums.
    pub fn run_into<'out, Count>(
        self,
        context: &mut Context,
        counts: impl Into<ViewMut<'out, Count>>,
    ) -> Result<()>
    where
        Count: Element,
        (T, W, Count): HistogramDtypes,
    {
        self.launch(context, counts.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut counts: Output<'_>) -> Result<()> {
        let names = Names(
            "histogram",
            ["samples", "weights", "range", "edges", "counts"],
        );
        let operands = [
            Some(self.samples.untyped.operand()),
            self.weights.as_ref().map(Input::operand),
            self.range.as_ref().map(Input::operand),
            self.edges.as_ref().map(Input::operand),
            Some(counts.operand()),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[samples, weights, range, edges, counts], exec| {
                    sys::millrace_histogram_run(
                        samples, weights, range, edges, counts, options, exec,
                    )
                },
                |[samples, weights, range, edges, counts], exec, bytes| {
                    sys::millrace_histogram_workspace_size(
                        samples, weights, range, edges, counts, options, exec, bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `(T, W, Count)` that [`histogram`] takes.
#[diagnostic::on_unimplemented(
    message = "histogram does not take `{Self}` for (samples, weights, counts)"
)]
pub trait HistogramDtypes: Sealed {}

impl HistogramDtypes for (f16, Absent, i32) {}
impl HistogramDtypes for (f16, Absent, i64) {}
impl HistogramDtypes for (bf16, Absent, i32) {}
impl HistogramDtypes for (bf16, Absent, i64) {}
impl HistogramDtypes for (f32, Absent, i32) {}
impl HistogramDtypes for (f32, Absent, i64) {}
impl HistogramDtypes for (f64, Absent, i32) {}
impl HistogramDtypes for (f64, Absent, i64) {}
impl HistogramDtypes for (u8, Absent, i32) {}
impl HistogramDtypes for (u8, Absent, i64) {}
impl HistogramDtypes for (u16, Absent, i32) {}
impl HistogramDtypes for (u16, Absent, i64) {}
impl HistogramDtypes for (i16, Absent, i32) {}
impl HistogramDtypes for (i16, Absent, i64) {}
impl HistogramDtypes for (i32, Absent, i32) {}
impl HistogramDtypes for (i32, Absent, i64) {}
impl HistogramDtypes for (i64, Absent, i32) {}
impl HistogramDtypes for (i64, Absent, i64) {}
impl HistogramDtypes for (f16, f32, f32) {}
impl HistogramDtypes for (f16, f32, f64) {}
impl HistogramDtypes for (f16, f64, f32) {}
impl HistogramDtypes for (f16, f64, f64) {}
impl HistogramDtypes for (bf16, f32, f32) {}
impl HistogramDtypes for (bf16, f32, f64) {}
impl HistogramDtypes for (bf16, f64, f32) {}
impl HistogramDtypes for (bf16, f64, f64) {}
impl HistogramDtypes for (f32, f32, f32) {}
impl HistogramDtypes for (f32, f32, f64) {}
impl HistogramDtypes for (f32, f64, f32) {}
impl HistogramDtypes for (f32, f64, f64) {}
impl HistogramDtypes for (f64, f32, f32) {}
impl HistogramDtypes for (f64, f32, f64) {}
impl HistogramDtypes for (f64, f64, f32) {}
impl HistogramDtypes for (f64, f64, f64) {}
impl HistogramDtypes for (u8, f32, f32) {}
impl HistogramDtypes for (u8, f32, f64) {}
impl HistogramDtypes for (u8, f64, f32) {}
impl HistogramDtypes for (u8, f64, f64) {}
impl HistogramDtypes for (u16, f32, f32) {}
impl HistogramDtypes for (u16, f32, f64) {}
impl HistogramDtypes for (u16, f64, f32) {}
impl HistogramDtypes for (u16, f64, f64) {}
impl HistogramDtypes for (i16, f32, f32) {}
impl HistogramDtypes for (i16, f32, f64) {}
impl HistogramDtypes for (i16, f64, f32) {}
impl HistogramDtypes for (i16, f64, f64) {}
impl HistogramDtypes for (i32, f32, f32) {}
impl HistogramDtypes for (i32, f32, f64) {}
impl HistogramDtypes for (i32, f64, f32) {}
impl HistogramDtypes for (i32, f64, f64) {}
impl HistogramDtypes for (i64, f32, f32) {}
impl HistogramDtypes for (i64, f32, f64) {}
impl HistogramDtypes for (i64, f64, f32) {}
impl HistogramDtypes for (i64, f64, f64) {}

/// What [`Histogram::run`] gives for the dtypes `(T, W)`.
#[diagnostic::on_unimplemented(message = "histogram does not take `{Self}` for (samples, weights)")]
pub trait HistogramDefault: Sealed {
    /// The dtype of `counts`.
    type Count: Element;
}

impl HistogramDefault for (f16, Absent) {
    type Count = i64;
}
impl HistogramDefault for (bf16, Absent) {
    type Count = i64;
}
impl HistogramDefault for (f32, Absent) {
    type Count = i64;
}
impl HistogramDefault for (f64, Absent) {
    type Count = i64;
}
impl HistogramDefault for (u8, Absent) {
    type Count = i64;
}
impl HistogramDefault for (u16, Absent) {
    type Count = i64;
}
impl HistogramDefault for (i16, Absent) {
    type Count = i64;
}
impl HistogramDefault for (i32, Absent) {
    type Count = i64;
}
impl HistogramDefault for (i64, Absent) {
    type Count = i64;
}
impl HistogramDefault for (f16, f32) {
    type Count = f32;
}
impl HistogramDefault for (f16, f64) {
    type Count = f64;
}
impl HistogramDefault for (bf16, f32) {
    type Count = f32;
}
impl HistogramDefault for (bf16, f64) {
    type Count = f64;
}
impl HistogramDefault for (f32, f32) {
    type Count = f32;
}
impl HistogramDefault for (f32, f64) {
    type Count = f64;
}
impl HistogramDefault for (f64, f32) {
    type Count = f32;
}
impl HistogramDefault for (f64, f64) {
    type Count = f64;
}
impl HistogramDefault for (u8, f32) {
    type Count = f32;
}
impl HistogramDefault for (u8, f64) {
    type Count = f64;
}
impl HistogramDefault for (u16, f32) {
    type Count = f32;
}
impl HistogramDefault for (u16, f64) {
    type Count = f64;
}
impl HistogramDefault for (i16, f32) {
    type Count = f32;
}
impl HistogramDefault for (i16, f64) {
    type Count = f64;
}
impl HistogramDefault for (i32, f32) {
    type Count = f32;
}
impl HistogramDefault for (i32, f64) {
    type Count = f64;
}
impl HistogramDefault for (i64, f32) {
    type Count = f32;
}
impl HistogramDefault for (i64, f64) {
    type Count = f64;
}

/// Counts points into a grid of bins, which exactly one of the bounds, range and edges describes.
///
/// - `samples` is `[*batch, n, rank(bins)]`. The points of each histogram.
///
/// [`Histogramdd`] has the options and runs it; [`HistogramddDtypes`] lists the dtypes.
pub fn histogramdd<'a, T: Element>(samples: impl Into<View<'a, T>>) -> Histogramdd<'a, T> {
    Histogramdd {
        samples: samples.into(),
        weights: None,
        range: None,
        edges: None,
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`histogramdd`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct Histogramdd<'a, T, W = Absent> {
    pub(crate) samples: View<'a, T>,
    pub(crate) weights: Option<Input<'a>>,
    pub(crate) range: Option<Input<'a>>,
    pub(crate) edges: Option<Input<'a>>,
    pub(crate) options: sys::millrace_histogramdd_options,
    marker: PhantomData<&'a (T, W)>,
}

impl<'a, T: Element, W> Histogramdd<'a, T, W> {
    /// `weights` is `[*batch, n]`. What each sample adds in place of 1.
    pub fn weights<Given: Element>(
        self,
        weights: impl Into<View<'a, Given>>,
    ) -> Histogramdd<'a, T, Given>
    where
        W: Admits<Given>,
    {
        Histogramdd {
            samples: self.samples,
            weights: Some(weights.into().untyped),
            range: self.range,
            edges: self.edges,
            options: self.options,
            marker: PhantomData,
        }
    }

    /// `range` is `[*batch, rank(bins), 2]`. Bounds of uniform bins, as minmax writes them. Equal
    /// ends widen by 0.5.
    pub fn range(mut self, range: impl Into<View<'a, f64>>) -> Self {
        self.range = Some(range.into().untyped);
        self
    }

    /// `edges` is `[E]`. Each dimension's bins + 1 edges in turn, in increasing order.
    pub fn edges(mut self, edges: impl Into<View<'a, f64>>) -> Self {
        self.edges = Some(edges.into().untyped);
        self
    }

    /// Adds to the counts instead of overwriting them. The default is `false`.
    pub fn accumulate(mut self, accumulate: bool) -> Self {
        self.options.accumulate = accumulate.into();
        self
    }

    /// The left edge of uniform bins in each dimension. The default is `&[]`.
    pub fn lower(mut self, lower: &[f64]) -> Self {
        self.options.lower_count = shapes::store_list(&mut self.options.lower, lower);
        self
    }

    /// Their right edges. Both lists are empty when range or edges is given. The default is `&[]`.
    pub fn upper(mut self, upper: &[f64]) -> Self {
        self.options.upper_count = shapes::store_list(&mut self.options.upper, upper);
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `counts` is `[*batch, *bins]`. The counts, or with weights their sums.
    ///
    /// [`HistogramddDefault`] gives the dtype.
    pub fn run(
        self,
        context: &mut Context,
        bins: &[usize],
    ) -> Result<Tensor<<(T, W) as HistogramddDefault>::Count>>
    where
        (T, W): HistogramddDefault,
    {
        self.allocate(context, bins)
    }

    /// As [`run`](Self::run), with the dtype chosen.
    pub fn run_as<Count>(self, context: &mut Context, bins: &[usize]) -> Result<Tensor<Count>>
    where
        Count: Element,
        (T, W, Count): HistogramddDtypes,
    {
        self.allocate(context, bins)
    }

    fn allocate<Count: Element>(
        self,
        context: &mut Context,
        bins: &[usize],
    ) -> Result<Tensor<Count>> {
        let &[ref batch @ .., _, _] = self.samples.shape() else {
            return Err(shapes::mismatch(
                "histogramdd",
                "samples",
                "[*batch, n, rank(bins)]",
                self.samples.shape(),
            ));
        };
        let mut counts = context.output(&shapes::join(&[batch, bins]))?;
        // New memory holds nothing to add to.
        self.accumulate(false)
            .launch(context, counts.view_mut().untyped)?;
        Ok(counts)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `counts` is `[*batch, *bins]`. The counts, or with weights their sums.
    pub fn run_into<'out, Count>(
        self,
        context: &mut Context,
        counts: impl Into<ViewMut<'out, Count>>,
    ) -> Result<()>
    where
        Count: Element,
        (T, W, Count): HistogramddDtypes,
    {
        self.launch(context, counts.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut counts: Output<'_>) -> Result<()> {
        let names = Names(
            "histogramdd",
            ["samples", "weights", "range", "edges", "counts"],
        );
        let operands = [
            Some(self.samples.untyped.operand()),
            self.weights.as_ref().map(Input::operand),
            self.range.as_ref().map(Input::operand),
            self.edges.as_ref().map(Input::operand),
            Some(counts.operand()),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[samples, weights, range, edges, counts], exec| {
                    sys::millrace_histogramdd_run(
                        samples, weights, range, edges, counts, options, exec,
                    )
                },
                |[samples, weights, range, edges, counts], exec, bytes| {
                    sys::millrace_histogramdd_workspace_size(
                        samples, weights, range, edges, counts, options, exec, bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `(T, W, Count)` that [`histogramdd`] takes.
#[diagnostic::on_unimplemented(
    message = "histogramdd does not take `{Self}` for (samples, weights, counts)"
)]
pub trait HistogramddDtypes: Sealed {}

impl HistogramddDtypes for (f16, Absent, i32) {}
impl HistogramddDtypes for (f16, Absent, i64) {}
impl HistogramddDtypes for (bf16, Absent, i32) {}
impl HistogramddDtypes for (bf16, Absent, i64) {}
impl HistogramddDtypes for (f32, Absent, i32) {}
impl HistogramddDtypes for (f32, Absent, i64) {}
impl HistogramddDtypes for (f64, Absent, i32) {}
impl HistogramddDtypes for (f64, Absent, i64) {}
impl HistogramddDtypes for (u8, Absent, i32) {}
impl HistogramddDtypes for (u8, Absent, i64) {}
impl HistogramddDtypes for (u16, Absent, i32) {}
impl HistogramddDtypes for (u16, Absent, i64) {}
impl HistogramddDtypes for (i16, Absent, i32) {}
impl HistogramddDtypes for (i16, Absent, i64) {}
impl HistogramddDtypes for (i32, Absent, i32) {}
impl HistogramddDtypes for (i32, Absent, i64) {}
impl HistogramddDtypes for (i64, Absent, i32) {}
impl HistogramddDtypes for (i64, Absent, i64) {}
impl HistogramddDtypes for (f16, f32, f32) {}
impl HistogramddDtypes for (f16, f32, f64) {}
impl HistogramddDtypes for (f16, f64, f32) {}
impl HistogramddDtypes for (f16, f64, f64) {}
impl HistogramddDtypes for (bf16, f32, f32) {}
impl HistogramddDtypes for (bf16, f32, f64) {}
impl HistogramddDtypes for (bf16, f64, f32) {}
impl HistogramddDtypes for (bf16, f64, f64) {}
impl HistogramddDtypes for (f32, f32, f32) {}
impl HistogramddDtypes for (f32, f32, f64) {}
impl HistogramddDtypes for (f32, f64, f32) {}
impl HistogramddDtypes for (f32, f64, f64) {}
impl HistogramddDtypes for (f64, f32, f32) {}
impl HistogramddDtypes for (f64, f32, f64) {}
impl HistogramddDtypes for (f64, f64, f32) {}
impl HistogramddDtypes for (f64, f64, f64) {}
impl HistogramddDtypes for (u8, f32, f32) {}
impl HistogramddDtypes for (u8, f32, f64) {}
impl HistogramddDtypes for (u8, f64, f32) {}
impl HistogramddDtypes for (u8, f64, f64) {}
impl HistogramddDtypes for (u16, f32, f32) {}
impl HistogramddDtypes for (u16, f32, f64) {}
impl HistogramddDtypes for (u16, f64, f32) {}
impl HistogramddDtypes for (u16, f64, f64) {}
impl HistogramddDtypes for (i16, f32, f32) {}
impl HistogramddDtypes for (i16, f32, f64) {}
impl HistogramddDtypes for (i16, f64, f32) {}
impl HistogramddDtypes for (i16, f64, f64) {}
impl HistogramddDtypes for (i32, f32, f32) {}
impl HistogramddDtypes for (i32, f32, f64) {}
impl HistogramddDtypes for (i32, f64, f32) {}
impl HistogramddDtypes for (i32, f64, f64) {}
impl HistogramddDtypes for (i64, f32, f32) {}
impl HistogramddDtypes for (i64, f32, f64) {}
impl HistogramddDtypes for (i64, f64, f32) {}
impl HistogramddDtypes for (i64, f64, f64) {}

/// What [`Histogramdd::run`] gives for the dtypes `(T, W)`.
#[diagnostic::on_unimplemented(
    message = "histogramdd does not take `{Self}` for (samples, weights)"
)]
pub trait HistogramddDefault: Sealed {
    /// The dtype of `counts`.
    type Count: Element;
}

impl HistogramddDefault for (f16, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (bf16, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (f32, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (f64, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (u8, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (u16, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (i16, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (i32, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (i64, Absent) {
    type Count = i64;
}
impl HistogramddDefault for (f16, f32) {
    type Count = f32;
}
impl HistogramddDefault for (f16, f64) {
    type Count = f64;
}
impl HistogramddDefault for (bf16, f32) {
    type Count = f32;
}
impl HistogramddDefault for (bf16, f64) {
    type Count = f64;
}
impl HistogramddDefault for (f32, f32) {
    type Count = f32;
}
impl HistogramddDefault for (f32, f64) {
    type Count = f64;
}
impl HistogramddDefault for (f64, f32) {
    type Count = f32;
}
impl HistogramddDefault for (f64, f64) {
    type Count = f64;
}
impl HistogramddDefault for (u8, f32) {
    type Count = f32;
}
impl HistogramddDefault for (u8, f64) {
    type Count = f64;
}
impl HistogramddDefault for (u16, f32) {
    type Count = f32;
}
impl HistogramddDefault for (u16, f64) {
    type Count = f64;
}
impl HistogramddDefault for (i16, f32) {
    type Count = f32;
}
impl HistogramddDefault for (i16, f64) {
    type Count = f64;
}
impl HistogramddDefault for (i32, f32) {
    type Count = f32;
}
impl HistogramddDefault for (i32, f64) {
    type Count = f64;
}
impl HistogramddDefault for (i64, f32) {
    type Count = f32;
}
impl HistogramddDefault for (i64, f64) {
    type Count = f64;
}

/// Counts how often each integer from 0 to bins - 1 occurs.
///
/// - `samples` is `[*batch, n]`. The samples of each histogram.
///
/// [`Bincount`] has the options and runs it; [`BincountDtypes`] lists the dtypes.
pub fn bincount<'a, T: Element>(samples: impl Into<View<'a, T>>) -> Bincount<'a, T> {
    Bincount {
        samples: samples.into(),
        weights: None,
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`bincount`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct Bincount<'a, T, W = Absent> {
    pub(crate) samples: View<'a, T>,
    pub(crate) weights: Option<Input<'a>>,
    pub(crate) options: sys::millrace_bincount_options,
    marker: PhantomData<&'a (T, W)>,
}

impl<'a, T: Element, W> Bincount<'a, T, W> {
    /// `weights` is `[*batch, n]`. What each sample adds in place of 1.
    pub fn weights<Given: Element>(
        self,
        weights: impl Into<View<'a, Given>>,
    ) -> Bincount<'a, T, Given>
    where
        W: Admits<Given>,
    {
        Bincount {
            samples: self.samples,
            weights: Some(weights.into().untyped),
            options: self.options,
            marker: PhantomData,
        }
    }

    /// Adds to the counts instead of overwriting them. The default is `false`.
    pub fn accumulate(mut self, accumulate: bool) -> Self {
        self.options.accumulate = accumulate.into();
        self
    }

    /// Runs the op into new, row-major memory.
    ///
    /// - `counts` is `[*batch, bins]`. The counts, or with weights their sums.
    ///
    /// [`BincountDefault`] gives the dtype.
    pub fn run(
        self,
        context: &mut Context,
        bins: usize,
    ) -> Result<Tensor<<(T, W) as BincountDefault>::Count>>
    where
        (T, W): BincountDefault,
    {
        self.allocate(context, bins)
    }

    /// As [`run`](Self::run), with the dtype chosen.
    pub fn run_as<Count>(self, context: &mut Context, bins: usize) -> Result<Tensor<Count>>
    where
        Count: Element,
        (T, W, Count): BincountDtypes,
    {
        self.allocate(context, bins)
    }

    fn allocate<Count: Element>(self, context: &mut Context, bins: usize) -> Result<Tensor<Count>> {
        let &[ref batch @ .., _] = self.samples.shape() else {
            return Err(shapes::mismatch(
                "bincount",
                "samples",
                "[*batch, n]",
                self.samples.shape(),
            ));
        };
        let mut counts = context.output(&shapes::join(&[batch, &[bins]]))?;
        // New memory holds nothing to add to.
        self.accumulate(false)
            .launch(context, counts.view_mut().untyped)?;
        Ok(counts)
    }

    /// Runs the op into memory of the caller's.
    ///
    /// - `counts` is `[*batch, bins]`. The counts, or with weights their sums.
    pub fn run_into<'out, Count>(
        self,
        context: &mut Context,
        counts: impl Into<ViewMut<'out, Count>>,
    ) -> Result<()>
    where
        Count: Element,
        (T, W, Count): BincountDtypes,
    {
        self.launch(context, counts.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut counts: Output<'_>) -> Result<()> {
        let names = Names("bincount", ["samples", "weights", "counts"]);
        let operands = [
            Some(self.samples.untyped.operand()),
            self.weights.as_ref().map(Input::operand),
            Some(counts.operand()),
        ];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[samples, weights, counts], exec| {
                    sys::millrace_bincount_run(samples, weights, counts, options, exec)
                },
                |[samples, weights, counts], exec, bytes| {
                    sys::millrace_bincount_workspace_size(
                        samples, weights, counts, options, exec, bytes,
                    )
                },
            )
        }
    }
}

/// The dtypes `(T, W, Count)` that [`bincount`] takes.
#[diagnostic::on_unimplemented(
    message = "bincount does not take `{Self}` for (samples, weights, counts)"
)]
pub trait BincountDtypes: Sealed {}

impl BincountDtypes for (u8, Absent, i32) {}
impl BincountDtypes for (u8, Absent, i64) {}
impl BincountDtypes for (u16, Absent, i32) {}
impl BincountDtypes for (u16, Absent, i64) {}
impl BincountDtypes for (i32, Absent, i32) {}
impl BincountDtypes for (i32, Absent, i64) {}
impl BincountDtypes for (u32, Absent, i32) {}
impl BincountDtypes for (u32, Absent, i64) {}
impl BincountDtypes for (i64, Absent, i32) {}
impl BincountDtypes for (i64, Absent, i64) {}
impl BincountDtypes for (u8, f32, f32) {}
impl BincountDtypes for (u8, f32, f64) {}
impl BincountDtypes for (u8, f64, f32) {}
impl BincountDtypes for (u8, f64, f64) {}
impl BincountDtypes for (u16, f32, f32) {}
impl BincountDtypes for (u16, f32, f64) {}
impl BincountDtypes for (u16, f64, f32) {}
impl BincountDtypes for (u16, f64, f64) {}
impl BincountDtypes for (i32, f32, f32) {}
impl BincountDtypes for (i32, f32, f64) {}
impl BincountDtypes for (i32, f64, f32) {}
impl BincountDtypes for (i32, f64, f64) {}
impl BincountDtypes for (u32, f32, f32) {}
impl BincountDtypes for (u32, f32, f64) {}
impl BincountDtypes for (u32, f64, f32) {}
impl BincountDtypes for (u32, f64, f64) {}
impl BincountDtypes for (i64, f32, f32) {}
impl BincountDtypes for (i64, f32, f64) {}
impl BincountDtypes for (i64, f64, f32) {}
impl BincountDtypes for (i64, f64, f64) {}

/// What [`Bincount::run`] gives for the dtypes `(T, W)`.
#[diagnostic::on_unimplemented(message = "bincount does not take `{Self}` for (samples, weights)")]
pub trait BincountDefault: Sealed {
    /// The dtype of `counts`.
    type Count: Element;
}

impl BincountDefault for (u8, Absent) {
    type Count = i64;
}
impl BincountDefault for (u16, Absent) {
    type Count = i64;
}
impl BincountDefault for (i32, Absent) {
    type Count = i64;
}
impl BincountDefault for (u32, Absent) {
    type Count = i64;
}
impl BincountDefault for (i64, Absent) {
    type Count = i64;
}
impl BincountDefault for (u8, f32) {
    type Count = f32;
}
impl BincountDefault for (u8, f64) {
    type Count = f64;
}
impl BincountDefault for (u16, f32) {
    type Count = f32;
}
impl BincountDefault for (u16, f64) {
    type Count = f64;
}
impl BincountDefault for (i32, f32) {
    type Count = f32;
}
impl BincountDefault for (i32, f64) {
    type Count = f64;
}
impl BincountDefault for (u32, f32) {
    type Count = f32;
}
impl BincountDefault for (u32, f64) {
    type Count = f64;
}
impl BincountDefault for (i64, f32) {
    type Count = f32;
}
impl BincountDefault for (i64, f64) {
    type Count = f64;
}

/// Finds the smallest and the largest finite sample, or 0 and 1 where there is none.
///
/// - `samples` is `[*batch, n, *point]`. Samples as histogram takes them (D = 1), or points as
///   histogramdd does.
///
/// [`Minmax`] has the options and runs it; [`MinmaxDtypes`] lists the dtypes.
pub fn minmax<'a, T: Element>(samples: impl Into<View<'a, T>>) -> Minmax<'a, T> {
    Minmax {
        samples: samples.into(),
        options: Default::default(),
        marker: PhantomData,
    }
}

/// A call of [`minmax`] that has yet to run.
#[derive(Debug, Clone)]
#[must_use = "an op does nothing until it is run"]
pub struct Minmax<'a, T> {
    pub(crate) samples: View<'a, T>,
    pub(crate) options: sys::millrace_minmax_options,
    marker: PhantomData<&'a T>,
}

impl<T: Element> Minmax<'_, T> {
    /// Runs the op into memory of the caller's.
    ///
    /// - `range` is `[*batch, D, 2]`. The two ends in each dimension.
    pub fn run_into<'out>(
        self,
        context: &mut Context,
        range: impl Into<ViewMut<'out, f64>>,
    ) -> Result<()>
    where
        T: MinmaxDtypes,
    {
        self.launch(context, range.into().untyped)
    }

    pub(crate) fn launch(self, context: &mut Context, mut range: Output<'_>) -> Result<()> {
        let names = Names("minmax", ["samples", "range"]);
        let operands = [Some(self.samples.untyped.operand()), Some(range.operand())];
        let options = &self.options;
        // SAFETY: each tensor describes a checked view, which is exclusive if the op writes it.
        unsafe {
            context.call(
                &names,
                operands,
                |[samples, range], exec| sys::millrace_minmax_run(samples, range, options, exec),
                |[samples, range], exec, bytes| {
                    sys::millrace_minmax_workspace_size(samples, range, options, exec, bytes)
                },
            )
        }
    }
}

/// The dtypes `T` that [`minmax`] takes.
#[diagnostic::on_unimplemented(message = "minmax does not take `{Self}` for samples")]
pub trait MinmaxDtypes: Sealed {}

impl MinmaxDtypes for f16 {}
impl MinmaxDtypes for bf16 {}
impl MinmaxDtypes for f32 {}
impl MinmaxDtypes for f64 {}
impl MinmaxDtypes for u8 {}
impl MinmaxDtypes for u16 {}
impl MinmaxDtypes for i16 {}
impl MinmaxDtypes for i32 {}
impl MinmaxDtypes for u32 {}
impl MinmaxDtypes for i64 {}
