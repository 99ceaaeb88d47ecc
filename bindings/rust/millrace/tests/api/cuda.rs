//! The cudarc feature: its buffers, and the order of work across its streams.

use std::thread;

use cudarc::driver::CudaContext;
use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use millrace::{Context, Status, Tensor, View, ViewMut};

use crate::devices::{Outcome, with_gpu, with_whole_gpu};

#[test]
fn the_device_count_is_positive_or_has_a_reason() {
    match millrace::cuda_device_count() {
        Ok(count) => assert!(count > 0),
        Err(error) => assert!(error.status() == Status::NoDevice && !error.message().is_empty()),
    }
}

#[test]
fn gpu_views_start_at_any_element() -> Outcome {
    with_gpu(|cuda| {
        for stream in [
            cuda.default_stream(),
            cuda.per_thread_stream(),
            cuda.new_stream()?,
        ] {
            let mut context = Context::cuda(stream.clone())?;
            let values = stream.clone_htod(&[9_i32, 1, 2, 3, 4, 9])?;
            let mut sums = stream.alloc_zeros::<i32>(8)?;
            let (inner, mut middle) = (values.slice(1..5), sums.slice_mut(3..7));
            let output = ViewMut::new(&mut middle, &[2, 2])?;
            millrace::scan(View::new(&inner, &[2, 2])?)
                .axis(1)
                .run_into(&mut context, output)?;
            assert_eq!(stream.clone_dtoh(&sums)?, [0, 0, 0, 1, 3, 3, 7, 0]);
            assert!(View::new(&inner, &[5]).is_err());

            let matrix = Tensor::from_cuda_slice(values, &[2, 3])?;
            let transpose = millrace::permute(&matrix)
                .run(&mut context)?
                .into_cuda_slice()?;
            assert_eq!(stream.clone_dtoh(&transpose)?, [9, 3, 1, 4, 2, 9]);
        }
        Ok(())
    })
}

#[test]
fn gpu_memory_must_be_the_contexts() -> Outcome {
    with_gpu(|cuda| {
        let mut context = Context::cuda(cuda.default_stream())?;
        let on_device = context.tensor(&[1_i32], &[1])?;
        assert_eq!(
            millrace::scan(&on_device)
                .run_into(&mut context, &mut [0_i32])
                .unwrap_err()
                .message(),
            "scan: output must be on CUDA device 0 like the context, got host memory"
        );
        assert_eq!(
            millrace::scan(&on_device)
                .run(&mut Context::cpu()?)
                .unwrap_err()
                .message(),
            "scan: input must be on the CPU like the context, got CUDA memory"
        );

        let mut other = Context::cuda(CudaContext::new_non_primary(0, 0)?.default_stream())?;
        let foreign = other.tensor(&[2_i32, 3], &[2])?;
        let error = millrace::scan(&foreign).run(&mut context).unwrap_err();
        assert!(error.message().contains("another CUDA context"), "{error}");
        // Each call binds its own CUDA context, whichever was current.
        assert_eq!(millrace::scan(&foreign).run(&mut other)?.to_vec()?, [2, 5]);
        assert_eq!(millrace::scan(&on_device).run(&mut context)?.to_vec()?, [1]);
        Ok(())
    })
}

/// Long enough on the device that the host runs far ahead of it.
const LONG: usize = 1 << 24;

/// Whether the values are 0, 1, 2 and so on.
fn counts_up(values: &[i32]) -> bool {
    values.iter().copied().eq(0..values.len() as i32)
}

#[test]
fn gpu_streams_take_turns_with_a_buffer() -> Outcome {
    with_gpu(|cuda| {
        let streams = [
            cuda.new_stream()?,
            cuda.new_stream()?,
            cuda.default_stream(),
        ];
        let mut contexts = streams.map(|stream| Context::cuda(stream).unwrap());
        let values: Vec<i32> = (0..LONG as i32).collect();
        let mut from = contexts[0].tensor(&values, &[LONG])?;
        let mut to = contexts[0].zeros(&[LONG])?;
        // Each step rotates the 24 bits of every index by 5, so 48 of them undo one another.
        for step in 0..48 {
            let output = ViewMut::new(&mut to, &[LONG / 32, 32])?;
            let input = View::new(&from, &[32, LONG / 32])?;
            millrace::permute(input).run_into(&mut contexts[step % 3], output)?;
            (from, to) = (to, from);
        }
        assert!(counts_up(&from.to_vec()?));
        Ok(())
    })
}

#[test]
fn gpu_context_of_the_per_thread_stream_moves_between_threads() -> Outcome {
    with_gpu(|cuda| {
        let mut context = Context::cuda(cuda.per_thread_stream())?;
        let values: Vec<i32> = (0..LONG as i32).collect();
        let mut matrix = context.tensor(&values, &[LONG])?;
        for _ in 0..4 {
            let wide = ViewMut::new(&mut matrix, &[2048, 8192])?;
            millrace::transpose_in_place(wide).run(&mut context)?;
            // The other thread's stream knows nothing of that work, which is still under way.
            let undo = || {
                let tall = ViewMut::new(&mut matrix, &[8192, 2048])?;
                millrace::transpose_in_place(tall).run(&mut context)?;
                context.synchronize()
            };
            thread::scope(|scope| scope.spawn(undo).join().unwrap())?;
        }
        assert!(counts_up(&matrix.to_vec()?));
        Ok(())
    })
}

#[test]
fn gpu_memory_is_freed_from_any_thread() -> Outcome {
    with_gpu(|cuda| {
        let mut context = Context::cuda(cuda.default_stream())?;
        let ones = context.tensor(&vec![1_i32; LONG], &[LONG])?;
        let sums = millrace::scan(&ones).run(&mut context)?;
        assert!(context.workspace_bytes() > 0);
        // No CUDA context is current on a new thread. cudarc keeps a failed free for check_err.
        thread::spawn(move || drop(ones)).join().unwrap();
        cuda.check_err()?;
        thread::spawn(move || drop(context)).join().unwrap();
        cuda.check_err()?;
        assert_eq!(sums.to_vec()?.last(), Some(&(LONG as i32)));
        Ok(())
    })
}

#[test]
fn gpu_graphs_capture_a_warm_context() -> Outcome {
    with_whole_gpu(|cuda| {
        let stream = cuda.per_thread_stream();
        let mut context = Context::cuda(stream.clone())?;
        let mut values = stream.clone_htod(&[1_i64, 1, 1])?;
        millrace::scan_in_place(&mut values).run(&mut context)?;

        stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)?;
        millrace::scan_in_place(&mut values).run(&mut context)?;
        let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
        let graph = stream.end_capture(flags)?.ok_or("nothing was captured")?;
        graph.launch()?;
        graph.launch()?;
        assert_eq!(stream.clone_dtoh(&values)?, [1, 4, 10]);
        Ok(())
    })
}
