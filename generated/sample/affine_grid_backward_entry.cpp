// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/sample/plan.h"

namespace millrace::sample {

template <class T>
Status run_cpu(const AffineGridBackwardArgs& args, const AffineGridBackwardPlan& plan,
               const Context& context);
template <class T>
Status run_cuda(const AffineGridBackwardArgs& args, const AffineGridBackwardPlan& plan,
                const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "target",
     .is_run = true,
     .rank_owner = 0,
     .min_rank = 2,
     .max_rank = 3,
     .labels = {"W", "H", "D"}},
    {.name = "N", .rank_owner = 1},
};

// [N, *target, rank(target)]
constexpr ShapeItem kGradGridShape[] = {
    {ShapeItem::kSymbol, 1, 0}, {ShapeItem::kSymbol, 0, 0}, {ShapeItem::kRankOf, 0, 0}};
// [N, rank(target), rank(target)+1]
constexpr ShapeItem kGradThetaShape[] = {
    {ShapeItem::kSymbol, 1, 0}, {ShapeItem::kRankOf, 0, 0}, {ShapeItem::kRankOf, 0, 1}};

constexpr Parameter kParameters[] = {
    {.name = "grad_grid", .shape = kGradGridShape},
    {.name = "grad_theta", .is_written = true, .same_dtype_as = 0, .shape = kGradThetaShape},
};

constexpr int kShapeOrder[] = {0, 1};

// grad_grid, grad_theta
constexpr Combination kCombinations[] = {
    {{kF16, kF16}, 0},
    {{kBf16, kBf16}, 1},
    {{kF32, kF32}, 2},
    {{kF64, kF64}, 3},
};

struct AffineGridBackward {
  using Args = AffineGridBackwardArgs;
  using Plan = AffineGridBackwardPlan;
  using Options = millrace_affine_grid_backward_options;

  static constexpr Signature kSignature{
      .name = "affine_grid_backward",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::grad_grid, &Args::grad_theta};
  static constexpr uint32_t kOptionEnds[] = {4, 8};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(f16),
      MILLRACE_UNIT(bf16),
      MILLRACE_UNIT(f32),
      MILLRACE_UNIT(f64),
  };

  static Status read_options(const Options& options, Args& args) {
    MILLRACE_TRY(read_bool("align_corners", options.align_corners, args.align_corners));
    return {};
  }

  static int axis(const Args& /*args*/) { return kNoIndex; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_affine_grid_backward_run(
    const millrace_tensor* grad_grid, const millrace_tensor* grad_theta,
    const millrace_affine_grid_backward_options* options, const millrace_exec* exec) {
  return call<AffineGridBackward>(Verb::kRun, {grad_grid, grad_theta}, options, exec);
}

MILLRACE_API int32_t millrace_affine_grid_backward_can_implement(
    const millrace_tensor* grad_grid, const millrace_tensor* grad_theta,
    const millrace_affine_grid_backward_options* options, const millrace_exec* exec) {
  return call<AffineGridBackward>(Verb::kCanImplement, {grad_grid, grad_theta}, options, exec);
}

MILLRACE_API int32_t millrace_affine_grid_backward_workspace_size(
    const millrace_tensor* grad_grid, const millrace_tensor* grad_theta,
    const millrace_affine_grid_backward_options* options, const millrace_exec* exec,
    size_t* bytes) {
  return call<AffineGridBackward>(Verb::kWorkspaceSize, {grad_grid, grad_theta}, options, exec,
                                  bytes);
}

}  // extern "C"
}  // namespace millrace::sample
