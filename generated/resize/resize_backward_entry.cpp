// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/resize/plan.h"

namespace millrace::resize {

template <class T>
Status run_cpu(const ResizeBackwardArgs& args, const ResizeBackwardPlan& plan,
               const Context& context);
template <class T>
Status run_cuda(const ResizeBackwardArgs& args, const ResizeBackwardPlan& plan,
                const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "source",
     .is_run = true,
     .rank_owner = 0,
     .min_rank = 1,
     .max_rank = 3,
     .labels = {"IW", "IH", "ID"}},
    {.name = "target",
     .is_run = true,
     .rank_owner = 0,
     .min_rank = 1,
     .max_rank = 3,
     .labels = {"OW", "OH", "OD"}},
    {.name = "N", .rank_owner = 2},
    {.name = "C", .rank_owner = 3},
};

// [N, C, *target]
constexpr ShapeItem kGradOutputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 1, 0}};
// [N, C, *source]
constexpr ShapeItem kGradInputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 0, 0}};

constexpr Parameter kParameters[] = {
    {.name = "grad_output", .shape = kGradOutputShape},
    {.name = "grad_input", .is_written = true, .same_dtype_as = 0, .shape = kGradInputShape},
};

constexpr int kShapeOrder[] = {0, 1};

// grad_output, grad_input
constexpr Combination kCombinations[] = {
    {{kF16, kF16}, 0},
    {{kBf16, kBf16}, 1},
    {{kF32, kF32}, 2},
    {{kF64, kF64}, 3},
};

struct ResizeBackward {
  using Args = ResizeBackwardArgs;
  using Plan = ResizeBackwardPlan;
  using Options = millrace_resize_backward_options;

  static constexpr Signature kSignature{
      .name = "resize_backward",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::grad_output, &Args::grad_input};
  static constexpr uint32_t kOptionEnds[] = {4, 8, 12, 16, 20, 24, 48};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(f16),
      MILLRACE_UNIT(bf16),
      MILLRACE_UNIT(f32),
      MILLRACE_UNIT(f64),
  };

  static Status read_options(const Options& options, Args& args) {
    MILLRACE_TRY(read_enum("mode", options.mode, args.mode));
    MILLRACE_TRY(read_bool("align_corners", options.align_corners, args.align_corners));
    MILLRACE_TRY(read_bool("antialias", options.antialias, args.antialias));
    MILLRACE_TRY(read_reserved("padding0", options.padding0));
    MILLRACE_TRY(read_list("step", options.step_count, options.step, args.step));
    return {};
  }

  static int axis(const Args& /*args*/) { return kNoIndex; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_resize_backward_run(const millrace_tensor* grad_output,
                                                  const millrace_tensor* grad_input,
                                                  const millrace_resize_backward_options* options,
                                                  const millrace_exec* exec) {
  return call<ResizeBackward>(Verb::kRun, {grad_output, grad_input}, options, exec);
}

MILLRACE_API int32_t millrace_resize_backward_can_implement(
    const millrace_tensor* grad_output, const millrace_tensor* grad_input,
    const millrace_resize_backward_options* options, const millrace_exec* exec) {
  return call<ResizeBackward>(Verb::kCanImplement, {grad_output, grad_input}, options, exec);
}

MILLRACE_API int32_t millrace_resize_backward_workspace_size(
    const millrace_tensor* grad_output, const millrace_tensor* grad_input,
    const millrace_resize_backward_options* options, const millrace_exec* exec, size_t* bytes) {
  return call<ResizeBackward>(Verb::kWorkspaceSize, {grad_output, grad_input}, options, exec,
                              bytes);
}

}  // extern "C"
}  // namespace millrace::resize
