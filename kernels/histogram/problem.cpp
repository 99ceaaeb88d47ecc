#include "problem.h"

namespace millrace::histogram {
namespace {

// From a value to the next one away from zero.
f64 spacing_at(f64 x) { return std::nextafter(std::fabs(x), HUGE_VAL) - std::fabs(x); }

// Whether every edge of a uniform axis lies above the one before it. Only bins that are within a
// rounding of one ulp wide are looked at one by one.
bool has_distinct_edges(const Axis& axis) {
  if (!(axis.step > 0 && axis.edge(axis.bins - 1) < axis.upper)) return false;
  // The margin covers the rounding of 2^28 steps.
  const f64 largest = std::max(std::fabs(axis.lower), std::fabs(axis.upper));
  const f64 ulp = largest - std::nextafter(largest, 0);
  if (axis.step > ulp * (1 + 0x1p-23)) return true;
  if (axis.step == ulp && std::fmod(axis.lower, ulp) == 0) return true;  // nothing is rounded

  // Edges coincide in a stretch that has fewer values than edges, and soonest at an end.
  const auto is_too_short = [&](u32 first, u32 bins) {
    const f64 from = axis.edge(first);
    const f64 to = first + bins == axis.bins ? axis.upper : axis.edge(first + bins);
    return to - from < bins * std::min(spacing_at(from), spacing_at(to));
  };
  for (u32 bins = axis.bins; bins > 0; bins /= 2) {
    if (is_too_short(0, bins) || is_too_short(axis.bins - bins, bins)) return false;
  }
  for (u32 bin = 1; bin < axis.bins; ++bin) {
    if (axis.edge(bin - 1) >= axis.edge(bin)) return false;
  }
  return true;
}

Status check_bounds(const Problem& problem, int dim, const std::array<f64, 2>& bounds) {
  const auto [lower, upper] = bounds;
  const auto range = [&] {
    return problem.dims == 1 ? std::string("the range") : concat("the range of dimension ", dim);
  };
  if (!is_finite(lower) || !is_finite(upper)) {
    return invalid(range(), " must be finite, got ", bounds);
  }
  if (lower >= upper) return invalid(range(), " must have lower below upper, got ", bounds);
  if (!is_finite(upper - lower)) return invalid(range(), " must have a finite width, got ", bounds);
  const u32 bins = problem.axes[dim].bins;
  if (bins > 0 && !has_distinct_edges(Axis::uniform(bins, lower, upper))) {
    return invalid(range(), " ", bounds, " is too narrow for ", bins, " bins: edges coincide");
  }
  return {};
}

Status check_count_type(const Problem& problem) {
  const DType type = problem.count_type;
  if (!problem.is_weighted() && (type == DType::kF32 || type == DType::kF64)) {
    return unsupported("counts must be i32 or i64 without weights, got ", type);
  }
  if (type != DType::kI32) return {};
  if (problem.accumulate) return invalid("counts must be i64 to accumulate, got i32");
  if (problem.n > std::numeric_limits<i32>::max()) {
    return invalid("counts must be i64 for 2^31 samples or more, got i32 for ", problem.n);
  }
  return {};
}

// The part that the three ops share. `range` is absent for bincount.
template <class Args>
Status describe_tensors(const Args& args, const View& range, int dims, Problem& problem) {
  const View& samples = args.samples;
  const View& weights = args.weights;
  const View& counts = args.counts;
  const int batch_rank = counts.rank - dims;

  for (int axis = batch_rank; axis < counts.rank; ++axis) {
    const int64_t bins = std::max(counts.shape[axis], counts.count(batch_rank, counts.rank));
    if (bins > kMaxBins) return unsupported("counts must have at most 2^28 bins, got ", bins);
    problem.axes[axis - batch_rank].bins = static_cast<u32>(counts.shape[axis]);
    problem.grid.push(counts.shape[axis], {counts.strides[axis]});
  }
  for (int axis = 0; axis < batch_rank; ++axis) {
    problem.batch.push(counts.shape[axis],
                       {samples.strides[axis], weights.present ? weights.strides[axis] : 0,
                        range.present ? range.strides[axis] : 0, counts.strides[axis]});
  }

  problem.rows = counts.count(0, batch_rank);
  problem.n = samples.shape[batch_rank];
  problem.bins = static_cast<u32>(counts.count(batch_rank, counts.rank));
  problem.dims = dims;
  problem.accumulate = args.accumulate;
  problem.counts_are_dense = counts.is_dense();
  problem.sample_type = samples.dtype;
  problem.sample_bytes = samples.element_bytes;
  problem.count_type = counts.dtype;
  problem.point_stride = samples.strides[batch_rank];
  problem.dim_stride = dims > 1 ? samples.strides[batch_rank + 1] : 1;
  if (weights.present) {
    problem.weight_bytes = weights.element_bytes;
    problem.weight_stride = weights.strides[batch_rank];
  }
  if (range.present) {
    problem.range_dim_stride = range.strides[batch_rank];
    problem.range_end_stride = range.strides[batch_rank + 1];
  }
  return check_count_type(problem);
}

Status describe_edges(const View& edges, Problem& problem) {
  int64_t count = 0;
  for (int dim = 0; dim < problem.dims; ++dim) {
    problem.first_edge[dim] = static_cast<u32>(count);
    count += problem.axes[dim].bins + 1;
  }
  if (edges.shape[0] != count) {
    return invalid("edges must be [", count, "], one more than the bins of each dimension, got ",
                   edges.sizes());
  }
  problem.rule = Rule::kEdges;
  problem.edge_stride = edges.strides[0];
  return {};
}

// `lower` and `upper` are null if the options hold no bounds.
template <class Args>
Status describe_bins(const Args& args, const f64* lower, const f64* upper, Problem& problem) {
  const int sources = int{lower != nullptr} + int{args.range.present} + int{args.edges.present};
  if (sources == 0) {
    return invalid("the bins need a range tensor, edges, or lower below upper in the options");
  }
  if (sources > 1) {
    return invalid("only one of range, edges and the options' bounds may be given, got ", sources);
  }
  if (args.edges.present) return describe_edges(args.edges, problem);

  problem.rule = Rule::kUniform;
  for (int dim = 0; lower != nullptr && dim < problem.dims; ++dim) {
    MILLRACE_TRY(check_bounds(problem, dim, {lower[dim], upper[dim]}));
    const u32 bins = problem.axes[dim].bins;
    if (bins > 0) problem.axes[dim] = Axis::uniform(bins, lower[dim], upper[dim]);
  }
  return {};
}

Status check_edges(const Problem& problem, int dim) {
  const f64* edges = problem.edges_of(dim);
  for (int64_t i = 1; i <= problem.axes[dim].bins; ++i) {
    const f64 before = edges[(i - 1) * problem.edge_stride];
    const f64 edge = edges[i * problem.edge_stride];
    if (!(before < edge)) {
      return invalid("edges must increase, got ", edge, " after ", before, " at index ",
                     problem.first_edge[dim] + i);
    }
  }
  return {};
}

}  // namespace

Status describe(const HistogramArgs& args, Problem& problem) {
  MILLRACE_TRY(describe_tensors(args, args.range, 1, problem));
  const bool has_bounds = args.lower != 0 || args.upper != 0;
  return describe_bins(args, has_bounds ? &args.lower : nullptr, &args.upper, problem);
}

Status describe(const HistogramddArgs& args, Problem& problem) {
  const auto dims = static_cast<int>(args.samples.sizes().back());
  MILLRACE_TRY(describe_tensors(args, args.range, dims, problem));
  const bool has_bounds = !args.lower.empty() || !args.upper.empty();
  if (has_bounds && (args.lower.size != dims || args.upper.size != dims)) {
    return invalid("lower and upper must each hold ", dims, " bounds, one per dimension, got ",
                   args.lower.size, " and ", args.upper.size);
  }
  return describe_bins(args, has_bounds ? args.lower.begin() : nullptr, args.upper.begin(),
                       problem);
}

Status describe(const BincountArgs& args, Problem& problem) {
  return describe_tensors(args, View{}, 1, problem);
}

Status check_bins_on_host(const Problem& problem) {
  for (int dim = 0; dim < problem.dims; ++dim) {
    if (problem.rule == Rule::kEdges) MILLRACE_TRY(check_edges(problem, dim));
    for (int64_t row = 0; problem.range != nullptr && row < problem.rows; ++row) {
      MILLRACE_TRY(check_bounds(problem, dim, problem.bounds(problem.row(row), dim)));
    }
  }
  return {};
}

}  // namespace millrace::histogram
