#include "plan.h"

#include "engine/planner.h"
#include "operators.h"

namespace millrace::scan {
namespace {

bool is_float(DType dtype) {
  return dtype == DType::kF16 || dtype == DType::kBf16 || dtype == DType::kF32 ||
         dtype == DType::kF64;
}

Problem problem_of(const ScanArgs& args) {
  const auto stride = [](const View& view, int axis) {
    return view.present ? view.strides[axis] : 0;
  };
  const auto axis_at = [&](int axis) {
    Axis result{args.input.shape[axis], {}};
    result.strides[kInput] = stride(args.input, axis);
    result.strides[kOutput] = stride(args.output, axis);
    result.strides[kIndices] = stride(args.indices, axis);
    if (axis != args.axis) {
      const int total_axis = axis < args.axis ? axis : axis - 1;
      result.strides[kInitial] = stride(args.initial, total_axis);
      result.strides[kFinal] = stride(args.final, total_axis);
    }
    return result;
  };

  std::array<Axis, kUsualMaxRank> others;
  size_t count = 0;
  for (int axis = 0; axis < args.input.rank; ++axis) {
    if (axis != args.axis) others[count++] = axis_at(axis);
  }
  Problem problem = strided_problem(axis_at(args.axis), {others.data(), count});
  problem.exclusive = args.exclusive;
  problem.reverse = args.reverse;
  return problem;
}

// The size of an operator's Value depends only on the width of its accumulator.
ElementSizes sizes_of(const ScanArgs& args) {
  const auto measure = [](auto op) { return kSizesOf<decltype(op)>; };
  ElementSizes sizes = args.output.element_bytes == sizeof(f64)
                           ? with_operator<f64, f64>(args, measure)
                           : with_operator<f32, f32>(args, measure);
  sizes.input = args.input.element_bytes;
  sizes.output = args.output.element_bytes;
  sizes.overwrites_input = sizes.input == sizes.output;
  return sizes;
}

}  // namespace

Status make_plan(const ScanArgs& args, const Device& device, ScanPlan& plan) {
  if (args.combine == Combine::kLogsumexp && !is_float(args.input.dtype)) {
    return unsupported("input must be f16, bf16, f32 or f64 for logsumexp, got ", args.input.dtype);
  }
  if (args.indices.present && args.combine != Combine::kMin && args.combine != Combine::kMax) {
    return invalid("combine must be min or max when indices are given, got ", args.combine);
  }
  if (device.is_cuda) return Planner(problem_of(args), sizes_of(args), device).plan(plan);
  plan.tiling.problem = problem_of(args);
  return {};
}

}  // namespace millrace::scan
