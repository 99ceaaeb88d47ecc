// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/histogram/plan.h"

namespace millrace::histogram {

template <class T>
Status run_cpu(const HistogramArgs& args, const HistogramPlan& plan, const Context& context);
template <class T>
Status run_cuda(const HistogramArgs& args, const HistogramPlan& plan, const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "batch", .is_run = true, .rank_owner = 0, .min_rank = 0, .max_rank = 7},
    {.name = "n", .rank_owner = 1},
    {.name = "E", .rank_owner = 2},
    {.name = "bins", .rank_owner = 3},
};

// [*batch, n]
constexpr ShapeItem kSamplesShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*batch, n]
constexpr ShapeItem kWeightsShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*batch, 1, 2]
constexpr ShapeItem kRangeShape[] = {{ShapeItem::kSymbol, 0, 0},
                                     {ShapeItem::kLiteral, kNoIndex, 1},
                                     {ShapeItem::kLiteral, kNoIndex, 2}};
// [E]
constexpr ShapeItem kEdgesShape[] = {{ShapeItem::kSymbol, 2, 0}};
// [*batch, bins]
constexpr ShapeItem kCountsShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 3, 0}};

constexpr Parameter kParameters[] = {
    {.name = "samples", .shape = kSamplesShape},
    {.name = "weights", .is_optional = true, .shape = kWeightsShape},
    {.name = "range", .is_optional = true, .shape = kRangeShape},
    {.name = "edges", .is_optional = true, .shape = kEdgesShape},
    {.name = "counts", .is_written = true, .shape = kCountsShape},
};

constexpr int kShapeOrder[] = {0, 1, 2, 3, 4};

// samples, weights, range, edges, counts
constexpr Combination kCombinations[] = {
    {{kF16, kNone, kF64, kF64, kI32}, 0},  {{kF16, kNone, kF64, kF64, kI64}, 0},
    {{kBf16, kNone, kF64, kF64, kI32}, 1}, {{kBf16, kNone, kF64, kF64, kI64}, 1},
    {{kF32, kNone, kF64, kF64, kI32}, 2},  {{kF32, kNone, kF64, kF64, kI64}, 2},
    {{kF64, kNone, kF64, kF64, kI32}, 3},  {{kF64, kNone, kF64, kF64, kI64}, 3},
    {{kU8, kNone, kF64, kF64, kI32}, 4},   {{kU8, kNone, kF64, kF64, kI64}, 4},
    {{kU16, kNone, kF64, kF64, kI32}, 5},  {{kU16, kNone, kF64, kF64, kI64}, 5},
    {{kI16, kNone, kF64, kF64, kI32}, 6},  {{kI16, kNone, kF64, kF64, kI64}, 6},
    {{kI32, kNone, kF64, kF64, kI32}, 7},  {{kI32, kNone, kF64, kF64, kI64}, 7},
    {{kI64, kNone, kF64, kF64, kI32}, 8},  {{kI64, kNone, kF64, kF64, kI64}, 8},
    {{kF16, kF32, kF64, kF64, kF32}, 0},   {{kF16, kF32, kF64, kF64, kF64}, 0},
    {{kF16, kF64, kF64, kF64, kF32}, 0},   {{kF16, kF64, kF64, kF64, kF64}, 0},
    {{kBf16, kF32, kF64, kF64, kF32}, 1},  {{kBf16, kF32, kF64, kF64, kF64}, 1},
    {{kBf16, kF64, kF64, kF64, kF32}, 1},  {{kBf16, kF64, kF64, kF64, kF64}, 1},
    {{kF32, kF32, kF64, kF64, kF32}, 2},   {{kF32, kF32, kF64, kF64, kF64}, 2},
    {{kF32, kF64, kF64, kF64, kF32}, 2},   {{kF32, kF64, kF64, kF64, kF64}, 2},
    {{kF64, kF32, kF64, kF64, kF32}, 3},   {{kF64, kF32, kF64, kF64, kF64}, 3},
    {{kF64, kF64, kF64, kF64, kF32}, 3},   {{kF64, kF64, kF64, kF64, kF64}, 3},
    {{kU8, kF32, kF64, kF64, kF32}, 4},    {{kU8, kF32, kF64, kF64, kF64}, 4},
    {{kU8, kF64, kF64, kF64, kF32}, 4},    {{kU8, kF64, kF64, kF64, kF64}, 4},
    {{kU16, kF32, kF64, kF64, kF32}, 5},   {{kU16, kF32, kF64, kF64, kF64}, 5},
    {{kU16, kF64, kF64, kF64, kF32}, 5},   {{kU16, kF64, kF64, kF64, kF64}, 5},
    {{kI16, kF32, kF64, kF64, kF32}, 6},   {{kI16, kF32, kF64, kF64, kF64}, 6},
    {{kI16, kF64, kF64, kF64, kF32}, 6},   {{kI16, kF64, kF64, kF64, kF64}, 6},
    {{kI32, kF32, kF64, kF64, kF32}, 7},   {{kI32, kF32, kF64, kF64, kF64}, 7},
    {{kI32, kF64, kF64, kF64, kF32}, 7},   {{kI32, kF64, kF64, kF64, kF64}, 7},
    {{kI64, kF32, kF64, kF64, kF32}, 8},   {{kI64, kF32, kF64, kF64, kF64}, 8},
    {{kI64, kF64, kF64, kF64, kF32}, 8},   {{kI64, kF64, kF64, kF64, kF64}, 8},
};

struct Histogram {
  using Args = HistogramArgs;
  using Plan = HistogramPlan;
  using Options = millrace_histogram_options;

  static constexpr Signature kSignature{
      .name = "histogram",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::samples, &Args::weights, &Args::range, &Args::edges,
                                     &Args::counts};
  static constexpr uint32_t kOptionEnds[] = {4, 8, 16, 24};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(f16), MILLRACE_UNIT(bf16), MILLRACE_UNIT(f32),
      MILLRACE_UNIT(f64), MILLRACE_UNIT(u8),   MILLRACE_UNIT(u16),
      MILLRACE_UNIT(i16), MILLRACE_UNIT(i32),  MILLRACE_UNIT(i64),
  };

  static Status read_options(const Options& options, Args& args) {
    MILLRACE_TRY(read_bool("accumulate", options.accumulate, args.accumulate));
    args.lower = options.lower;
    args.upper = options.upper;
    return {};
  }

  static int axis(const Args& /*args*/) { return kNoIndex; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_histogram_run(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogram_options* options, const millrace_exec* exec) {
  return call<Histogram>(Verb::kRun, {samples, weights, range, edges, counts}, options, exec);
}

MILLRACE_API int32_t millrace_histogram_can_implement(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogram_options* options, const millrace_exec* exec) {
  return call<Histogram>(Verb::kCanImplement, {samples, weights, range, edges, counts}, options,
                         exec);
}

MILLRACE_API int32_t millrace_histogram_workspace_size(
    const millrace_tensor* samples, const millrace_tensor* weights, const millrace_tensor* range,
    const millrace_tensor* edges, const millrace_tensor* counts,
    const millrace_histogram_options* options, const millrace_exec* exec, size_t* bytes) {
  return call<Histogram>(Verb::kWorkspaceSize, {samples, weights, range, edges, counts}, options,
                         exec, bytes);
}

}  // extern "C"
}  // namespace millrace::histogram
