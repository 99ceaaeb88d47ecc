// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/permute/plan.h"

namespace millrace::permute {

template <class T>
Status run_cpu(const TransposeInPlaceArgs& args, const TransposeInPlacePlan& plan,
               const Context& context);
template <class T>
Status run_cuda(const TransposeInPlaceArgs& args, const TransposeInPlacePlan& plan,
                const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "rows", .rank_owner = 0},
    {.name = "cols", .rank_owner = 1},
};

// [rows, cols]
constexpr ShapeItem kMatrixShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 1, 0}};

constexpr Parameter kParameters[] = {
    {.name = "matrix", .is_written = true, .shape = kMatrixShape},
};

constexpr int kShapeOrder[] = {0};

// matrix
constexpr Combination kCombinations[] = {
    {{kAny8}, 0}, {{kAny16}, 1}, {{kAny32}, 2}, {{kAny64}, 3}, {{kAny128}, 4},
};

struct TransposeInPlace {
  using Args = TransposeInPlaceArgs;
  using Plan = TransposeInPlacePlan;
  using Options = millrace_transpose_in_place_options;

  static constexpr Signature kSignature{
      .name = "transpose_in_place",
      .max_rank = 8,
      .by_width = true,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::matrix};
  static constexpr uint32_t kOptionEnds[] = {4};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(any8),  MILLRACE_UNIT(any16),  MILLRACE_UNIT(any32),
      MILLRACE_UNIT(any64), MILLRACE_UNIT(any128),
  };

  static Status read_options(const Options& /*options*/, Args& /*args*/) { return {}; }

  static int axis(const Args& /*args*/) { return kNoIndex; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_transpose_in_place_run(
    const millrace_tensor* matrix, const millrace_transpose_in_place_options* options,
    const millrace_exec* exec) {
  return call<TransposeInPlace>(Verb::kRun, {matrix}, options, exec);
}

MILLRACE_API int32_t millrace_transpose_in_place_can_implement(
    const millrace_tensor* matrix, const millrace_transpose_in_place_options* options,
    const millrace_exec* exec) {
  return call<TransposeInPlace>(Verb::kCanImplement, {matrix}, options, exec);
}

MILLRACE_API int32_t millrace_transpose_in_place_workspace_size(
    const millrace_tensor* matrix, const millrace_transpose_in_place_options* options,
    const millrace_exec* exec, size_t* bytes) {
  return call<TransposeInPlace>(Verb::kWorkspaceSize, {matrix}, options, exec, bytes);
}

}  // extern "C"
}  // namespace millrace::permute
