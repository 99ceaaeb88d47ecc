use std::sync::LazyLock;

use candle_core::{DType, Device, Result, Shape, Tensor, Var};

/// On the GPU, candle's default is the per-thread stream, and its other kind is non-blocking.
static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
    let mut devices = vec![Device::Cpu];
    if cfg!(feature = "cuda") {
        devices.push(Device::new_cuda(0).expect("a GPU"));
        devices.push(Device::new_cuda_with_stream(0).expect("a GPU"));
    }
    devices
});

pub fn on_each_device(test: impl Fn(&Device) -> Result<()>) -> Result<()> {
    for device in &*DEVICES {
        println!("on {device:?}");
        let outcome = test(device);
        device.synchronize()?; // a thread must not end with work on its own stream
        outcome?;
    }
    Ok(())
}

/// Irregular f64 values within ±`reach`, on the CPU.
pub fn scattered(shape: impl Into<Shape>, reach: f64) -> Result<Tensor> {
    let shape = shape.into();
    let values = (1..=shape.elem_count()).map(|index| reach * ((index * index) as f64).sin());
    Tensor::from_iter(values, &Device::Cpu)?.reshape(shape)
}

/// The elements in row-major order, whatever the device and dtype.
pub fn values(tensor: &Tensor) -> Result<Vec<f64>> {
    let on_host = tensor.to_device(&Device::Cpu)?;
    on_host.to_dtype(DType::F64)?.flatten_all()?.to_vec1()
}

#[track_caller]
pub fn assert_close(got: &Tensor, expected: &Tensor, tolerance: f64) -> Result<()> {
    assert_eq!(got.dims(), expected.dims());
    let (got, expected) = (values(got)?, values(expected)?);
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance;
    let all_close = got.iter().zip(&expected).all(close);
    assert!(all_close, "got {got:?}, expected {expected:?}");
    Ok(())
}

/// The gradient at `point`, on `device`, of the sum of `function`'s results with irregular weights.
pub fn gradient(
    function: impl Fn(&Tensor) -> Result<Tensor>,
    point: &Tensor,
    device: &Device,
) -> Result<Tensor> {
    let variable = Var::from_tensor(&point.to_device(device)?)?;
    let results = function(&variable)?;
    let weights = scattered(results.shape(), 1.0)?.to_dtype(results.dtype())?;
    let gradients = (results * weights.to_device(device)?)?.backward()?;
    Ok(gradients.get(&variable).expect("a gradient").clone())
}

/// As [`gradient`], by central differences on the CPU.
pub fn differences(function: impl Fn(&Tensor) -> Result<Tensor>, point: &Tensor) -> Result<Tensor> {
    const STEP: f64 = 1e-6;
    let loss = |index: usize, step: f64| {
        let mut moved = values(point)?;
        moved[index] += step;
        let results = function(&Tensor::from_vec(moved, point.shape(), &Device::Cpu)?)?;
        let weights = scattered(results.shape(), 1.0)?;
        (results * weights)?.sum_all()?.to_scalar::<f64>()
    };
    let slope = |index| Ok((loss(index, STEP)? - loss(index, -STEP)?) / (2.0 * STEP));
    let slopes: Result<Vec<f64>> = (0..point.elem_count()).map(slope).collect();
    Tensor::from_vec(slopes?, point.shape(), &Device::Cpu)
}
