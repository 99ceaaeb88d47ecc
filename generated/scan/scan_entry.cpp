// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/scan/plan.h"

namespace millrace::scan {

template <class T, class Out>
Status run_cpu(const ScanArgs& args, const ScanPlan& plan, const Context& context);
template <class T, class Out>
Status run_cuda(const ScanArgs& args, const ScanPlan& plan, const Context& context);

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
constexpr ShapeItem kInitialShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*outer, B, *inner]
constexpr ShapeItem kOutputShape[] = {
    {ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*outer, B, *inner]
constexpr ShapeItem kIndicesShape[] = {
    {ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 1, 0}};
// [*outer, *inner]
constexpr ShapeItem kFinalShape[] = {{ShapeItem::kSymbol, 0, 0}, {ShapeItem::kSymbol, 1, 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .shape = kInputShape},
    {.name = "initial", .is_optional = true, .shape = kInitialShape},
    {.name = "output", .is_written = true, .in_place_of = 0, .shape = kOutputShape},
    {.name = "indices", .is_written = true, .is_optional = true, .shape = kIndicesShape},
    {.name = "final",
     .is_written = true,
     .is_optional = true,
     .same_dtype_as = 1,
     .shape = kFinalShape},
};

constexpr int kShapeOrder[] = {0, 1, 2, 3, 4};

// input, initial, output, indices, final
constexpr Combination kCombinations[] = {
    {{kF32, kF32, kF32, kI64, kF32}, 0},   {{kF64, kF64, kF64, kI64, kF64}, 1},
    {{kI32, kI32, kI32, kI64, kI32}, 2},   {{kI64, kI64, kI64, kI64, kI64}, 3},
    {{kU32, kU32, kU32, kI64, kU32}, 4},   {{kF16, kF32, kF16, kI64, kF32}, 5},
    {{kF16, kF32, kF32, kI64, kF32}, 6},   {{kBf16, kF32, kBf16, kI64, kF32}, 7},
    {{kBf16, kF32, kF32, kI64, kF32}, 8},  {{kBool, kI32, kI32, kI64, kI32}, 9},
    {{kBool, kI64, kI64, kI64, kI64}, 10}, {{kU8, kI32, kI32, kI64, kI32}, 11},
    {{kU8, kI64, kI64, kI64, kI64}, 12},   {{kI32, kI64, kI64, kI64, kI64}, 13},
};

struct Scan {
  using Args = ScanArgs;
  using Plan = ScanPlan;
  using Options = millrace_scan_options;

  static constexpr Signature kSignature{
      .name = "scan",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::input, &Args::initial, &Args::output, &Args::indices,
                                     &Args::final};
  static constexpr uint32_t kOptionEnds[] = {4, 8, 12, 16, 20};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(f32, f32),     MILLRACE_UNIT(f64, f64),     MILLRACE_UNIT(i32, i32),
      MILLRACE_UNIT(i64, i64),     MILLRACE_UNIT(u32, u32),     MILLRACE_UNIT(f16, f16),
      MILLRACE_UNIT(f16, f32),     MILLRACE_UNIT(bf16, bf16),   MILLRACE_UNIT(bf16, f32),
      MILLRACE_UNIT(boolean, i32), MILLRACE_UNIT(boolean, i64), MILLRACE_UNIT(u8, i32),
      MILLRACE_UNIT(u8, i64),      MILLRACE_UNIT(i32, i64),
  };

  static Status read_options(const Options& options, Args& args) {
    MILLRACE_TRY(read_axis("axis", options.axis, "input", args.input.rank, args.axis));
    MILLRACE_TRY(read_enum("combine", options.combine, args.combine));
    MILLRACE_TRY(read_bool("exclusive", options.exclusive, args.exclusive));
    MILLRACE_TRY(read_bool("reverse", options.reverse, args.reverse));
    return {};
  }

  static int axis(const Args& args) { return args.axis; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_scan_run(const millrace_tensor* input, const millrace_tensor* initial,
                                       const millrace_tensor* output,
                                       const millrace_tensor* indices, const millrace_tensor* final,
                                       const millrace_scan_options* options,
                                       const millrace_exec* exec) {
  return call<Scan>(Verb::kRun, {input, initial, output, indices, final}, options, exec);
}

MILLRACE_API int32_t millrace_scan_can_implement(
    const millrace_tensor* input, const millrace_tensor* initial, const millrace_tensor* output,
    const millrace_tensor* indices, const millrace_tensor* final,
    const millrace_scan_options* options, const millrace_exec* exec) {
  return call<Scan>(Verb::kCanImplement, {input, initial, output, indices, final}, options, exec);
}

MILLRACE_API int32_t millrace_scan_workspace_size(
    const millrace_tensor* input, const millrace_tensor* initial, const millrace_tensor* output,
    const millrace_tensor* indices, const millrace_tensor* final,
    const millrace_scan_options* options, const millrace_exec* exec, size_t* bytes) {
  return call<Scan>(Verb::kWorkspaceSize, {input, initial, output, indices, final}, options, exec,
                    bytes);
}

}  // extern "C"
}  // namespace millrace::scan
