//! The host time that the safe API adds to a call with a supplied output.
//!
//! The op is scan, which has the most tensors. Its C call gets descriptors that are made once; the
//! safe call checks its views and makes everything anew each time.

use std::hint::black_box;
use std::ptr;
use std::time::Instant;

use cudarc::driver::{CudaContext, DevicePtr};
use millrace::{Context, Tensor, View, ViewMut, sys};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SHAPE: [usize; 2] = [4, 16];
/// Few enough that a stream's queue never fills.
const CALLS: u32 = 100;
const BATCHES: usize = 301;

fn describe(tensor: &mut Tensor<f32>) -> sys::millrace_tensor {
    let (data, type_) = match tensor.as_cuda_slice() {
        Some(slice) => (
            slice.device_ptr(slice.stream()).0 as _,
            sys::MILLRACE_DEVICE_CUDA,
        ),
        None => (
            tensor.as_mut_slice().unwrap().as_mut_ptr(),
            sys::MILLRACE_DEVICE_CPU,
        ),
    };
    sys::millrace_tensor {
        data: data.cast(),
        device: sys::millrace_device { type_, id: 0 },
        ndim: 2,
        dtype: sys::MILLRACE_F32,
        shape: tensor.shape().as_ptr().cast(),
        ..Default::default()
    }
}

/// Microseconds a call, over one batch.
fn time(context: &mut Context, mut call: impl FnMut(&mut Context) -> Result<()>) -> Result<f64> {
    context.synchronize()?;
    let start = Instant::now();
    for _ in 0..CALLS {
        call(context)?;
    }
    Ok(start.elapsed().as_secs_f64() * 1e6 / f64::from(CALLS))
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn compare(name: &str, mut context: Context) -> Result<()> {
    let mut tensors = [(); 4].map(|()| context.zeros::<f32>(&SHAPE).unwrap());
    let [input, output, c_input, c_output] = &mut tensors;
    let (c_input, c_output, none) = (describe(c_input), describe(c_output), ptr::null());
    let mut options = sys::millrace_scan_options::default();
    options.axis = 1;
    let mut exec = sys::millrace_exec::default();
    exec.stream = context
        .stream()
        .map_or(ptr::null_mut(), |stream| stream.cu_stream().cast());

    let (mut raw, mut safe) = (Vec::new(), Vec::new());
    for _ in 0..BATCHES {
        raw.push(time(&mut context, |_| {
            // SAFETY: the descriptors are of live tensors that nothing else uses.
            match unsafe {
                sys::millrace_scan_run(&c_input, none, &c_output, none, none, &options, &exec)
            } {
                sys::MILLRACE_STATUS_SUCCESS => Ok(()),
                status => Err(format!("the C call gave status {status}").into()),
            }
        })?);
        safe.push(time(&mut context, |context| {
            let input = View::new(&*input, black_box(&SHAPE))?;
            let output = ViewMut::new(&mut *output, black_box(&SHAPE))?;
            Ok(millrace::scan(input).axis(1).run_into(context, output)?)
        })?);
    }
    let (raw, safe) = (median(raw), median(safe));
    println!("{name:<44}{raw:>8.2}{safe:>8.2}{:>8.2}", safe - raw);
    Ok(context.synchronize()?)
}

fn main() -> Result<()> {
    println!(
        "{:<44}{:>8}{:>8}{:>8}",
        "microseconds a call", "C", "Rust", "added"
    );
    compare("CPU", Context::cpu()?)?;
    if let Err(reason) = millrace::cuda_device_count() {
        println!("CUDA is skipped: {reason}");
        return Ok(());
    }
    let cuda = CudaContext::new(0)?;
    compare("default stream", Context::cuda(cuda.default_stream())?)?;
    compare(
        "per-thread stream",
        Context::cuda(cuda.per_thread_stream())?,
    )?;
    compare(
        "non-blocking stream, with cudarc's events",
        Context::cuda(cuda.new_stream()?)?,
    )?;
    // SAFETY: what follows uses one stream.
    unsafe { cuda.disable_event_tracking() };
    compare(
        "non-blocking stream, without them",
        Context::cuda(cuda.new_stream()?)?,
    )
}
