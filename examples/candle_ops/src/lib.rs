//! Two custom ops for candle, with their gradients: [`grid_sample`], which candle lacks, and a
//! [`cumsum`] that takes linear time where candle's multiplies by an n × n matrix.
//!
//! They read tensors of any layout where they lie. The `cuda` feature adds the GPU.

mod backend;
mod cumsum;
mod grid_sample;

pub use cumsum::cumsum;
pub use grid_sample::{GridSample, grid_sample};
pub use millrace::{Coordinates, Padding, SampleMode};
