//! Each op, with each of its options and optional tensors changing the result.

use millrace::{
    Combine, Context, Coordinates, Padding, ResizeMode, SampleMode, Tensor, View, ViewMut, bf16,
    f16,
};

use crate::devices::Outcome;

on_each_device!(
    resize,
    resize_backward,
    grid_sample,
    grid_sample_backward,
    affine_grid,
    warp_affine,
    histogram,
    histogramdd,
    bincount,
    scan,
    scan_takes_the_last_axis_by_default,
    scan_chains_chunks,
    scan_widens,
    permute,
    transpose_in_place,
    select,
    strided_views,
    empty_tensors,
    the_workspace_is_reused,
);

fn resize(context: &mut Context) -> Outcome {
    let row = context.tensor(&[0.0_f32, 4.0], &[1, 1, 1, 2])?;
    let nearest = millrace::resize(&row).run(context, &[1, 4])?;
    assert_eq!(
        (nearest.shape(), nearest.device()),
        (&[1, 1, 1, 4][..], context.device())
    );
    assert_eq!(nearest.to_vec()?, [0.0, 0.0, 4.0, 4.0]);

    let linear = millrace::resize(&row).mode(ResizeMode::Linear);
    assert_eq!(
        linear.clone().run(context, &[1, 4])?.to_vec()?,
        [0.0, 1.0, 3.0, 4.0]
    );
    assert_eq!(
        linear.align_corners(true).run(context, &[1, 3])?.to_vec()?,
        [0.0, 2.0, 4.0]
    );

    let spike = context.tensor(&[12.0, 0.0, 0.0, 0.0].map(bf16::from_f32), &[1, 1, 4])?;
    let shrink = millrace::resize(&spike).mode(ResizeMode::Linear);
    assert_eq!(shrink.clone().run(context, &[1])?.to_vec()?, [bf16::ZERO]);
    // The weights are 5, 7, 7 and 5 in 24.
    assert_eq!(
        shrink.antialias(true).run(context, &[1])?.to_vec()?,
        [bf16::from_f32(2.5)]
    );
    Ok(())
}

fn resize_backward(context: &mut Context) -> Outcome {
    let gradient = context.tensor(&[1.0_f64, 2.0, 4.0, 8.0], &[1, 1, 4])?;
    let grad_input = millrace::resize_backward(&gradient).run(context, &[2])?;
    assert_eq!(grad_input.shape(), [1, 1, 2]);
    assert_eq!(grad_input.to_vec()?, [3.0, 12.0]);
    Ok(())
}

fn grid_sample(context: &mut Context) -> Outcome {
    let row = context.tensor(&[10_u8, 20, 30, 40], &[1, 1, 1, 4])?;
    let grid = context.tensor(&[1.7_f32, 0.0, 5.0, 0.0], &[1, 1, 2, 2])?;
    let sample = millrace::grid_sample(&row, &grid).coordinates(Coordinates::Pixel);
    let values = sample.clone().run(context)?;
    assert_eq!(values.shape(), [1, 1, 1, 2]);
    assert_eq!(values.to_vec()?, [27, 0]);
    assert_eq!(
        sample
            .clone()
            .padding(Padding::Border)
            .run(context)?
            .to_vec()?,
        [27, 40]
    );
    assert_eq!(
        sample.mode(SampleMode::Nearest).run(context)?.to_vec()?,
        [30, 0]
    );
    Ok(())
}

fn grid_sample_backward(context: &mut Context) -> Outcome {
    let row = context.tensor(&[10.0_f32, 20.0, 30.0, 40.0], &[1, 1, 1, 4])?;
    let grid = context.tensor(&[-1.0_f32, 0.0, 0.0, 0.0, 1.0, 0.0], &[1, 1, 3, 2])?;
    let ones = context.tensor(&[1.0_f32; 3], &[1, 1, 1, 3])?;
    let backward = millrace::grid_sample_backward(&ones, &row, &grid)
        .align_corners(true)
        .padding(Padding::Border);

    let (grad_input, grad_grid) = backward.clone().run(context)?;
    assert_eq!(grad_input.to_vec()?, [1.0, 0.5, 0.5, 1.0]);
    assert_eq!(grad_grid.to_vec()?, [0.0, 0.0, 15.0, 0.0, 0.0, 0.0]);

    let mut alone = context.zeros(grid.shape())?;
    backward.run_into(context, None, Some(alone.view_mut()))?;
    assert_eq!(alone.to_vec()?, grad_grid.to_vec()?);
    Ok(())
}

fn affine_grid(context: &mut Context) -> Outcome {
    let theta = context.tensor(&[1.0_f64, 0.0, 0.25, 0.0, 1.0, 0.0], &[1, 2, 3])?;
    let grid = millrace::affine_grid(&theta).run(context, &[1, 2])?;
    assert_eq!(grid.shape(), [1, 1, 2, 2]);
    assert_eq!(grid.to_vec()?, [-0.25, 0.0, 0.75, 0.0]);

    let grad_theta = millrace::affine_grid_backward(&grid)
        .align_corners(true)
        .run(context)?;
    assert_eq!(grad_theta.shape(), [1, 2, 3]);
    assert_eq!(grad_theta.to_vec()?, [1.0, 0.0, 0.5, 0.0, 0.0, 0.0]);
    Ok(())
}

fn warp_affine(context: &mut Context) -> Outcome {
    let image = context.tensor(&[1.0, 2.0, 3.0, 4.0].map(f16::from_f32), &[1, 1, 2, 2])?;
    let mirror = context.tensor(&[-1.0_f32, 0.0, 0.0, 0.0, 1.0, 0.0], &[1, 2, 3])?;
    let mirrored = millrace::warp_affine(&image, &mirror).run(context, &[2, 2])?;
    assert_eq!(mirrored.to_vec()?, [2.0, 1.0, 4.0, 3.0].map(f16::from_f32));
    Ok(())
}

fn histogram(context: &mut Context) -> Outcome {
    let samples = context.tensor(&[0.5_f32, 1.5, 3.0, 4.0, 9.0, 1.0], &[2, 3])?;
    let uniform = millrace::histogram(&samples).lower(0.0).upper(4.0);
    let mut counts: Tensor<i64> = uniform.clone().run(context, 2)?;
    assert_eq!(counts.shape(), [2, 2]);
    assert_eq!(counts.to_vec()?, [2, 1, 1, 1]);
    assert_eq!(
        uniform.clone().run_as::<i32>(context, 2)?.to_vec()?,
        [2, 1, 1, 1]
    );

    let adding = uniform.clone().accumulate(true);
    adding.clone().run_into(context, &mut counts)?;
    assert_eq!(counts.into_vec()?, [4, 2, 2, 2]);
    // This may well be given the memory of those counts.
    assert_eq!(adding.run(context, 2)?.to_vec()?, [2, 1, 1, 1]);

    let weights = context.tensor(&[1.0_f32, 2.0, 4.0, 8.0, 16.0, 32.0], &[2, 3])?;
    let sums: Tensor<f32> = uniform.weights(&weights).run(context, 2)?;
    assert_eq!(sums.to_vec()?, [3.0, 4.0, 32.0, 8.0]);

    let edges = context.tensor(&[0.0, 1.0, 10.0], &[3])?;
    let counts = millrace::histogram(&samples)
        .edges(&edges)
        .run(context, 2)?;
    assert_eq!(counts.to_vec()?, [1, 2, 0, 3]);
    Ok(())
}

fn histogramdd(context: &mut Context) -> Outcome {
    let points = context.tensor(&[0.5_f64, 2.5, 1.5, 0.5, 1.5, 0.7], &[3, 2])?;
    let counts = millrace::histogramdd(&points)
        .lower(&[0.0, 0.0])
        .upper(&[2.0, 3.0])
        .run(context, &[2, 3])?;
    assert_eq!(counts.shape(), [2, 3]);
    assert_eq!(counts.to_vec()?, [0, 0, 1, 2, 0, 0]);
    Ok(())
}

fn bincount(context: &mut Context) -> Outcome {
    let samples = context.tensor(&[2_i32, 0, 2, -1, 7], &[5])?;
    assert_eq!(
        millrace::bincount(&samples).run(context, 3)?.to_vec()?,
        [1, 0, 2]
    );
    let weights = context.tensor(&[0.5_f64, 1.0, 2.0, 4.0, 8.0], &[5])?;
    let sums = millrace::bincount(&samples)
        .weights(&weights)
        .run(context, 3)?;
    assert_eq!(sums.to_vec()?, [1.0, 0.0, 2.5]);
    Ok(())
}

fn scan(context: &mut Context) -> Outcome {
    let mut matrix = context.tensor(&[1_i32, 2, 4, 3, 3, 1], &[2, 3])?;
    assert_eq!(
        millrace::scan(&matrix).axis(0).run(context)?.to_vec()?,
        [1, 2, 4, 4, 5, 5]
    );
    let from_the_end = millrace::scan(&matrix)
        .axis(-1)
        .reverse(true)
        .exclusive(true);
    assert_eq!(from_the_end.run(context)?.to_vec()?, [6, 4, 0, 4, 1, 0]);

    let mut indices = context.zeros(&[2, 3])?;
    let maximum = millrace::scan(&matrix)
        .axis(1)
        .combine(Combine::Max)
        .indices(&mut indices);
    assert_eq!(maximum.run(context)?.to_vec()?, [1, 2, 4, 3, 3, 3]);
    assert_eq!(indices.to_vec()?, [0, 1, 2, 0, 1, 1]);

    millrace::scan_in_place(&mut matrix)
        .axis(1)
        .combine(Combine::Prod)
        .run(context)?;
    assert_eq!(matrix.to_vec()?, [1, 2, 8, 3, 9, 9]);
    Ok(())
}

fn scan_takes_the_last_axis_by_default(context: &mut Context) -> Outcome {
    let mut matrix = context.tensor(&[1_i32, 2, 4, 3, 3, 1], &[2, 3])?;
    let along_rows = [1, 3, 7, 3, 6, 7];
    assert_eq!(millrace::scan(&matrix).run(context)?.to_vec()?, along_rows);
    millrace::scan_in_place(&mut matrix).run(context)?;
    assert_eq!(matrix.to_vec()?, along_rows);
    Ok(())
}

fn scan_chains_chunks(context: &mut Context) -> Outcome {
    let chunk = context.tensor(&[1.0, 2.0].map(f16::from_f32), &[2])?;
    let (before, mut after) = (context.tensor(&[10.0_f32], &[])?, context.zeros(&[])?);
    let sums = millrace::scan(&chunk)
        .initial(&before)
        .final_::<f32>(&mut after)
        .run(context)?;
    assert_eq!(sums.to_vec()?, [11.0, 13.0].map(f16::from_f32));
    assert_eq!(after.to_vec()?, [13.0]);
    Ok(())
}

fn scan_widens(context: &mut Context) -> Outcome {
    let flags = context.tensor(&[true, false, true], &[3])?;
    assert_eq!(
        millrace::scan(&flags).run(context)?.to_vec()?,
        [1_i64, 1, 2]
    );
    let large = context.tensor(&[i32::MAX, 1], &[2])?;
    assert_eq!(millrace::scan(&large).run(context)?.to_vec()?[1], i32::MIN);
    assert_eq!(
        millrace::scan(&large).run_as::<i64>(context)?.to_vec()?[1],
        1 << 31
    );
    Ok(())
}

fn permute(context: &mut Context) -> Outcome {
    let complex = context.tensor(&[0.0, 1.0, 2.0, 3.0].map(|x: f64| [x, -x]), &[2, 1, 2])?;
    let moved = millrace::permute(&complex).perm(&[-1, 0, 1]).run(context)?;
    assert_eq!(moved.shape(), [2, 2, 1]);
    assert_eq!(moved.to_vec()?, [0.0, 2.0, 1.0, 3.0].map(|x| [x, -x]));

    // More axes than a view holds inline. Reversing them reverses the bits of each index.
    let indices: Vec<u16> = (0..1 << 12).collect();
    let reversed = millrace::permute(&context.tensor(&indices, &[2; 12])?).run(context)?;
    let expected: Vec<u16> = indices
        .iter()
        .map(|index| index.reverse_bits() >> 4)
        .collect();
    assert_eq!(reversed.to_vec()?, expected);
    Ok(())
}

fn transpose_in_place(context: &mut Context) -> Outcome {
    let mut matrix = context.tensor(&[1_i16, 2, 3, 4, 5, 6], &[2, 3])?;
    millrace::transpose_in_place(&mut matrix).run(context)?;
    assert_eq!(matrix.to_vec()?, [1, 4, 2, 5, 3, 6]);
    Ok(())
}

fn select(context: &mut Context) -> Outcome {
    let cube = context.tensor(&[0_u64, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], &[2, 3, 2])?;
    let slice = millrace::select(&cube, -2, -1).run(context)?;
    assert_eq!(slice.shape(), [2, 2]);
    assert_eq!(slice.to_vec()?, [4, 5, 10, 11]);
    Ok(())
}

fn strided_views(context: &mut Context) -> Outcome {
    let values = context.tensor(&[1_i64, 2, 4, 8, 16, 32], &[6])?;
    let mut sums = context.zeros::<i64>(&[7])?;
    let odd_backwards = View::strided(&values, &[3], &[-2], 5)?;
    let every_other = ViewMut::strided(&mut sums, &[3], &[2], 1)?;
    millrace::scan(odd_backwards).run_into(context, every_other)?;
    assert_eq!(sums.to_vec()?, [0, 32, 0, 40, 0, 42, 0]);

    let repeated = View::strided(&values, &[3], &[0], 1)?;
    assert_eq!(millrace::scan(repeated).run(context)?.to_vec()?, [2, 4, 6]);
    Ok(())
}

fn empty_tensors(context: &mut Context) -> Outcome {
    let nothing = context.tensor::<f32>(&[], &[2, 0])?;
    let sums = millrace::scan(&nothing).axis(1).run(context)?;
    assert_eq!((sums.shape(), sums.to_vec()?), (&[2, 0][..], vec![]));
    let counts = millrace::histogram(&nothing).upper(1.0).run(context, 2)?;
    assert_eq!(counts.to_vec()?, [0; 4]);
    assert!(context.zeros::<u8>(&[0])?.is_empty());
    Ok(())
}

fn the_workspace_is_reused(context: &mut Context) -> Outcome {
    let mut transpose = |rows: usize, cols: usize| -> millrace::Result<usize> {
        let values: Vec<u32> = (0..(rows * cols) as u32).collect();
        let mut matrix = context.tensor(&values, &[rows, cols])?;
        millrace::transpose_in_place(&mut matrix).run(context)?;
        let expected = (0..rows * cols).map(|i| (i % rows * cols + i / rows) as u32);
        assert!(matrix.into_vec()?.into_iter().eq(expected));
        Ok(context.workspace_bytes())
    };
    assert_eq!(transpose(40, 40)?, 0);
    let large = transpose(701, 333)?;
    assert_eq!(transpose(71, 33)?, large);
    assert_eq!(transpose(701, 333)?, large);
    Ok(())
}
