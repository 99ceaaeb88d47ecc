enums:
  sample_mode:
    doc: How a value is read at a position between elements.
    values:
      linear: {value: 0, doc: Linear interpolation between two elements per axis.}
      nearest: {value: 1, doc: "The nearest element, with halves rounded to even."}
      cubic: {value: 2, doc: "Keys' cubic over four elements per axis, with A = -0.75."}
  padding:
    doc: What lies outside the image.
    values:
      zeros: {value: 0, doc: Zero.}
      border: {value: 1, doc: The nearest element of the image.}
      reflection: {value: 2, doc: "The image, mirrored about its edges."}
  coordinates:
    doc: What the grid's numbers mean.
    values:
      normalized: {value: 0, doc: -1 and 1 are the two edges of the image.}
      pixel: {value: 1, doc: "The position itself, in elements."}
      flow: {value: 2, doc: "An offset from the output's index, in elements."}

ops:
  grid_sample:
    doc: Reads a batch of images at the points of a grid.
    axes: &axes
      source: {rank: [2, 3], labels: [ID, IH, IW]}
      target: {rank: source, labels: [D, H, W]}
    tensors:
      input: &input {direction: in, dtype: T, shape: [N, C, "*source"], doc: The images.}
      grid: &grid {direction: in, dtype: G, shape: [N, "*target", rank(source)], doc: "The points, in (x, y, z) order."}
      output: &output {direction: out, dtype: T, shape: [N, C, "*target"], doc: The values at the points.}
    dtypes: &forward_dtypes
      - {T: [f16, bf16, f32, f64], G: T}
      - {T: [f16, bf16, u8], G: f32}
    instantiate: [T]
    options: &options
      mode: &mode {type: sample_mode, doc: The filter.}
      padding: &padding {type: padding, doc: What lies outside the image.}
      align_corners: &align_corners {type: bool, doc: "-1 and 1 are the centres of the corner elements, not their outer edges."}
      coordinates: {type: coordinates, doc: What the grid's numbers mean.}
    statuses: &statuses [misaligned_operand, invalid_problem, unsupported, workspace_too_small, launch_failure, no_device]
    gradient: grid_sample_backward
    benchmark: &benchmark
      sizes: {N: 16, C: 16, source: [512, 512], target: [512, 512]}
      data: {grid: flow}

  grid_sample_backward:
    doc: The gradients of grid_sample with respect to its images and its grid.
    axes: *axes
    tensors:
      grad_output: {direction: in, dtype: T, shape: [N, C, "*target"], doc: The gradient of the values.}
      input: *input
      grid: *grid
      grad_input: {direction: out, optional: true, dtype: T, shape: [N, C, "*source"], doc: The gradient of the images.}
      grad_grid: {direction: out, optional: true, dtype: G, shape: [N, "*target", rank(source)], doc: The gradient of the points.}
    dtypes:
      - {T: [f16, bf16, f32, f64], G: T}
      - {T: [f16, bf16], G: f32}
    instantiate: [T]
    options: *options
    statuses: *statuses
    benchmark: *benchmark

  affine_grid:
    doc: Writes the normalized grid of a batch of affine transforms.
    axes: &grid_axes
      target: {rank: [2, 3], labels: [D, H, W]}
    tensors:
      theta: {direction: in, dtype: T, shape: [N, rank(target), rank(target)+1], doc: "The transforms, from output to input coordinates."}
      grid: {direction: out, dtype: T, shape: [N, "*target", rank(target)], doc: "The points, in (x, y, z) order."}
    dtypes: &grid_dtypes
      - T: [f16, bf16, f32, f64]
    instantiate: [T]
    options: &grid_options
      align_corners: *align_corners
    statuses: *statuses
    gradient: affine_grid_backward
    benchmark: &grid_benchmark
      sizes: {N: 64, target: [1024, 1024]}

  affine_grid_backward:
    doc: The gradient of affine_grid with respect to its transforms.
    axes: *grid_axes
    tensors:
      grad_grid: {direction: in, dtype: T, shape: [N, "*target", rank(target)], doc: The gradient of the points.}
      grad_theta: {direction: out, dtype: T, shape: [N, rank(target), rank(target)+1], doc: The gradient of the transforms.}
    dtypes: *grid_dtypes
    instantiate: [T]
    options: *grid_options
    statuses: *statuses
    benchmark: *grid_benchmark

  warp_affine:
    doc: grid_sample of affine_grid, with no grid in memory.
    axes: *axes
    tensors:
      input: *input
      theta: {direction: in, dtype: G, shape: [N, rank(source), rank(source)+1], doc: "The transforms, from output to input coordinates."}
      output: *output
    dtypes: *forward_dtypes
    instantiate: [T]
    options:
      mode: *mode
      padding: *padding
      align_corners: *align_corners
    statuses: *statuses
    benchmark:
      sizes: {N: 16, C: 16, source: [512, 512], target: [512, 512]}
      data: {theta: rotate}
