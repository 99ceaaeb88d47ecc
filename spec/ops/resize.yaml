enums:
  resize_mode:
    doc: How an output element is formed from the input. Per axis, I is the input size, O the output size and d the output index.
    values:
      nearest: {value: 0, doc: "The element at d I / O, rounded down."}
      nearest_exact: {value: 1, doc: "The element at (d + 0.5) I / O, rounded down."}
      linear: {value: 2, doc: Linear interpolation between two elements per axis.}
      cubic: {value: 3, doc: "Keys' cubic over four elements per axis, with A = -0.75 (-0.5 with antialias)."}
      area: {value: 4, doc: The mean of the elements that the output element covers.}

ops:
  resize:
    doc: Resamples the spatial axes of a batch of images to the output's size.
    axes: &axes
      source: {rank: [1, 3], labels: [ID, IH, IW]}
      target: {rank: source, labels: [OD, OH, OW]}
    tensors:
      input: {direction: in, dtype: T, shape: [N, C, "*source"], doc: The images.}
      output: {direction: out, dtype: T, shape: [N, C, "*target"], doc: The resized images.}
    dtypes:
      - T: [f16, bf16, f32, f64, u8, bool, i8, i16, u16, i32, u32, i64, u64]
    instantiate: [T]
    options: &options
      mode: {type: resize_mode, doc: The filter. Integers other than u8 take the nearest modes only.}
      align_corners: {type: bool, doc: Maps the first and last elements onto each other. For linear and cubic only.}
      antialias: {type: bool, doc: Widens the filter when shrinking. For linear and cubic without align_corners.}
      padding0: {type: reserved}
      step: {type: f64, capacity: 3, doc: "Input elements per output element, for each spatial axis. Empty: from the sizes."}
    statuses: &statuses [misaligned_operand, invalid_problem, unsupported, workspace_too_small, launch_failure, no_device]
    gradient: resize_backward
    benchmark: &benchmark
      sizes: {N: 64, C: 32, source: [96, 128], target: [192, 256]}

  resize_backward:
    doc: The gradient of resize with respect to its input, which is its exact adjoint.
    axes: *axes
    tensors:
      grad_output: {direction: in, dtype: T, shape: [N, C, "*target"], doc: The gradient of the resized images.}
      grad_input: {direction: out, dtype: T, shape: [N, C, "*source"], doc: The gradient of the images.}
    dtypes:
      - T: [f16, bf16, f32, f64]
    instantiate: [T]
    options: *options
    statuses: *statuses
    benchmark: *benchmark
