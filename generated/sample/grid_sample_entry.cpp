// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/sample/plan.h"

namespace millrace::sample {

template <class T>
Status run_cpu(const GridSampleArgs& args, const GridSamplePlan& plan, const Context& context);
template <class T>
Status run_cuda(const GridSampleArgs& args, const GridSamplePlan& plan, const Context& context);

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

// [N, C, *source]
constexpr ShapeItem kInputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 0, 0}};
// [N, *target, rank(source)]
constexpr ShapeItem kGridShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 1, 0}, {ShapeItem::kRankOf, 0, 0}};
// [N, C, *target]
constexpr ShapeItem kOutputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 1, 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .shape = kInputShape},
    {.name = "grid", .shape = kGridShape},
    {.name = "output", .is_written = true, .same_dtype_as = 0, .shape = kOutputShape},
};

constexpr int kShapeOrder[] = {0, 1, 2};

// input, grid, output
constexpr Combination kCombinations[] = {
    {{kF16, kF16, kF16}, 0}, {{kBf16, kBf16, kBf16}, 1}, {{kF32, kF32, kF32}, 2},
    {{kF64, kF64, kF64}, 3}, {{kF16, kF32, kF16}, 0},    {{kBf16, kF32, kBf16}, 1},
    {{kU8, kF32, kU8}, 4},
};

struct GridSample {
  using Args = GridSampleArgs;
  using Plan = GridSamplePlan;
  using Options = millrace_grid_sample_options;

  static constexpr Signature kSignature{
      .name = "grid_sample",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::input, &Args::grid, &Args::output};
  static constexpr uint32_t kOptionEnds[] = {4, 8, 12, 16, 20};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(f16), MILLRACE_UNIT(bf16), MILLRACE_UNIT(f32),
      MILLRACE_UNIT(f64), MILLRACE_UNIT(u8),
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

MILLRACE_API int32_t millrace_grid_sample_run(const millrace_tensor* input,
                                              const millrace_tensor* grid,
                                              const millrace_tensor* output,
                                              const millrace_grid_sample_options* options,
                                              const millrace_exec* exec) {
  return call<GridSample>(Verb::kRun, {input, grid, output}, options, exec);
}

MILLRACE_API int32_t millrace_grid_sample_can_implement(const millrace_tensor* input,
                                                        const millrace_tensor* grid,
                                                        const millrace_tensor* output,
                                                        const millrace_grid_sample_options* options,
                                                        const millrace_exec* exec) {
  return call<GridSample>(Verb::kCanImplement, {input, grid, output}, options, exec);
}

MILLRACE_API int32_t millrace_grid_sample_workspace_size(
    const millrace_tensor* input, const millrace_tensor* grid, const millrace_tensor* output,
    const millrace_grid_sample_options* options, const millrace_exec* exec, size_t* bytes) {
  return call<GridSample>(Verb::kWorkspaceSize, {input, grid, output}, options, exec, bytes);
}

}  // extern "C"
}  // namespace millrace::sample
