# The flat symbols of libmillrace_baracuda.so. The list is closed.
#
# Each function gives baracuda_kernels_<name>_<dtype>_run, which ends with a stream, and a
# _can_implement twin without the workspace and the stream. Both call the adapter of that name in
# compat/baracuda. A twin passes zero for pointers and for what `twin_ignores` lists.

# An argument's type is i32, i64, f64, in, out or workspace (a pointer and its size).
arguments:
  dims: {N: i32, C: i32, IH: i32, IW: i32, OH: i32, OW: i32}
  workspace: {workspace: workspace}
  forward: {input: in, output: out}
  backward: {dout: in, dinput: out}
  scales: {align_corners: i32, scale_h: f64, scale_w: f64}

functions:
  upsample_nearest_2d_fw:
    op: resize
    dtypes: &floats [f32, f64, f16, bf16]
    arguments: [dims, forward, workspace]
  upsample_nearest_2d_bw:
    op: resize_backward
    dtypes: *floats
    arguments: [dims, backward, workspace]
  interpolate_bilinear_2d:
    op: resize
    dtypes: *floats
    arguments: [dims, forward, workspace, scales]
    twin_ignores: [scales] # some callers declare the twin without them
    alias: upsample_bilinear_2d_fw
  interpolate_bilinear_2d_backward:
    op: resize_backward
    dtypes: *floats
    arguments: [dims, backward, workspace, scales]
    twin_ignores: [scales]
    alias: upsample_bilinear_2d_bw
  grid_sample_2d:
    op: grid_sample
    dtypes: [f32, f64]
    arguments: [dims, {input: in, grid: in, output: out}, workspace]
  grid_sample_2d_backward:
    op: grid_sample_backward
    dtypes: [f32, f64]
    arguments: [dims, {dout: in, input: in, grid: in, dinput: out, dgrid: out}, workspace]
  affine_grid_2d:
    op: affine_grid
    dtypes: [f32, f64]
    arguments: [{N: i32, OH: i32, OW: i32, theta: in, grid: out}, workspace]
  histogram:
    op: histogram
    dtypes: [f32, f64]
    arguments: [{n: i64, num_bins: i32, lo: f64, hi: f64, x: in, output: out}, workspace]
  bincount:
    op: bincount
    dtypes: [i32, i64]
    arguments: [{n: i64, num_bins: i32, x: in, output: out}, workspace]
