// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/permute/plan.h"

namespace millrace::permute {

template <class T>
Status run_cpu(const SelectArgs& args, const SelectPlan& plan, const Context& context);
template <class T>
Status run_cuda(const SelectArgs& args, const SelectPlan& plan, const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "outer",
     .is_run = true,
     .rank_owner = 0,
     .min_rank = 0,
     .max_rank = 7,
     .rank_is_axis = true},
    {.name = "inner", .is_run = true, .rank_owner = 1, .min_rank = 0, .max_rank = 7},
    {.name = "B", .rank_owner = 2},
};

// [*outer, B, *inner]
constexpr ShapeItem kInputShape[] = {
    {ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*outer, *inner]
constexpr ShapeItem kOutputShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 1, 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .shape = kInputShape},
    {.name = "output", .is_written = true, .same_dtype_as = 0, .shape = kOutputShape},
};

constexpr int kShapeOrder[] = {0, 1};

// input, output
constexpr Combination kCombinations[] = {
    {{kAny8, kAny8}, 0},   {{kAny16, kAny16}, 1},   {{kAny32, kAny32}, 2},
    {{kAny64, kAny64}, 3}, {{kAny128, kAny128}, 4},
};

struct Select {
  using Args = SelectArgs;
  using Plan = SelectPlan;
  using Options = millrace_select_options;

  static constexpr Signature kSignature{
      .name = "select",
      .max_rank = 8,
      .by_width = true,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::input, &Args::output};
  static constexpr uint32_t kOptionEnds[] = {4, 8, 16};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(any8),  MILLRACE_UNIT(any16),  MILLRACE_UNIT(any32),
      MILLRACE_UNIT(any64), MILLRACE_UNIT(any128),
  };

  static Status read_options(const Options& options, Args& args) {
    MILLRACE_TRY(read_axis("axis", options.axis, "input", args.input.rank, args.axis));
    args.index = options.index;
    return {};
  }

  static int axis(const Args& args) { return args.axis; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_select_run(const millrace_tensor* input,
                                         const millrace_tensor* output,
                                         const millrace_select_options* options,
                                         const millrace_exec* exec) {
  return call<Select>(Verb::kRun, {input, output}, options, exec);
}

MILLRACE_API int32_t millrace_select_can_implement(const millrace_tensor* input,
                                                   const millrace_tensor* output,
                                                   const millrace_select_options* options,
                                                   const millrace_exec* exec) {
  return call<Select>(Verb::kCanImplement, {input, output}, options, exec);
}

MILLRACE_API int32_t millrace_select_workspace_size(const millrace_tensor* input,
                                                    const millrace_tensor* output,
                                                    const millrace_select_options* options,
                                                    const millrace_exec* exec, size_t* bytes) {
  return call<Select>(Verb::kWorkspaceSize, {input, output}, options, exec, bytes);
}

}  // extern "C"
}  // namespace millrace::permute
