// Generated from spec/ by `./run generate`. Do not edit.
#include "kernels/core/entry/call.h"
#include "kernels/permute/plan.h"

namespace millrace::permute {

template <class T>
Status run_cpu(const PermuteArgs& args, const PermutePlan& plan, const Context& context);
template <class T>
Status run_cuda(const PermuteArgs& args, const PermutePlan& plan, const Context& context);

namespace {

using namespace entry;
using enum DType;

constexpr Symbol kSymbols[] = {
    {.name = "source", .is_run = true, .rank_owner = 0, .min_rank = 0, .max_rank = 32},
    {.name = "target", .is_run = true, .rank_owner = 0, .min_rank = 0, .max_rank = 32},
};

// [*source]
constexpr ShapeItem kInputShape[] = {{ShapeItem::kSymbol, 0, 0}};
// [*target]
constexpr ShapeItem kOutputShape[] = {{ShapeItem::kSymbol, 1, 0}};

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

struct Permute {
  using Args = PermuteArgs;
  using Plan = PermutePlan;
  using Options = millrace_permute_options;

  static constexpr Signature kSignature{
      .name = "permute",
      .max_rank = 32,
      .by_width = true,
      .symbols = kSymbols,
      .parameters = kParameters,
      .shape_order = kShapeOrder,
      .combinations = kCombinations,
  };
  static constexpr std::array kViews{&Args::input, &Args::output};
  static constexpr uint32_t kOptionEnds[] = {4, 8, 136};
  static constexpr Unit<Args, Plan> kUnits[] = {
      MILLRACE_UNIT(any8),  MILLRACE_UNIT(any16),  MILLRACE_UNIT(any32),
      MILLRACE_UNIT(any64), MILLRACE_UNIT(any128),
  };

  static Status read_options(const Options& options, Args& args) {
    MILLRACE_TRY(read_list("perm", options.perm_count, options.perm, args.perm));
    return {};
  }

  static int axis(const Args& /*args*/) { return kNoIndex; }
};

}  // namespace

extern "C" {

MILLRACE_API int32_t millrace_permute_run(const millrace_tensor* input,
                                          const millrace_tensor* output,
                                          const millrace_permute_options* options,
                                          const millrace_exec* exec) {
  return call<Permute>(Verb::kRun, {input, output}, options, exec);
}

MILLRACE_API int32_t millrace_permute_can_implement(const millrace_tensor* input,
                                                    const millrace_tensor* output,
                                                    const millrace_permute_options* options,
                                                    const millrace_exec* exec) {
  return call<Permute>(Verb::kCanImplement, {input, output}, options, exec);
}

MILLRACE_API int32_t millrace_permute_workspace_size(const millrace_tensor* input,
                                                     const millrace_tensor* output,
                                                     const millrace_permute_options* options,
                                                     const millrace_exec* exec, size_t* bytes) {
  return call<Permute>(Verb::kWorkspaceSize, {input, output}, options, exec, bytes);
}

}  // extern "C"
}  // namespace millrace::permute
