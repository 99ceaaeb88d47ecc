//! Bad calls name their cause and write nothing, whether the library or the crate finds it.

use std::fmt::Debug;

use millrace::{Context, Result, Status};

use crate::devices::Outcome;

on_each_device!(wrong_shapes, wrong_options, too_much_memory);

#[track_caller]
fn refusal(result: Result<impl Debug>) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.status(), Status::InvalidProblem, "{error}");
    error.to_string()
}

fn wrong_shapes(context: &mut Context) -> Outcome {
    let images = context.zeros::<f32>(&[4, 1, 2, 2])?;
    let grid = context.zeros::<f32>(&[4, 8, 8, 3])?;
    assert_eq!(
        refusal(millrace::grid_sample(&images, &grid).run(context)),
        "grid_sample: grid must be [4, H, W, 2], got [4, 8, 8, 3]"
    );

    let row = context.tensor(&[1.0_f32, 2.0, 3.0], &[3])?;
    assert_eq!(
        refusal(millrace::resize(&row).run(context, &[4])),
        "resize: input must be [N, C, *source], got [3]"
    );
    assert_eq!(
        refusal(millrace::histogramdd(&row).run_auto(context, &[2])),
        "histogramdd: samples must be [*batch, n, D], got [3]"
    );
    assert!(refusal(millrace::minmax(&row).run(context, 2)).starts_with("minmax: samples must be"));

    let mut short = context.tensor(&[7.0_f32, 7.0], &[2])?;
    assert_eq!(
        refusal(millrace::scan(&row).run_into(context, &mut short)),
        "scan: output must be [3], got [2]"
    );
    assert_eq!(short.to_vec()?, [7.0, 7.0]);
    Ok(())
}

fn wrong_options(context: &mut Context) -> Outcome {
    let matrix = context.zeros::<u8>(&[2, 3])?;
    let mut row = context.zeros(&[3])?;
    for axis in [2, -3, i32::MIN] {
        let select = millrace::select(&matrix, axis, 0);
        let from_the_library = refusal(select.clone().run_into(context, &mut row));
        assert_eq!(refusal(select.run(context)), from_the_library);
    }
    for perm in [&[0, 0][..], &[0], &[0, 2], &[1, 0, 5], &[0; 33]] {
        let message = refusal(millrace::permute(&matrix).perm(perm).run(context));
        assert!(message.starts_with("permute: perm"), "{message}");
    }
    Ok(())
}

fn too_much_memory(context: &mut Context) -> Outcome {
    let pixel = context.tensor(&[5.0_f64], &[1, 1, 1])?;
    for size in [1 << 47, 1 << 62] {
        let error = millrace::resize(&pixel).run(context, &[size]).unwrap_err();
        assert!(error.message().contains("cannot allocate"), "{error}");
    }
    assert!(refusal(context.zeros::<u8>(&[usize::MAX, 2])).contains("too many elements"));
    assert_eq!(
        millrace::resize(&pixel).run(context, &[2])?.to_vec()?,
        [5.0, 5.0]
    );
    Ok(())
}
