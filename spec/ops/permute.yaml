ops:
  permute:
    doc: Copies a tensor with its axes reordered, bit for bit.
    axes:
      source: {rank: [0, 32]}
      target: {rank: source}
    max_rank: 32
    tensors:
      input: {direction: in, dtype: T, shape: ["*source"], doc: The tensor.}
      output: {direction: out, dtype: T, shape: ["*target"], doc: "The copy, whose axis i is the input's axis perm[i]."}
    dtypes: &dtypes
      - T: [any8, any16, any32, any64, any128]
    instantiate: [T]
    options:
      perm: {type: i32, capacity: 32, doc: "The input axis of each output axis; a negative one counts from the end. Empty: the axes reversed."}
    statuses: &statuses [misaligned_operand, invalid_problem, unsupported, launch_failure, no_device]
    benchmark:
      sizes: {source: [8192, 12288], target: [12288, 8192]}

  transpose_in_place:
    doc: Turns a dense rows x cols matrix into its dense cols x rows transpose in the same memory.
    tensors:
      matrix: {direction: inout, dtype: T, shape: [rows, cols], doc: The row-major matrix. A square one needs no workspace.}
    dtypes: *dtypes
    instantiate: [T]
    statuses: [misaligned_operand, invalid_problem, unsupported, workspace_too_small, launch_failure, no_device]
    benchmark:
      sizes: {rows: 12288, cols: 12288}

  select:
    doc: Copies out one index of one axis, bit for bit.
    axes:
      outer: {rank: axis}
      inner: {rank: [0, 7]}
    tensors:
      input: {direction: in, dtype: T, shape: ["*outer", B, "*inner"], doc: The tensor.}
      output: {direction: out, dtype: T, shape: ["*outer", "*inner"], doc: The slice.}
    dtypes: *dtypes
    instantiate: [T]
    options:
      axis: {type: axis, of: input, doc: The axis to index. A negative one counts from the end.}
      index: {type: i64, doc: The position along it. A negative one counts from the end.}
    statuses: *statuses
    benchmark:
      sizes: {outer: [1024], B: 2, inner: [65536]}
      options: {axis: 1, index: 1}
