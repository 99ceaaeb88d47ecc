//! Rotates, enlarges and histogram-equalises a photograph, with all five op families.

mod picture;
mod pipeline;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cudarc::driver::CudaContext;
use millrace::Context;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn open_gpu() -> Result<(Context, String)> {
    millrace::cuda_device_count()?; // first, since cudarc panics without a driver
    let cuda = CudaContext::new(0)?;
    let mut context = Context::cuda(cuda.default_stream())?;
    // The library may have kernels for only some of a machine's cards.
    millrace::permute(&context.zeros::<u8>(&[1])?).run(&mut context)?;
    Ok((context, cuda.name()?))
}

fn choose_device() -> Result<Context> {
    let version = millrace::version();
    match open_gpu() {
        Ok((context, name)) => {
            println!("Millrace {version} on the GPU: {name}");
            Ok(context)
        }
        Err(reason) if std::env::var_os("MILLRACE_REQUIRE_GPU").is_some_and(|v| v == "1") => {
            Err(format!("MILLRACE_REQUIRE_GPU is set, but {reason}").into())
        }
        Err(reason) => {
            println!("Millrace {version} on the CPU, because {reason}");
            Ok(Context::cpu()?)
        }
    }
}

fn run(input: &Path, output: &Path) -> Result<()> {
    picture::check_destination(input, output)?;
    let before = picture::load(input)?;
    let mut context = choose_device()?;
    println!(
        "Read {} ({} x {})\n",
        input.display(),
        before.width(),
        before.height()
    );
    let after = pipeline::transform(&mut context, &before)?;
    picture::save_side_by_side(&before, &after, output)?;
    println!("\nWrote {} (before and after)", output.display());
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, output] = arguments.as_slice() else {
        eprintln!("usage: millrace-demo IMAGE OUTPUT  (each a JPEG or PNG file)");
        return ExitCode::from(2);
    };
    match run(input, output) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
