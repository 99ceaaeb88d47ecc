//! Finds the shift between two images by gradient descent, and sums a long vector.

use candle_core::{Device, Result, Tensor, Var};
use candle_ops::{Coordinates, GridSample, cumsum, grid_sample};

const SIDE: usize = 32;
const LONG: usize = 1 << 20; // candle's own cumsum would need a matrix of 4 TB

/// A smooth blob with its peak at (x, y).
fn blob(x: f32, y: f32, device: &Device) -> Result<Tensor> {
    let pixels = (0..SIDE * SIDE).map(|index| {
        let (dx, dy) = ((index % SIDE) as f32 - x, (index / SIDE) as f32 - y);
        (-(dx * dx + dy * dy) / 32.0).exp()
    });
    Tensor::from_iter(pixels, device)?.reshape((1, 1, SIDE, SIDE))
}

/// The offset at which reading `moving` gives `fixed`.
fn find_shift(moving: &Tensor, fixed: &Tensor) -> Result<Vec<f32>> {
    let options = GridSample {
        coordinates: Coordinates::Flow,
        ..Default::default()
    };
    let shift = Var::new(&[0_f32, 0.0], moving.device())?;
    for _ in 0..50 {
        let flow = shift.broadcast_as((1, SIDE, SIDE, 2))?; // strides of zero, not a copy
        let error = (grid_sample(moving, &flow, options)? - fixed)?;
        let gradients = error.sqr()?.sum_all()?.backward()?;
        let gradient = gradients.get(&shift).expect("the loss depends on it");
        shift.set(&(shift.as_tensor() - (gradient * 0.2)?)?)?;
    }
    shift.to_vec1()
}

fn main() -> Result<()> {
    let device = Device::cuda_if_available(0)?;
    println!("device: {:?}", device.location());

    let (moving, fixed) = (blob(17.5, 13.8, &device)?, blob(15.0, 15.0, &device)?);
    println!("shift: {:.1?}", find_shift(&moving, &fixed)?);

    let ones = Tensor::new(1_f32, &device)?.broadcast_as(LONG)?;
    let total: f32 = cumsum(&ones, 0)?.get(LONG - 1)?.to_scalar()?;
    println!("last sum: {total}");
    device.synchronize()
}
