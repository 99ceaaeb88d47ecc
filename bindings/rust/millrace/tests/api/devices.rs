use std::io::{self, Write};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::{env, thread};

use cudarc::driver::CudaContext;

pub type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

static GPU: RwLock<()> = RwLock::new(());

/// Runs the test on the first GPU, or says that it is skipped.
pub fn with_gpu(test: impl FnOnce(Arc<CudaContext>) -> Outcome) -> Outcome {
    let _shared = GPU.read().unwrap_or_else(PoisonError::into_inner);
    run_or_skip(test)
}

/// The same, while no other test uses it. Work on the default stream would spoil a capture.
pub fn with_whole_gpu(test: impl FnOnce(Arc<CudaContext>) -> Outcome) -> Outcome {
    let _alone = GPU.write().unwrap_or_else(PoisonError::into_inner);
    run_or_skip(test)
}

/// Each test has its own handle to the primary context, as cudarc keeps errors in the handle.
fn run(test: impl FnOnce(Arc<CudaContext>) -> Outcome) -> Outcome {
    // Dropping the last handle would reset the context under threads that are still ending.
    static KEPT: OnceLock<Arc<CudaContext>> = OnceLock::new();
    let cuda = CudaContext::new(0)?;
    KEPT.get_or_init(|| cuda.clone());
    let outcome = test(cuda.clone());
    // A thread can hang if it ends with work on its own stream. This also reports failed frees.
    let settled = cuda.synchronize();
    outcome.and(settled.map_err(Into::into))
}

fn run_or_skip(test: impl FnOnce(Arc<CudaContext>) -> Outcome) -> Outcome {
    match millrace::cuda_device_count() {
        Ok(_) => run(test),
        Err(reason) if env::var_os("MILLRACE_REQUIRE_GPU").is_some_and(|value| value == "1") => {
            Err(format!("MILLRACE_REQUIRE_GPU is set, but {reason}").into())
        }
        Err(reason) => {
            let line = format!(
                "SKIPPED {}: {reason}\n",
                thread::current().name().unwrap_or("?")
            );
            Ok(io::stderr().write_all(line.as_bytes())?) // eprintln! would be captured
        }
    }
}

/// Makes two tests of each function: on the CPU, and on each kind of CUDA stream.
macro_rules! on_each_device {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            use millrace::Context;

            use crate::devices::{Outcome, with_gpu};

            #[test]
            fn cpu() -> Outcome {
                super::$name(&mut Context::cpu()?)
            }

            #[test]
            fn gpu() -> Outcome {
                with_gpu(|cuda| {
                    super::$name(&mut Context::cuda(cuda.default_stream())?)?;
                    super::$name(&mut Context::cuda(cuda.per_thread_stream())?)?;
                    super::$name(&mut Context::cuda(cuda.new_stream()?)?)
                })
            }
        }
    )*};
}
