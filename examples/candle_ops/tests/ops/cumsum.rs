use candle_core::{D, DType, Device, Result, Tensor};
use candle_ops::cumsum;

use crate::support::{assert_close, gradient, on_each_device, scattered, values};

/// Views of a `[3, 4, 5]` tensor: itself, offset, strided, permuted and repeated.
const VIEWS: [fn(&Tensor) -> Result<Tensor>; 5] = [
    |x| Ok(x.clone()),
    |x| x.narrow(0, 1, 2),
    |x| x.narrow(2, 1, 3),
    |x| x.narrow(1, 1, 3)?.transpose(0, 2),
    |x| x.narrow(1, 2, 1)?.broadcast_as((3, 6, 5)),
];

#[test]
fn sums_and_gradients_are_candles_own_in_any_layout() -> Result<()> {
    let x = scattered((3, 4, 5), 1.0)?;
    on_each_device(|device| {
        for view in VIEWS {
            for dim in 0..3 {
                let ours = |x: &Tensor| cumsum(&view(x)?, dim);
                let theirs = |x: &Tensor| view(x)?.contiguous()?.cumsum(dim);
                assert_close(&ours(&x.to_device(device)?)?, &theirs(&x)?, 1e-13)?;
                let expected = gradient(theirs, &x, &Device::Cpu)?;
                assert_close(&gradient(ours, &x, device)?, &expected, 1e-13)?;
            }
        }
        Ok(())
    })
}

#[test]
fn each_dtype_is_kept() -> Result<()> {
    use DType::{BF16, F16, F32, F64, I32, I64, U32};
    let x = Tensor::new(&[[1_f64, 2.0, 3.0], [10.0, 20.0, 30.0]], &Device::Cpu)?;
    on_each_device(|device| {
        for dtype in [F16, BF16, F32, F64, U32, I32, I64] {
            let sums = cumsum(&x.to_dtype(dtype)?.to_device(device)?, D::Minus1)?;
            assert!(sums.dtype() == dtype && sums.device().same_device(device));
            assert_eq!(values(&sums)?, [1.0, 3.0, 6.0, 10.0, 30.0, 60.0]);
        }
        Ok(())
    })
}

#[test]
fn a_line_may_be_empty_or_far_too_long_for_a_matrix() -> Result<()> {
    const LONG: i64 = 1 << 20;
    on_each_device(|device| {
        let x = Tensor::from_iter(0..LONG, device)?;
        let triangular = (0..LONG).map(|n| n * (n + 1) / 2);
        assert!(triangular.eq(cumsum(&x, 0)?.to_vec1::<i64>()?));
        assert_eq!(cumsum(&x.narrow(0, 5, 0)?, 0)?.dims(), [0]);
        Ok(())
    })
}

#[test]
fn bad_input_is_named() -> Result<()> {
    on_each_device(|device| {
        let bytes = Tensor::new(&[1_u8, 2], device)?;
        let message = |dim| cumsum(&bytes, dim).unwrap_err().to_string();
        assert!(message(0).contains("unsupported dtype U8 for op cumsum"));
        assert!(message(1).contains("dimension index 1 out of range"));
        Ok(())
    })
}
