//! Sizes that come from a scale or from the data.

use millrace::{Context, ResizeMode, Status};

use crate::devices::Outcome;

on_each_device!(
    scale_factors,
    scaled_gradients,
    automatic_ranges,
    automatic_lengths
);

fn scale_factors(context: &mut Context) -> Outcome {
    let ramp = context.tensor(&[0.0_f64, 1.0, 2.0, 3.0, 4.0], &[1, 1, 5])?;
    let linear = millrace::resize(&ramp).mode(ResizeMode::Linear);
    let scaled = linear.clone().run_scaled(context, &[1.5])?;
    assert_eq!(scaled.shape(), [1, 1, 7]);
    assert!((scaled.to_vec()?[1] - 0.5).abs() < 1e-12);
    assert!((linear.clone().run(context, &[7])?.to_vec()?[1] - 4.0 / 7.0).abs() < 1e-12);

    let mut supplied = context.zeros(&[1, 1, 7])?;
    linear
        .clone()
        .run_scaled_into(context, &[1.5], &mut supplied)?;
    assert_eq!(supplied.to_vec()?, scaled.to_vec()?);
    assert_eq!(
        linear
            .clone()
            .run_scaled_into(context, &[2.0], &mut supplied)
            .unwrap_err()
            .message(),
        "resize: output must be of spatial size [10] at this scale, got [1, 1, 7]"
    );

    for by_size in [
        linear.clone().align_corners(true),
        linear.clone().mode(ResizeMode::Area),
    ] {
        let expected = by_size.clone().run(context, &[7])?.to_vec()?;
        assert_eq!(by_size.run_scaled(context, &[1.5])?.to_vec()?, expected);
    }
    for scale in [
        &[0.0][..],
        &[-1.0],
        &[f64::NAN],
        &[f64::INFINITY],
        &[1e300],
        &[],
        &[2.0, 2.0],
    ] {
        let error = linear.clone().run_scaled(context, scale).unwrap_err();
        assert_eq!(error.status(), Status::InvalidProblem, "{scale:?}");
    }
    Ok(())
}

fn scaled_gradients(context: &mut Context) -> Outcome {
    let gradient = context.tensor(&[1.0_f32, 2.0, 3.0], &[1, 1, 3])?;
    let backward = millrace::resize_backward(&gradient);
    let expected = [1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0];
    assert_eq!(
        backward
            .clone()
            .run_scaled(context, &[11], &[0.3])?
            .to_vec()?,
        expected
    );
    let mut supplied = context.zeros(&[1, 1, 11])?;
    backward
        .clone()
        .run_scaled_into(context, &[0.3], &mut supplied)?;
    assert_eq!(supplied.to_vec()?, expected);
    assert_eq!(
        backward
            .run_scaled(context, &[11], &[0.5])
            .unwrap_err()
            .message(),
        "resize_backward: grad_output must be of spatial size [5] at this scale, got [1, 1, 3]"
    );
    Ok(())
}

fn automatic_ranges(context: &mut Context) -> Outcome {
    let samples = context.tensor(&[1.0, 2.0, 5.0, 7.0, f32::INFINITY, 7.0], &[2, 3])?;
    let (counts, range) = millrace::histogram(&samples).run_auto(context, 2)?;
    assert_eq!(counts.to_vec()?, [2, 1, 0, 2]);
    assert_eq!(
        (range.shape(), range.to_vec()?),
        (&[2, 1, 2][..], vec![1.0, 5.0, 7.0, 7.0])
    );
    assert_eq!(
        millrace::minmax(&samples).run(context, 1)?.to_vec()?,
        range.to_vec()?
    );
    assert_eq!(millrace::minmax(&samples).run(context, 0)?.shape(), [3, 2]);

    assert!(
        millrace::histogram(&samples)
            .upper(9.0)
            .run_auto(context, 2)
            .is_err()
    );
    assert!(
        millrace::histogram(&samples)
            .range(&range)
            .run_auto(context, 2)
            .is_err()
    );

    let points = context.tensor(&[0_i32, 10, 1, 30, 4, 30], &[3, 2])?;
    let (counts, range) = millrace::histogramdd(&points).run_auto(context, &[2, 2])?;
    assert_eq!(counts.to_vec()?, [1, 1, 0, 1]);
    assert_eq!(range.to_vec()?, [0.0, 4.0, 10.0, 30.0]);
    Ok(())
}

fn automatic_lengths(context: &mut Context) -> Outcome {
    let mut count = |samples: &[i64], shape: &[usize], minlength| {
        let samples = context.tensor(samples, shape)?;
        millrace::bincount(&samples)
            .run_auto(context, minlength)?
            .into_vec()
    };
    assert_eq!(count(&[1, 0, 0, 2], &[2, 2], 0)?, [1, 1, 0, 1, 0, 1]);
    assert_eq!(count(&[1], &[1], 4)?, [0, 1, 0, 0]);
    assert_eq!(count(&[0, 0], &[2], 0)?, [2]);
    assert_eq!(count(&[], &[0], 0)?, []);
    assert_eq!(count(&[], &[0], 1)?, [0]);
    assert_eq!(count(&[-3], &[1], 0)?, []);
    for huge in [1 << 50, i64::MAX] {
        assert!(count(&[huge], &[1], 0).is_err());
    }
    Ok(())
}
