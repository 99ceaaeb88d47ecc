// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/resize/plan.h"

namespace millrace::resize {

template <class T>
Status run_cpu(const ResizeArgs& args, const ResizePlan& plan, const Context& context);
template <class T>
Status run_cuda(const ResizeArgs& args, const ResizePlan& plan, const Context& context);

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

// [N, C, *source]
constexpr ShapeItem kInputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 0, 0}};
// [N, C, *target]
constexpr ShapeItem kOutputShape[] = {
    {ShapeItem::kSymbol, 2, 0}, {ShapeItem::kSymbol, 3, 0}, {ShapeItem::kSymbol, 1, 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .shape = kInputShape},
    {.name = "output", .is_written = true, .same_dtype_as = 0, .shape = kOutputShape},
};

constexpr int kShapeOrder[] = {0, 1};

// input, output
constexpr Combination kCombinations[] = {
    {{kF16, kF16}, 0},  {{kBf16, kBf16}, 1}, {{kF32, kF32}, 2},  {{kF64, kF64}, 3},
    {{kU8, kU8}, 4},    {{kBool, kBool}, 5}, {{kI8, kI8}, 6},    {{kI16, kI16}, 7},
    {{kU16, kU16}, 8},  {{kI32, kI32}, 9},   {{kU32, kU32}, 10}, {{kI64, kI64}, 11},
    {{kU64, kU64}, 12},
};

struct Resize {
  using Args = ResizeArgs;
  using Plan = ResizePlan;
  using Options = millrace_resize_options;

  static constexpr Signature kSignature{
      .name = "resize",
      .max_rank = 8,
      .by_width = false,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::input, &Args::output};
  static constexpr uint32_t kOptionEnds[] = {4, 8, 12, 16, 20, 24, 48};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(f16), MILLRACE_UNIT(bf16),    MILLRACE_UNIT(f32), MILLRACE_UNIT(f64),
      MILLRACE_UNIT(u8),  MILLRACE_UNIT(boolean), MILLRACE_UNIT(i8),  MILLRACE_UNIT(i16),
      MILLRACE_UNIT(u16), MILLRACE_UNIT(i32),     MILLRACE_UNIT(u32), MILLRACE_UNIT(i64),
      MILLRACE_UNIT(u64),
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

MILLRACE_API int32_t millrace_resize_run(const millrace_tensor* input,
                                         const millrace_tensor* output,
                                         const millrace_resize_options* options,
                                         const millrace_exec* exec) {
  return call<Resize>(Verb::kRun, {input, output}, options, exec);
}

MILLRACE_API int32_t millrace_resize_can_implement(const millrace_tensor* input,
                                                   const millrace_tensor* output,
                                                   const millrace_resize_options* options,
                                                   const millrace_exec* exec) {
  return call<Resize>(Verb::kCanImplement, {input, output}, options, exec);
}

MILLRACE_API int32_t millrace_resize_workspace_size(const millrace_tensor* input,
                                                    const millrace_tensor* output,
                                                    const millrace_resize_options* options,
                                                    const millrace_exec* exec, size_t* bytes) {
  return call<Resize>(Verb::kWorkspaceSize, {input, output}, options, exec, bytes);
}

}  // extern "C"
}  // namespace millrace::resize
