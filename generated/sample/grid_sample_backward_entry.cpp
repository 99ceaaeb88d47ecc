// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/sample/plan.h"

namespace millrace::sample {

template <class T>
Status run_cpu(const GridSampleBackwardArgs& args, const GridSampleBackwardPlan& plan,
               const Context& context);
template <class T>
Status run_cuda(const GridSampleBackwardArgs& args, const GridSampleBackwardPlan& plan,
                const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "source",
     .is_run = true,
     .rank_owner = 0,
     .min_rank = 2,
     .max_rank = 3,
     .labels = {"IW", "IH", "ID"}},
    {.name = "target",
     .is_run = true,
     .rank_owner = 0,
     .min_rank = 2,
     .max_rank = 3,
     .labels = {"W", "H", "D"}},
    {.name = "N", .rank_owner = 2},
    {.name = "C", .rank_owner = 3},
};

// [N, C, *target]
constexpr ShapeItem kGradOutputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 1, 0}};
// [N, C, *source]
constexpr ShapeItem kInputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 0, 0}};
// [N, *target, rank(source)]
constexpr ShapeItem kGridShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 1, 0}, {ShapeItem::kRankOf, 0, 0}};
// [N, C, *source]
constexpr ShapeItem kGradInputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 0, 0}};
// [N, *target, rank(source)]
constexpr ShapeItem kGradGridShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 1, 0}, {ShapeItem::kRankOf, 0, 0}};

constexpr Parameter kParameters[] = {
    {.name = "grad_output", .shape = kGradOutputShape},
    {.name = "input", .same_dtype_as = 0, .shape = kInputShape},
    {.name = "grid", .shape = kGridShape},
    {.name = "grad_input",
     .is_written = true,
     .is_optional = true,
     .same_dtype_as = 0,
     .shape = kGradInputShape},
    {.name = "grad_grid",
     .is_written = true,
     .is_optional = true,
     .same_dtype_as = 2,
     .shape = kGradGridShape},
};

constexpr int kShapeOrder[] = {0, 1, 2, 3, 4};

// grad_output, input, grid, grad_input, grad_grid
constexpr Combination kCombinations[] = {
    {{kF16, kF16, kF16, kF16, kF16}, 0}, {{kBf16, kBf16, kBf16, kBf16, kBf16}, 1},
    {{kF32, kF32, kF32, kF32, kF32}, 2}, {{kF64, kF64, kF64, kF64, kF64}, 3},
    {{kF16, kF16, kF32, kF16, kF32}, 0}, {{kBf16, kBf16, kF32, kBf16, kF32}, 1},
};

struct GridSampleBackward {
  using Args = GridSampleBackwardArgs;
  using Plan = GridSampleBackwardPlan;
  using Options = millrace_grid_sample_backward_options;

  static constexpr Signature kSignature{
      .name = "grid_sample_backward",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::grad_output, &Args::input, &Args::grid,
                                     &Args::grad_input, &Args::grad_grid};
  static constexpr uint32_t kOptionEnds[] = {4, 8, 12, 16, 20};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(f16),
      MILLRACE_UNIT(bf16),
      MILLRACE_UNIT(f32),
      MILLRACE_UNIT(f64),
  };

  static Status read_options(const Options& options, Args& args) {
    MILLRACE_TRY(read_enum("mode", options.mode, args.mode));
    MILLRACE_TRY(read_enum("padding", options.padding, args.padding));
    MILLRACE_TRY(read_bool("align_corners", options.align_corners, args.align_corners));
    MILLRACE_TRY(read_enum("coordinates", options.coordinates, args.coordinates));
    return {};
  }

  static int axis(const Args& /*args*/) { return kNoIndex; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_grid_sample_backward_run(
    const millrace_tensor* grad_output, const millrace_tensor* input, const millrace_tensor* grid,
    const millrace_tensor* grad_input, const millrace_tensor* grad_grid,
    const millrace_grid_sample_backward_options* options, const millrace_exec* exec) {
  return call<GridSampleBackward>(Verb::kRun, {grad_output, input, grid, grad_input, grad_grid},
                                  options, exec);
}

MILLRACE_API int32_t millrace_grid_sample_backward_can_implement(
    const millrace_tensor* grad_output, const millrace_tensor* input, const millrace_tensor* grid,
    const millrace_tensor* grad_input, const millrace_tensor* grad_grid,
    const millrace_grid_sample_backward_options* options, const millrace_exec* exec) {
  return call<GridSampleBackward>(Verb::kCanImplement,
                                  {grad_output, input, grid, grad_input, grad_grid}, options, exec);
}

MILLRACE_API int32_t millrace_grid_sample_backward_workspace_size(
    const millrace_tensor* grad_output, const millrace_tensor* input, const millrace_tensor* grid,
    const millrace_tensor* grad_input, const millrace_tensor* grad_grid,
    const millrace_grid_sample_backward_options* options, const millrace_exec* exec,
    size_t* bytes) {
  return call<GridSampleBackward>(Verb::kWorkspaceSize,
                                  {grad_output, input, grid, grad_input, grad_grid}, options, exec,
                                  bytes);
}

}  // extern "C"
}  // namespace millrace::sample
