enums:
  combine:
    doc: The operator of a scan.
    values:
      sum: {value: 0, doc: Addition. Integers wrap.}
      prod: {value: 1, doc: Multiplication. Integers wrap.}
      min: {value: 2, doc: The smaller value. A NaN sticks.}
      max: {value: 3, doc: The larger value. A NaN sticks.}
      logsumexp: {value: 4, doc: "log(exp(a) + exp(b)), for floats only."}

ops:
  scan:
    doc: Writes the running sum, product, minimum, maximum or logsumexp along one axis.
    axes:
      outer: {rank: axis}
      inner: {rank: [0, 7]}
    tensors:
      input: {direction: in, dtype: T, shape: ["*outer", B, "*inner"], doc: The values.}
      initial: {direction: in, optional: true, dtype: Total, shape: ["*outer", "*inner"], doc: Combined in before the first value.}
      output: {direction: out, in_place: input, dtype: Out, shape: ["*outer", B, "*inner"], doc: The running results. It may be the input itself.}
      indices: {direction: out, optional: true, dtype: i64, shape: ["*outer", B, "*inner"], doc: "For min and max, where each result came from; -1 for the identity or initial."}
      final: {direction: out, optional: true, dtype: Total, shape: ["*outer", "*inner"], doc: "The total, to pass on as the next chunk's initial."}
    dtypes:
      - {T: [f32, f64, i32, i64, u32], Out: T, Total: T}
      - {T: [f16, bf16], Out: [T, f32], Total: f32}
      - {T: [bool, u8], Out: [i32, i64], Total: Out}
      - {T: i32, Out: i64, Total: i64}
    instantiate: [T, Out]
    options:
      axis: {type: axis, of: input, doc: The axis to scan along. A negative one counts from the end.}
      combine: {type: combine, doc: The operator.}
      exclusive: {type: bool, doc: "Leaves each value out of its own result, so that the first result is the identity or initial."}
      reverse: {type: bool, doc: Visits the values from last to first.}
    statuses: [misaligned_operand, invalid_problem, unsupported, workspace_too_small, launch_failure, no_device]
    benchmark:
      sizes: {outer: [], B: 134217728, inner: []}
