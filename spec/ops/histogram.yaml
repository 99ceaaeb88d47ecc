ops:
  histogram:
    doc: Counts samples into bins, which exactly one of the bounds, range and edges describes.
    axes: &axes
      batch: {rank: [0, 7]}
    tensors:
      samples: &samples {direction: in, dtype: T, shape: ["*batch", n], doc: The samples of each histogram.}
      weights: &weights {direction: in, optional: true, dtype: W, shape: ["*batch", n], doc: What each sample adds in place of 1.}
      range: {direction: in, optional: true, dtype: f64, shape: ["*batch", 1, 2], doc: "Bounds of uniform bins, as minmax writes them. Equal ends widen by 0.5."}
      edges: {direction: in, optional: true, dtype: f64, shape: [E], doc: "The bins + 1 edges, in increasing order."}
      counts: &counts {direction: out, dtype: Count, shape: ["*batch", bins], doc: "The counts, or with weights their sums."}
    dtypes: &dtypes
      - {T: &sample_types [f16, bf16, f32, f64, u8, u16, i16, i32, i64], Count: [i32, i64]}
      - {T: *sample_types, W: [f32, f64], Count: [f32, f64]}
    instantiate: [T]
    options:
      accumulate: &accumulate {type: bool, doc: Adds to the counts instead of overwriting them.}
      lower: {type: f64, doc: The left edge of uniform bins.}
      upper: {type: f64, doc: Their right edge. Both bounds are zero when range or edges is given.}
    statuses: &statuses [misaligned_operand, invalid_problem, unsupported, workspace_too_small, launch_failure, no_device]
    benchmark:
      sizes: {batch: [], n: 134217728, bins: 256}
      options: {lower: 0, upper: 1}
      data: {samples: uniform}

  histogramdd:
    doc: Counts points into a grid of bins, which exactly one of the bounds, range and edges describes.
    axes:
      batch: {rank: [0, 6]}
      bins: {rank: [1, 8]}
    tensors:
      samples: {direction: in, dtype: T, shape: ["*batch", n, rank(bins)], doc: The points of each histogram.}
      weights: *weights
      range: {direction: in, optional: true, dtype: f64, shape: ["*batch", rank(bins), 2], doc: "Bounds of uniform bins, as minmax writes them. Equal ends widen by 0.5."}
      edges: {direction: in, optional: true, dtype: f64, shape: [E], doc: "Each dimension's bins + 1 edges in turn, in increasing order."}
      counts: {direction: out, dtype: Count, shape: ["*batch", "*bins"], doc: "The counts, or with weights their sums."}
    dtypes: *dtypes
    instantiate: [T]
    options:
      accumulate: *accumulate
      padding0: {type: reserved}
      lower: {type: f64, capacity: 8, doc: The left edge of uniform bins in each dimension.}
      padding1: {type: reserved}
      upper: {type: f64, capacity: 8, doc: Their right edges. Both lists are empty when range or edges is given.}
    statuses: *statuses
    benchmark:
      sizes: {batch: [], n: 67108864, bins: [64, 64]}
      options: {lower: [0, 0], upper: [1, 1]}
      data: {samples: uniform}

  bincount:
    doc: Counts how often each integer from 0 to bins - 1 occurs.
    axes: *axes
    tensors:
      samples: *samples
      weights: *weights
      counts: *counts
    dtypes:
      - {T: &integer_types [u8, u16, i32, u32, i64], Count: [i32, i64]}
      - {T: *integer_types, W: [f32, f64], Count: [f32, f64]}
    instantiate: [T]
    options:
      accumulate: *accumulate
    statuses: *statuses
    benchmark:
      sizes: {batch: [], n: 134217728, bins: 256}
      data: {samples: uniform}

  minmax:
    doc: Finds the smallest and the largest finite sample, or 0 and 1 where there is none.
    axes:
      batch: {rank: [0, 6]}
      point: {rank: [0, 1], labels: [D]}
    tensors:
      samples: {direction: in, dtype: T, shape: ["*batch", n, "*point"], doc: "Samples as histogram takes them (D = 1), or points as histogramdd does."}
      range: {direction: out, dtype: f64, shape: ["*batch", D, 2], doc: The two ends in each dimension.}
    dtypes:
      - T: [f16, bf16, f32, f64, u8, u16, i16, i32, u32, i64]
    instantiate: [T]
    statuses: *statuses
    benchmark:
      sizes: {batch: [], n: 134217728, point: [], D: 1}
