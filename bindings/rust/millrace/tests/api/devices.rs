use std::io::{self, Write};
use std::sync::Arc;
use std::{env, thread};

use cudarc::driver::CudaContext;

pub type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// Runs the test on the first GPU, or says that it is skipped.
pub fn with_gpu(test: impl FnOnce(Arc<CudaContext>) -> Outcome) -> Outcome {
    match millrace::cuda_device_count() {
        Ok(_) => test(CudaContext::new(0)?),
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
