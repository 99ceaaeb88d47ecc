//! The ops. The image stays on the device from the first to the last.

use std::time::{Duration, Instant};

use image::RgbImage;
use millrace::{Context, Coordinates, Element, Padding, ResizeMode, SampleMode, Tensor, View};

use crate::Result;

const DEGREES: f32 = 12.0;
/// Level 0 is not counted, so the corners that rotation leaves black do not skew the curve.
const COUNTED_LEVELS: usize = 255;

pub fn transform(context: &mut Context, photograph: &RgbImage) -> Result<RgbImage> {
    println!(
        "{:<13}{:<32}{:<8}{:>12}{:>10}",
        "op", "", "device", "time", "GB/s"
    );
    let mut image = to_planes(context, photograph)?;
    image = rotate(context, &image)?;
    image = enlarge(context, &image)?;
    let curve = equalising_curve(context, &image)?;
    let levels = look_up(context, &curve, image)?;
    to_pixels(context, &levels)
}

/// RGB pixels to `[1, 3, H, W]` floats from 0 to 255.
fn to_planes(context: &mut Context, photograph: &RgbImage) -> Result<Tensor<f32>> {
    let (height, width) = (photograph.height() as usize, photograph.width() as usize);
    let values: Vec<f32> = photograph.iter().copied().map(f32::from).collect();
    let pixels = context.tensor(&values, &[1, height, width, 3])?;
    let step = Step::new("permute", "pixels to planes", bytes(&pixels));
    step.run(context, &[1, 3, height, width], |context, planes| {
        millrace::permute(&pixels)
            .perm(&[0, 3, 1, 2])
            .run_into(context, planes)
    })
}

fn rotate(context: &mut Context, image: &Tensor<f32>) -> Result<Tensor<f32>> {
    let [height, width] = size(image);
    // Both axes run from -1 to 1, so a rigid turn must undo the aspect ratio.
    let aspect = width as f32 / height as f32;
    let (sin, cos) = DEGREES.to_radians().sin_cos();
    let theta = context.tensor(
        &[cos, -sin / aspect, 0.0, sin * aspect, cos, 0.0],
        &[1, 2, 3],
    )?;

    let step = Step::new("affine_grid", "the grid of a rotation", bytes(&theta));
    let grid = step.run(context, &[1, height, width, 2], |context, grid| {
        millrace::affine_grid(&theta).run_into(context, grid)
    })?;
    let step = Step::new("grid_sample", "rotate", bytes(image) + bytes(&grid));
    step.run(context, image.shape(), |context, rotated| {
        millrace::grid_sample(image, &grid).run_into(context, rotated)
    })
}

fn enlarge(context: &mut Context, image: &Tensor<f32>) -> Result<Tensor<f32>> {
    let [height, width] = size(image);
    let factor = match height * width {
        8_000_000.. => 1.25,                                          // spares memory
        _ => f64::max(2.0, 256.0 / usize::max(height, width) as f64), // an icon becomes visible
    };
    let [height, width] = [height, width].map(|size| (size as f64 * factor).round() as usize);
    let purpose = format!("enlarge to {width} x {height}");
    Step::new("resize", &purpose, bytes(image)).run(
        context,
        &[1, 3, height, width],
        |context, large| {
            millrace::resize(image)
                .mode(ResizeMode::Cubic)
                .run_into(context, large)
        },
    )
}

/// The new level for each old one, as an image of one row. The three colours share it.
fn equalising_curve(context: &mut Context, image: &Tensor<f32>) -> Result<Tensor<u8>> {
    let samples = View::new(image, &[image.len()])?;
    let step = Step::new("histogram", "count the levels", bytes(image));
    let counts: Tensor<i64> = step.run(context, &[COUNTED_LEVELS], |context, counts| {
        millrace::histogram(&samples)
            .lower(0.5)
            .upper(255.5)
            .run_into(context, counts)
    })?;
    let step = Step::new("scan", "sum the counts", bytes(&counts));
    let sums: Tensor<i64> = step.run(context, &[COUNTED_LEVELS], |context, sums| {
        millrace::scan(&counts).run_into(context, sums)
    })?;

    // A level goes to the middle of its share of the range.
    let mut sums = sums.into_vec()?;
    let total = sums[COUNTED_LEVELS - 1];
    sums.insert(0, 0);
    let curve = sums.windows(2).map(|ends| match total {
        0 => 255,
        _ => ((255 * (ends[0] + ends[1]) + total) / (2 * total)) as u8,
    });
    let curve: Vec<u8> = [0].into_iter().chain(curve).collect();
    Ok(context.tensor(&curve, &[1, 1, 1, curve.len()])?)
}

/// A table look-up is a grid_sample of the table, with the image's levels as the points.
fn look_up(context: &mut Context, curve: &Tensor<u8>, image: Tensor<f32>) -> Result<Tensor<u8>> {
    let [height, width] = size(&image);
    // A stride of zero makes each level both x and y, and the border brings y back to the one row.
    let points = View::strided(
        &image,
        &[1, 3 * height, width, 2],
        &[0, width as isize, 1, 0],
        0,
    )?;
    let step = Step::new("grid_sample", "equalise", bytes(curve) + bytes(&image));
    let levels = step.run(context, &[1, 1, 3 * height, width], |context, levels| {
        millrace::grid_sample(curve, &points)
            .mode(SampleMode::Nearest)
            .coordinates(Coordinates::Pixel)
            .padding(Padding::Border)
            .run_into(context, levels)
    })?;
    Ok(levels.reshape(image.shape())?)
}

fn to_pixels(context: &mut Context, planes: &Tensor<u8>) -> Result<RgbImage> {
    let [height, width] = size(planes);
    let step = Step::new("permute", "planes to pixels", bytes(planes));
    let pixels = step.run(context, &[1, height, width, 3], |context, pixels| {
        millrace::permute(planes)
            .perm(&[0, 2, 3, 1])
            .run_into(context, pixels)
    })?;
    let image = RgbImage::from_vec(width.try_into()?, height.try_into()?, pixels.into_vec()?);
    Ok(image.expect("the tensor has the image's shape"))
}

fn size<T: Element>(image: &Tensor<T>) -> [usize; 2] {
    [image.shape()[2], image.shape()[3]]
}

fn bytes<T: Element>(tensor: &Tensor<T>) -> usize {
    tensor.len() * size_of::<T>()
}

/// One line of the table.
struct Step<'a> {
    op: &'a str,
    purpose: &'a str,
    bytes_read: usize,
}

impl<'a> Step<'a> {
    const MEASURE_FOR: Duration = Duration::from_millis(5);

    fn new(op: &'a str, purpose: &'a str, bytes_read: usize) -> Self {
        Self {
            op,
            purpose,
            bytes_read,
        }
    }

    /// Runs the op into a new tensor of this shape, and prints its mean time.
    fn run<T: Element>(
        self,
        context: &mut Context,
        shape: &[usize],
        op: impl Fn(&mut Context, &mut Tensor<T>) -> millrace::Result<()>,
    ) -> Result<Tensor<T>> {
        let mut output = context.zeros(shape)?;
        let mut time = |calls| -> Result<Duration> {
            let start = Instant::now();
            for _ in 0..calls {
                op(context, &mut output)?;
            }
            context.synchronize()?;
            Ok(start.elapsed())
        };
        time(1)?; // loads the kernel, touches the memory and sizes the workspace
        let mut calls = 1;
        let seconds = loop {
            match time(calls)? {
                elapsed if elapsed < Self::MEASURE_FOR => calls *= 2,
                elapsed => break elapsed.as_secs_f64() / f64::from(calls),
            }
        };
        let rate = (self.bytes_read + bytes(&output)) as f64 / seconds / 1e9;
        let (device, micros) = (context.device(), seconds * 1e6);
        println!(
            "{:<13}{:<32}{device:<8}{micros:>9.1} us{rate:>10.2}",
            self.op, self.purpose
        );
        Ok(output)
    }
}
