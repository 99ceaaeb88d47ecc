use candle_core::{DType, Device, Result, Tensor, Var};
use candle_ops::{Coordinates, GridSample, Padding, SampleMode, grid_sample};

use crate::support::{assert_close, differences, gradient, on_each_device, scattered, values};

/// A `[1, 1, 2, 2]` image, and a `[1, 1, 3, 2]` grid: off centre, on a corner, and outside.
fn small_problem(dtypes: (DType, DType), device: &Device) -> Result<(Var, Var)> {
    let variable = |x: Tensor, dtype| Var::from_tensor(&x.to_dtype(dtype)?.to_device(device)?);
    let image = Tensor::new(&[[[[4_f32, 8.0], [12.0, 16.0]]]], &Device::Cpu)?;
    let grid = Tensor::new(
        &[[[[0.25_f32, 0.0], [1.0, 1.0], [-2.0, -0.5]]]],
        &Device::Cpu,
    )?;
    Ok((variable(image, dtypes.0)?, variable(grid, dtypes.1)?))
}

#[test]
fn each_option_gives_known_values() -> Result<()> {
    let with = |change: fn(&mut GridSample)| {
        let mut options = GridSample::default();
        change(&mut options);
        options
    };
    let cases = [
        (GridSample::default(), [11.0, 4.0, 0.0]),
        (with(|o| o.mode = SampleMode::Nearest), [8.0, 0.0, 0.0]),
        (with(|o| o.padding = Padding::Border), [11.0, 16.0, 4.0]),
        (with(|o| o.align_corners = true), [10.5, 16.0, 3.0]),
        (
            with(|o| o.coordinates = Coordinates::Pixel),
            [5.0, 16.0, 0.0],
        ),
    ];
    on_each_device(|device| {
        let (image, grid) = small_problem((DType::F32, DType::F32), device)?;
        for (options, expected) in cases {
            let sampled = grid_sample(&image, &grid, options)?;
            assert_eq!(sampled.dims(), [1, 1, 1, 3]);
            assert_eq!(values(&sampled)?, expected, "{options:?}");
        }
        Ok(())
    })
}

#[test]
fn each_pair_of_dtypes_gives_known_gradients() -> Result<()> {
    use DType::{BF16, F16, F32, F64};
    let pairs = [
        (F16, F16),
        (F16, F32),
        (BF16, BF16),
        (BF16, F32),
        (F32, F32),
        (F64, F64),
    ];
    on_each_device(|device| {
        for dtypes in pairs {
            let (image, grid) = small_problem(dtypes, device)?;
            let sampled = grid_sample(&image, &grid, GridSample::default())?;
            assert_eq!(values(&sampled)?, [11.0, 4.0, 0.0]);
            let gradients = sampled.backward()?;
            let of = |variable| values(gradients.get(variable).expect("a gradient"));
            assert_eq!(of(&image)?, [0.125, 0.375, 0.125, 0.625]);
            assert_eq!(of(&grid)?, [4.0, 8.0, -8.0, -8.0, 0.0, 0.0]);
        }
        Ok(())
    })
}

/// Checks the values and both gradients for views of `images` and `points`.
fn check_views(
    images: &Tensor,
    points: &Tensor,
    view: impl Fn(&Tensor, &Tensor) -> Result<(Tensor, Tensor)>,
    options: GridSample,
) -> Result<()> {
    let strided = |images: &Tensor, points: &Tensor| {
        let (input, grid) = view(images, points)?;
        assert!(!input.is_contiguous() && !grid.is_contiguous());
        grid_sample(&input, &grid, options)
    };
    let dense = |images: &Tensor, points: &Tensor| {
        let (input, grid) = view(images, points)?;
        grid_sample(&input.contiguous()?, &grid.contiguous()?, options)
    };
    let expected = dense(images, points)?;
    let by_images = differences(|images| dense(images, points), images)?;
    let by_points = differences(|points| dense(images, points), points)?;
    on_each_device(|device| {
        let there = (images.to_device(device)?, points.to_device(device)?);
        assert_close(&strided(&there.0, &there.1)?, &expected, 1e-13)?;
        let got = gradient(|images| strided(images, &there.1), images, device)?;
        assert_close(&got, &by_images, 1e-8)?;
        let got = gradient(|points| strided(&there.0, points), points, device)?;
        assert_close(&got, &by_points, 1e-8)
    })
}

#[test]
fn gradients_match_finite_differences_on_channels_last_crops() -> Result<()> {
    let (images, points) = (scattered((2, 4, 5, 2), 1.0)?, scattered((2, 2, 3, 3), 1.3)?);
    let view = |images: &Tensor, points: &Tensor| {
        let input = images.permute((0, 3, 1, 2))?.narrow(3, 1, 3)?;
        Ok((input, points.narrow(3, 1, 2)?.transpose(1, 2)?))
    };
    use {Coordinates::*, Padding::*, SampleMode::*};
    for (mode, padding, align_corners, coordinates) in [
        (Linear, Zeros, false, Normalized),
        (Linear, Border, true, Normalized),
        (Cubic, Reflection, false, Flow),
        (Nearest, Zeros, false, Pixel),
    ] {
        let options = GridSample {
            mode,
            padding,
            align_corners,
            coordinates,
        };
        check_views(&images, &points, view, options)?;
    }
    Ok(())
}

#[test]
fn gradients_match_finite_differences_on_volumes_that_share_a_grid() -> Result<()> {
    let (images, points) = (scattered((2, 2, 2, 3, 3), 1.0)?, scattered((2, 2, 3), 0.9)?);
    let view = |images: &Tensor, points: &Tensor| {
        let grid = points.broadcast_as((2, 1, 2, 2, 3))?;
        Ok((images.narrow(1, 1, 1)?, grid))
    };
    check_views(&images, &points, view, GridSample::default())
}

#[test]
fn a_constant_gets_no_gradient() -> Result<()> {
    on_each_device(|device| {
        let (image, grid) = small_problem((DType::F32, DType::F32), device)?;
        let image = image.detach();
        let gradients = grid_sample(&image, &grid, GridSample::default())?.backward()?;
        assert!(gradients.get(&image).is_none() && gradients.get(&grid).is_some());
        Ok(())
    })
}

#[test]
fn a_second_derivative_is_refused() -> Result<()> {
    let (image, grid) = small_problem((DType::F32, DType::F32), &Device::Cpu)?;
    let gradients = grid_sample(&image, &grid, GridSample::default())?.backward()?;
    let error = gradients
        .get(&grid)
        .expect("a gradient")
        .backward()
        .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("not supported for grid_sample_backward"),
        "{error}"
    );
    Ok(())
}

#[test]
fn bad_input_is_named() -> Result<()> {
    on_each_device(|device| {
        let (image, grid) = small_problem((DType::F32, DType::F64), device)?;
        let message = |grid| {
            grid_sample(&image, grid, GridSample::default())
                .unwrap_err()
                .to_string()
        };
        assert!(message(&grid).contains("does not take F32 images with F64 points"));
        let narrow = image.narrow(3, 0, 1)?;
        assert!(message(&narrow).contains("grid must be [1, H, W, 2], got [1, 1, 2, 1]"));
        Ok(())
    })
}
