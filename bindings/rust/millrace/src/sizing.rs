//! Outputs whose size the spec's shapes do not give: it comes from an option, a scale or the data.

use crate::layout::Shape;
use crate::{
    Bincount, BincountDefault, Context, Element, Error, Histogram, HistogramDefault, Histogramdd,
    HistogramddDefault, Minmax, MinmaxDtypes, Permute, Resize, ResizeBackward,
    ResizeBackwardDtypes, ResizeDtypes, ResizeMode, Result, Tensor, View, ViewMut, minmax, shapes,
};

impl<T: Element> Permute<'_, T> {
    /// Runs the op into new, row-major memory.
    pub fn run(self, context: &mut Context) -> Result<Tensor<T>> {
        let source = self.input.shape();
        let perm = self
            .options
            .perm
            .iter()
            .take(self.options.perm_count as usize);
        let axes: Shape = match self.options.perm_count {
            0 => (0..source.len()).rev().collect(),
            _ => perm
                .filter_map(|&axis| shapes::resolve_axis(axis, source.len()))
                .collect(),
        };
        // If perm is wrong, any shape will do: the library says what is wrong with it.
        let target = self.input.clone().permuted(&axes);
        let mut output = context.output(target.as_ref().map_or(source, View::shape))?;
        self.run_into(context, &mut output)?;
        Ok(output)
    }
}

impl<T: Element> Minmax<'_, T> {
    /// Runs the op into new memory of shape `[*batch, D, 2]`, where the batch is the first
    /// `batch_dims` axes.
    pub fn run(self, context: &mut Context, batch_dims: usize) -> Result<Tensor<f64>>
    where
        T: MinmaxDtypes,
    {
        self.allocate(context, batch_dims)
    }

    fn allocate(self, context: &mut Context, batch_dims: usize) -> Result<Tensor<f64>> {
        let shape = self.samples.shape();
        let (batch, dimensions) = match shape.split_at_checked(batch_dims) {
            Some((batch, &[_])) => (batch, 1),
            Some((batch, &[_, dimensions])) => (batch, dimensions),
            _ => {
                let pattern = format!("[*batch, n] or [*batch, n, D] with {batch_dims} batch axes");
                return Err(shapes::mismatch("minmax", "samples", &pattern, shape));
            }
        };
        let mut range = context.output(&shapes::join(&[batch, &[dimensions, 2]]))?;
        self.launch(context, range.view_mut().untyped)?;
        Ok(range)
    }
}

/// `sample_axes` is the number of axes after the batch.
fn find_range<T: Element>(
    context: &mut Context,
    op: &str,
    samples: &View<'_, T>,
    sample_axes: usize,
) -> Result<Tensor<f64>> {
    let Some(batch_dims) = samples.shape().len().checked_sub(sample_axes) else {
        let pattern = if sample_axes == 1 {
            "[*batch, n]"
        } else {
            "[*batch, n, D]"
        };
        return Err(shapes::mismatch(op, "samples", pattern, samples.shape()));
    };
    minmax(samples).allocate(context, batch_dims)
}

/// Counts, and the range `[*batch, D, 2]` that was found for them.
type WithRange<Count> = Result<(Tensor<Count>, Tensor<f64>)>;

fn range_is_given(op: &str) -> Error {
    Error::invalid(format!(
        "{op}: run_auto finds the range, so range must be left out"
    ))
}

impl<T: Element, W> Histogram<'_, T, W> {
    /// As [`run`](Self::run), with bins that span each histogram's finite samples. It also returns
    /// their range, `[*batch, 1, 2]`, and does not wait for the device.
    ///
    /// ```
    /// # let mut context = millrace::Context::cpu()?;
    /// let samples = [1.0_f32, 2.0, f32::NAN, 5.0];
    /// let (counts, range) = millrace::histogram(&samples).run_auto(&mut context, 2)?;
    /// assert_eq!(counts.to_vec()?, [2, 1]);
    /// assert_eq!(range.to_vec()?, [1.0, 5.0]);
    /// # Ok::<(), millrace::Error>(())
    /// ```
    pub fn run_auto(
        self,
        context: &mut Context,
        bins: usize,
    ) -> WithRange<<(T, W) as HistogramDefault>::Count>
    where
        (T, W): HistogramDefault,
    {
        if self.range.is_some() {
            return Err(range_is_given("histogram"));
        }
        let range = find_range(context, "histogram", &self.samples, 1)?;
        Ok((self.range(&range).run(context, bins)?, range))
    }
}

impl<T: Element, W> Histogramdd<'_, T, W> {
    /// As [`Histogram::run_auto`]. The range is `[*batch, D, 2]`.
    pub fn run_auto(
        self,
        context: &mut Context,
        bins: &[usize],
    ) -> WithRange<<(T, W) as HistogramddDefault>::Count>
    where
        (T, W): HistogramddDefault,
    {
        if self.range.is_some() {
            return Err(range_is_given("histogramdd"));
        }
        let range = find_range(context, "histogramdd", &self.samples, 2)?;
        Ok((self.range(&range).run(context, bins)?, range))
    }
}

impl<T: Element, W> Bincount<'_, T, W> {
    /// As [`run`](Self::run), with as many bins as the largest sample needs, and at least
    /// `minlength`. It waits for the device.
    ///
    /// ```
    /// # let mut context = millrace::Context::cpu()?;
    /// let counts = millrace::bincount(&[1_u8, 3, 1]).run_auto(&mut context, 0)?;
    /// assert_eq!(counts.to_vec()?, [0, 2, 0, 1]);
    /// # Ok::<(), millrace::Error>(())
    /// ```
    pub fn run_auto(
        self,
        context: &mut Context,
        minlength: usize,
    ) -> Result<Tensor<<(T, W) as BincountDefault>::Count>>
    where
        (T, W): BincountDefault,
    {
        let mut bins = minlength;
        if !self.samples.shape().contains(&0) {
            let ends = find_range(context, "bincount", &self.samples, 1)?.into_vec()?;
            let largest = ends.into_iter().fold(-1.0, f64::max);
            bins = bins.max((largest + 1.0) as usize);
        }
        self.run(context, bins)
    }
}

/// Scale factors as PyTorch takes them.
struct Scaling {
    target: Shape,
    /// Empty where the sizes alone decide.
    step: smallvec::SmallVec<[f64; 3]>,
}

impl Scaling {
    fn new(op: &str, source: &[usize], scale: &[f64], mode: i32, aligned: i32) -> Result<Self> {
        if scale.len() != source.len() || !scale.iter().all(|k| k.is_finite() && *k > 0.0) {
            return Err(Error::invalid(format!(
                "{op}: scale must have a positive, finite factor for each of the spatial sizes \
                 {source:?}, got {scale:?}"
            )));
        }
        let has_step = aligned == 0 && mode != ResizeMode::Area as i32;
        Ok(Self {
            target: source
                .iter()
                .zip(scale)
                .map(|(&n, k)| (n as f64 * k) as usize)
                .collect(),
            step: scale.iter().filter(|_| has_step).map(|k| 1.0 / k).collect(),
        })
    }

    fn check(&self, op: &str, tensor: &str, shape: &[usize]) -> Result<()> {
        if spatial(shape) == self.target.as_slice() {
            return Ok(());
        }
        let pattern = format!("of spatial size {:?} at this scale", self.target);
        Err(shapes::mismatch(op, tensor, &pattern, shape))
    }
}

fn spatial(shape: &[usize]) -> &[usize] {
    shape.get(2..).unwrap_or_default()
}

impl<T: Element + ResizeDtypes> Resize<'_, T> {
    /// As [`run`](Self::run), with a factor k for each spatial axis, as PyTorch's `scale_factor`:
    /// the size is floor(I k), and the step is 1/k unless corners are aligned or the mode is area.
    ///
    /// ```
    /// # let mut context = millrace::Context::cpu()?;
    /// let ramp = millrace::Tensor::new((0..11).collect::<Vec<u8>>(), &[1, 1, 11])?;
    /// let by_scale = millrace::resize(&ramp).run_scaled(&mut context, &[0.3])?;
    /// let by_size = millrace::resize(&ramp).run(&mut context, &[3])?;
    /// assert_eq!(by_scale.to_vec()?, [0, 3, 6]);
    /// assert_eq!(by_size.to_vec()?, [0, 3, 7]);
    /// # Ok::<(), millrace::Error>(())
    /// ```
    pub fn run_scaled(self, context: &mut Context, scale: &[f64]) -> Result<Tensor<T>> {
        let scaling = self.scaling(scale)?;
        self.step(&scaling.step).run(context, &scaling.target)
    }

    /// As [`run_scaled`](Self::run_scaled), into memory of the caller's.
    pub fn run_scaled_into<'out>(
        self,
        context: &mut Context,
        scale: &[f64],
        output: impl Into<ViewMut<'out, T>>,
    ) -> Result<()> {
        let (scaling, output) = (self.scaling(scale)?, output.into());
        scaling.check("resize", "output", output.shape())?;
        self.step(&scaling.step).run_into(context, output)
    }

    fn scaling(&self, scale: &[f64]) -> Result<Scaling> {
        let source = spatial(self.input.shape());
        Scaling::new(
            "resize",
            source,
            scale,
            self.options.mode,
            self.options.align_corners,
        )
    }
}

impl<T: Element + ResizeBackwardDtypes> ResizeBackward<'_, T> {
    /// The gradient of [`Resize::run_scaled`], for an input of spatial size `source`.
    pub fn run_scaled(
        self,
        context: &mut Context,
        source: &[usize],
        scale: &[f64],
    ) -> Result<Tensor<T>> {
        self.scaled(source, scale)?.run(context, source)
    }

    /// As [`run_scaled`](Self::run_scaled), into memory of the caller's.
    pub fn run_scaled_into<'out>(
        self,
        context: &mut Context,
        scale: &[f64],
        grad_input: impl Into<ViewMut<'out, T>>,
    ) -> Result<()> {
        let grad_input = grad_input.into();
        self.scaled(spatial(grad_input.shape()), scale)?
            .run_into(context, grad_input)
    }

    fn scaled(self, source: &[usize], scale: &[f64]) -> Result<Self> {
        let op = "resize_backward";
        let scaling = Scaling::new(
            op,
            source,
            scale,
            self.options.mode,
            self.options.align_corners,
        )?;
        scaling.check(op, "grad_output", self.grad_output.shape())?;
        Ok(self.step(&scaling.step))
    }
}
