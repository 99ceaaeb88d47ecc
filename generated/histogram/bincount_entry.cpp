// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/histogram/plan.h"

namespace millrace::histogram {

template <class T>
Status run_cpu(const BincountArgs& args, const BincountPlan& plan, const Context& context);
template <class T>
Status run_cuda(const BincountArgs& args, const BincountPlan& plan, const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "batch", .is_run = true, .rank_owner = 0, .min_rank = 0, .max_rank = 7},
    {.name = "n", .rank_owner = 1},
    {.name = "bins", .rank_owner = 2},
};

// [*batch, n]
constexpr ShapeItem kSamplesShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*batch, n]
constexpr ShapeItem kWeightsShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*batch, bins]
constexpr ShapeItem kCountsShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 2, 0}};

constexpr Parameter kParameters[] = {
    {.name = "samples", .shape = kSamplesShape},
    {.name = "weights", .is_optional = true, .shape = kWeightsShape},
    {.name = "counts", .is_written = true, .shape = kCountsShape},
};

constexpr int kShapeOrder[] = {0, 1, 2};

// samples, weights, counts
constexpr Combination kCombinations[] = {
    {{kU8, kNone, kI32}, 0},  {{kU8, kNone, kI64}, 0},  {{kU16, kNone, kI32}, 1},
    {{kU16, kNone, kI64}, 1}, {{kI32, kNone, kI32}, 2}, {{kI32, kNone, kI64}, 2},
    {{kU32, kNone, kI32}, 3}, {{kU32, kNone, kI64}, 3}, {{kI64, kNone, kI32}, 4},
    {{kI64, kNone, kI64}, 4}, {{kU8, kF32, kF32}, 0},   {{kU8, kF32, kF64}, 0},
    {{kU8, kF64, kF32}, 0},   {{kU8, kF64, kF64}, 0},   {{kU16, kF32, kF32}, 1},
    {{kU16, kF32, kF64}, 1},  {{kU16, kF64, kF32}, 1},  {{kU16, kF64, kF64}, 1},
    {{kI32, kF32, kF32}, 2},  {{kI32, kF32, kF64}, 2},  {{kI32, kF64, kF32}, 2},
    {{kI32, kF64, kF64}, 2},  {{kU32, kF32, kF32}, 3},  {{kU32, kF32, kF64}, 3},
    {{kU32, kF64, kF32}, 3},  {{kU32, kF64, kF64}, 3},  {{kI64, kF32, kF32}, 4},
    {{kI64, kF32, kF64}, 4},  {{kI64, kF64, kF32}, 4},  {{kI64, kF64, kF64}, 4},
};

struct Bincount {
  using Args = BincountArgs;
  using Plan = BincountPlan;
  using Options = millrace_bincount_options;

  static constexpr Signature kSignature{
      .name = "bincount",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::samples, &Args::weights, &Args::counts};
  static constexpr uint32_t kOptionEnds[] = {4, 8};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(u8),  MILLRACE_UNIT(u16), MILLRACE_UNIT(i32),
      MILLRACE_UNIT(u32), MILLRACE_UNIT(i64),
  };

  static Status read_options(const Options& options, Args& args) {
    MILLRACE_TRY(read_bool("accumulate", options.accumulate, args.accumulate));
    return {};
  }

  static int axis(const Args& /*args*/) { return kNoIndex; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_bincount_run(const millrace_tensor* samples,
                                           const millrace_tensor* weights,
                                           const millrace_tensor* counts,
                                           const millrace_bincount_options* options,
                                           const millrace_exec* exec) {
  return call<Bincount>(Verb::kRun, {samples, weights, counts}, options, exec);
}

MILLRACE_API int32_t millrace_bincount_can_implement(const millrace_tensor* samples,
                                                     const millrace_tensor* weights,
                                                     const millrace_tensor* counts,
                                                     const millrace_bincount_options* options,
                                                     const millrace_exec* exec) {
  return call<Bincount>(Verb::kCanImplement, {samples, weights, counts}, options, exec);
}

MILLRACE_API int32_t millrace_bincount_workspace_size(const millrace_tensor* samples,
                                                      const millrace_tensor* weights,
                                                      const millrace_tensor* counts,
                                                      const millrace_bincount_options* options,
                                                      const millrace_exec* exec, size_t* bytes) {
  return call<Bincount>(Verb::kWorkspaceSize, {samples, weights, counts}, options, exec, bytes);
}

}  // extern "C"
}  // namespace millrace::histogram
