// The one problem that histogram, histogramdd and bincount all come down to: `rows` independent
// histograms, each of `n` points in `dims` dimensions.
#pragma once

#include "../../generated/histogram/args.h"
#include "../core/axes.h"
#include "../core/status.h"
#include "axis.h"

namespace millrace::histogram {

inline constexpr int kMaxDims = 8;
inline constexpr int64_t kMaxBins = int64_t{1} << 28;

// How a sample finds its bin.
enum class Rule : u8 { kInteger, kUniform, kEdges };

// Where one histogram of the batch lies in each tensor, in elements.
struct Row {
  int64_t samples;
  int64_t weights;
  int64_t range;
  int64_t counts;
};

// Trivially copyable: kernels take it. A plan holds it without the pointers, which bind() adds.
struct Problem {
  int64_t rows = 0;
  int64_t n = 0;
  u32 bins = 0;  // of one histogram, over all its dimensions
  int dims = 1;
  Rule rule = Rule::kInteger;
  bool accumulate = false;
  bool counts_are_dense = false;
  bool is_read_by_point = false;  // or by dimension; see strided_reader.cuh
  DType sample_type{};
  DType count_type{};
  int sample_bytes = 0;
  int weight_bytes = 0;  // of f32 or f64, or 0 without weights

  const void* samples = nullptr;
  const void* weights = nullptr;
  const f64* range = nullptr;
  const f64* edges = nullptr;
  void* counts = nullptr;
  u64* guides = nullptr;  // in the workspace: `cells` to a dimension, see guide.cuh
  u32 cells = 0;

  int64_t point_stride = 0;  // of samples
  int64_t dim_stride = 0;
  int64_t weight_stride = 0;
  int64_t range_dim_stride = 0;
  int64_t range_end_stride = 0;
  int64_t edge_stride = 0;
  Axes<4> batch;  // of the tensors in Row
  Axes<1> grid;   // the bins' axes in counts

  std::array<Axis, kMaxDims> axes{};  // only `bins` is set if a tensor holds the bounds or edges
  std::array<u32, kMaxDims> first_edge{};

  [[nodiscard]] MILLRACE_HOST_DEVICE bool is_weighted() const { return weight_bytes != 0; }

  [[nodiscard]] MILLRACE_HOST_DEVICE Row row(int64_t index) const {
    const auto offsets = batch.offsets(index);
    return {offsets[0], offsets[1], offsets[2], offsets[3]};
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE const f64* edges_of(int dim) const {
    return edges + first_edge[dim] * edge_stride;
  }

  // One dimension's bounds in the range tensor. Equal ends widen, as in NumPy.
  [[nodiscard]] MILLRACE_HOST_DEVICE std::array<f64, 2> bounds(const Row& row, int dim) const {
    const f64* ends = range + row.range + dim * range_dim_stride;
    const f64 margin = ends[0] == ends[range_end_stride] ? 0.5 : 0;
    return {ends[0] - margin, ends[range_end_stride] + margin};
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE Axis uniform_axis(const Row& row, int dim) const {
    if (range == nullptr) return axes[dim];
    const auto ends = bounds(row, dim);
    return Axis::uniform(axes[dim].bins, ends[0], ends[1]);
  }

  [[nodiscard]] MILLRACE_HOST_DEVICE Axis axis(const Row& row, int dim) const {
    if (rule != Rule::kEdges) return uniform_axis(row, dim);
    const u32 count = axes[dim].bins;
    return Axis::between(count, edges_of(dim)[0], edges_of(dim)[count * edge_stride]);
  }

  // Writes a bin's whole result, a count or a sum, or adds it to what is there if asked to.
  MILLRACE_HOST_DEVICE void write(int64_t offset, int64_t count) const {
    if (count_type == DType::kI32) {
      static_cast<i32*>(counts)[offset] = static_cast<i32>(count);
    } else {
      u64& out = static_cast<u64*>(counts)[offset];
      out = accumulate ? out + count : count;
    }
  }

  MILLRACE_HOST_DEVICE void write(int64_t offset, f64 sum) const {
    if (count_type == DType::kF32) {
      f32& out = static_cast<f32*>(counts)[offset];
      out = static_cast<f32>(accumulate ? out + sum : sum);
    } else {
      f64& out = static_cast<f64*>(counts)[offset];
      out = accumulate ? out + sum : sum;
    }
  }
};

// Check what the spec cannot express, and fill in all of the problem but its pointers.
Status describe(const HistogramArgs& args, Problem& problem);
Status describe(const HistogramddArgs& args, Problem& problem);
Status describe(const BincountArgs& args, Problem& problem);

// Checks the values in a range or edges tensor, which must lie in host memory.
Status check_bins_on_host(const Problem& problem);

template <class Args>
Problem bind(Problem problem, const Args& args) {
  problem.samples = args.samples.data;
  problem.weights = args.weights.data;
  problem.counts = args.counts.data;
  if constexpr (!std::is_same_v<Args, BincountArgs>) {
    problem.range = args.range.template as<const f64>();
    problem.edges = args.edges.template as<const f64>();
  }
  return problem;
}

}  // namespace millrace::histogram
