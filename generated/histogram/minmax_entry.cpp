// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/histogram/plan.h"

namespace millrace::histogram {

template <class T>
Status run_cpu(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context);
template <class T>
Status run_cuda(const MinmaxArgs& args, const MinmaxPlan& plan, const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "batch", .is_run = true, .rank_owner = 0, .min_rank = 0, .max_rank = 6},
    {.name = "point",
     .is_run = true,
     .rank_owner = 1,
     .min_rank = 0,
     .max_rank = 1,
     .labels = {"D"}},
    {.name = "n", .rank_owner = 2},
    {.name = "D", .rank_owner = 3},
};

// [*batch, n, *point]
constexpr ShapeItem kSamplesShape[] = {
    {ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*batch, D, 2]
constexpr ShapeItem kRangeShape[] = {
    {ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kLiteral, kNoIndex, 2}};

constexpr Parameter kParameters[] = {
    {.name = "samples", .shape = kSamplesShape},
    {.name = "range", .is_written = true, .shape = kRangeShape},
};

constexpr int kShapeOrder[] = {1, 0};

// samples, range
constexpr Combination kCombinations[] = {
    {{kF16, kF64}, 0}, {{kBf16, kF64}, 1}, {{kF32, kF64}, 2}, {{kF64, kF64}, 3}, {{kU8, kF64}, 4},
    {{kU16, kF64}, 5}, {{kI16, kF64}, 6},  {{kI32, kF64}, 7}, {{kU32, kF64}, 8}, {{kI64, kF64}, 9},
};

struct Minmax {
  using Args = MinmaxArgs;
  using Plan = MinmaxPlan;
  using Options = millrace_minmax_options;

  static constexpr Signature kSignature{
      .name = "minmax",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::samples, &Args::range};
  static constexpr uint32_t kOptionEnds[] = {4};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(f16), MILLRACE_UNIT(bf16), MILLRACE_UNIT(f32), MILLRACE_UNIT(f64),
      MILLRACE_UNIT(u8),  MILLRACE_UNIT(u16),  MILLRACE_UNIT(i16), MILLRACE_UNIT(i32),
      MILLRACE_UNIT(u32), MILLRACE_UNIT(i64),
  };

  static Status read_options(const Options& /*options*/, Args& /*args*/) { return {}; }

  static int axis(const Args& /*args*/) { return kNoIndex; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_minmax_run(const millrace_tensor* samples,
                                         const millrace_tensor* range,
                                         const millrace_minmax_options* options,
                                         const millrace_exec* exec) {
  return call<Minmax>(Verb::kRun, {samples, range}, options, exec);
}

MILLRACE_API int32_t millrace_minmax_can_implement(const millrace_tensor* samples,
                                                   const millrace_tensor* range,
                                                   const millrace_minmax_options* options,
                                                   const millrace_exec* exec) {
  return call<Minmax>(Verb::kCanImplement, {samples, range}, options, exec);
}

MILLRACE_API int32_t millrace_minmax_workspace_size(const millrace_tensor* samples,
                                                    const millrace_tensor* range,
                                                    const millrace_minmax_options* options,
                                                    const millrace_exec* exec, size_t* bytes) {
  return call<Minmax>(Verb::kWorkspaceSize, {samples, range}, options, exec, bytes);
}

}  // extern "C"
}  // namespace millrace::histogram
