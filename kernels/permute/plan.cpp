#include "plan.h"

#include <algorithm>
#include <bitset>

namespace millrace::permute {
namespace {

// It keeps the number of tiles below 2^31, and is a terabyte at the least.
constexpr int64_t kMaxCudaSquareSide = 1 << 20;

using AxisOrder = std::array<int, kMaxRank>;

// The input axis of each output axis.
Status read_permutation(const PermuteArgs& args, AxisOrder& order) {
  const int rank = args.input.rank;
  if (args.perm.empty()) {
    for (int axis = 0; axis < rank; ++axis) order[axis] = rank - 1 - axis;
    return {};
  }
  if (args.perm.size != rank) {
    return invalid("perm must list the input's ", rank, " axes, got ", args.perm);
  }
  std::bitset<kMaxRank> seen;
  for (int axis = 0; axis < rank; ++axis) {
    const int given = args.perm[axis];
    if (given < -rank || given >= rank) {
      return invalid("perm must hold axes from ", -rank, " to ", rank - 1, ", got ", args.perm);
    }
    order[axis] = given < 0 ? given + rank : given;
    if (seen[order[axis]]) {
      return invalid("perm must be a permutation, got ", args.perm, ", which repeats axis ",
                     order[axis]);
    }
    seen[order[axis]] = true;
  }
  return {};
}

}  // namespace

Status make_plan(const PermuteArgs& args, const Device& /*device*/, PermutePlan& plan) {
  const View& input = args.input;
  const View& output = args.output;
  AxisOrder order;
  MILLRACE_TRY(read_permutation(args, order));

  List<int64_t, kMaxRank> expected{.size = input.rank};
  for (int axis = 0; axis < input.rank; ++axis) expected.items[axis] = input.shape[order[axis]];
  if (!std::ranges::equal(expected, output.sizes())) {
    return invalid("output must be ", expected, ", got ", output.sizes());
  }
  if (output.empty()) return {};

  CopyBuilder builder(input.element_bytes);
  for (int axis = 0; axis < output.rank; ++axis) {
    builder.add_axis(output.shape[axis], input.strides[order[axis]], output.strides[axis]);
  }
  plan.copy = builder.finish();
  return {};
}

Status make_plan(const SelectArgs& args, const Device& /*device*/, SelectPlan& plan) {
  const View& input = args.input;
  const View& output = args.output;
  const int64_t size = input.shape[args.axis];
  if (size == 0) {
    return invalid("input must not be empty along axis ", args.axis, ", got ", input.sizes());
  }
  if (args.index < -size || args.index >= size) {
    return invalid("index must be from ", -size, " to ", size - 1, ", got ", args.index);
  }
  if (output.empty()) return {};

  CopyBuilder builder(input.element_bytes);
  builder.skip_input((args.index < 0 ? args.index + size : args.index) * input.strides[args.axis]);
  for (int axis = 0; axis < output.rank; ++axis) {
    const int source = axis < args.axis ? axis : axis + 1;
    builder.add_axis(output.shape[axis], input.strides[source], output.strides[axis]);
  }
  plan.copy = builder.finish();
  return {};
}

Status make_plan(const TransposeInPlaceArgs& args, const Device& device,
                 TransposeInPlacePlan& plan) {
  const View& matrix = args.matrix;
  if (!matrix.is_dense()) {
    return invalid("matrix must be dense and row-major, got shape ", matrix.sizes(),
                   " with strides ", std::span(matrix.strides.data(), 2));
  }
  const int64_t rows = matrix.shape[0];
  const int64_t cols = matrix.shape[1];
  if (rows <= 1 || cols <= 1) return {};

  CopyBuilder transpose(matrix.element_bytes);
  transpose.add_axis(rows, cols, 1);
  transpose.add_axis(cols, 1, rows);
  plan.transpose = transpose.finish();
  if (rows == cols) {
    if (device.is_cuda && rows > kMaxCudaSquareSide) {
      return unsupported("a square matrix on CUDA must have at most 2^20 rows, got ", rows);
    }
    plan.method = TransposeInPlacePlan::Method::kSwap;
    return {};
  }

  CopyBuilder backup(matrix.element_bytes);
  backup.add_axis(rows * cols, 1, 1);
  plan.backup = backup.finish();
  plan.spare = plan.workspace.reserve(rows * cols * matrix.element_bytes);
  plan.method = TransposeInPlacePlan::Method::kBounce;
  return {};
}

}  // namespace millrace::permute
