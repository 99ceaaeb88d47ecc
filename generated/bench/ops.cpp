// Generated from spec/ by `./run generate`. Do not edit.
#include "../../bench/harness/ops.h"

#include <cstddef>

namespace millrace::bench {
namespace {

constexpr DType kDTypes[] = {
    {"bool", 6, 8},          {"i8", 0, 8},
    {"i16", 0, 16},          {"i32", 0, 32},
    {"i64", 0, 64},          {"u8", 1, 8},
    {"u16", 1, 16},          {"u32", 1, 32},
    {"u64", 1, 64},          {"f16", 2, 16},
    {"bf16", 4, 16},         {"f32", 2, 32},
    {"f64", 2, 64},          {"any8", kAnyCode, 8},
    {"any16", kAnyCode, 16}, {"any32", kAnyCode, 32},
    {"any64", kAnyCode, 64}, {"any128", kAnyCode, 128},
};

constexpr Constant kResizeMode[] = {
    {"nearest", 0}, {"nearest_exact", 1}, {"linear", 2}, {"cubic", 3}, {"area", 4}};
constexpr Constant kSampleMode[] = {{"linear", 0}, {"nearest", 1}, {"cubic", 2}};
constexpr Constant kPadding[] = {{"zeros", 0}, {"border", 1}, {"reflection", 2}};
constexpr Constant kCoordinates[] = {{"normalized", 0}, {"pixel", 1}, {"flow", 2}};
constexpr Constant kCombine[] = {{"sum", 0}, {"prod", 1}, {"min", 2}, {"max", 3}, {"logsumexp", 4}};

namespace histogram_op {

using Options = millrace_histogram_options;

constexpr Symbol kSymbols[] = {
    {.name = "batch", .rank_owner = "batch", .is_run = true, .may_be_empty = true},
    {.name = "n", .rank_owner = "n"},
    {.name = "E", .rank_owner = "E"},
    {.name = "bins", .rank_owner = "bins"},
};

constexpr ShapeItem kSamplesShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                       {ShapeItem::kSymbol, "n", 0}};
constexpr ShapeItem kWeightsShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                       {ShapeItem::kSymbol, "n", 0}};
constexpr ShapeItem kRangeShape[] = {
    {ShapeItem::kSymbol, "batch", 0}, {ShapeItem::kLiteral, "", 1}, {ShapeItem::kLiteral, "", 2}};
constexpr ShapeItem kEdgesShape[] = {{ShapeItem::kSymbol, "E", 0}};
constexpr ShapeItem kCountsShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                      {ShapeItem::kSymbol, "bins", 0}};

constexpr Parameter kParameters[] = {
    {.name = "samples", .direction = Direction::kIn, .dtype = "T", .shape = kSamplesShape},
    {.name = "weights",
     .direction = Direction::kIn,
     .dtype = "W",
     .shape = kWeightsShape,
     .optional = true},
    {.name = "range",
     .direction = Direction::kIn,
     .dtype = "f64",
     .shape = kRangeShape,
     .optional = true},
    {.name = "edges",
     .direction = Direction::kIn,
     .dtype = "f64",
     .shape = kEdgesShape,
     .optional = true},
    {.name = "counts", .direction = Direction::kOut, .dtype = "Count", .shape = kCountsShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "", "f64", "f64", "i32"},     {"f16", "", "f64", "f64", "i64"},
    {"bf16", "", "f64", "f64", "i32"},    {"bf16", "", "f64", "f64", "i64"},
    {"f32", "", "f64", "f64", "i32"},     {"f32", "", "f64", "f64", "i64"},
    {"f64", "", "f64", "f64", "i32"},     {"f64", "", "f64", "f64", "i64"},
    {"u8", "", "f64", "f64", "i32"},      {"u8", "", "f64", "f64", "i64"},
    {"u16", "", "f64", "f64", "i32"},     {"u16", "", "f64", "f64", "i64"},
    {"i16", "", "f64", "f64", "i32"},     {"i16", "", "f64", "f64", "i64"},
    {"i32", "", "f64", "f64", "i32"},     {"i32", "", "f64", "f64", "i64"},
    {"i64", "", "f64", "f64", "i32"},     {"i64", "", "f64", "f64", "i64"},
    {"f16", "f32", "f64", "f64", "f32"},  {"f16", "f32", "f64", "f64", "f64"},
    {"f16", "f64", "f64", "f64", "f32"},  {"f16", "f64", "f64", "f64", "f64"},
    {"bf16", "f32", "f64", "f64", "f32"}, {"bf16", "f32", "f64", "f64", "f64"},
    {"bf16", "f64", "f64", "f64", "f32"}, {"bf16", "f64", "f64", "f64", "f64"},
    {"f32", "f32", "f64", "f64", "f32"},  {"f32", "f32", "f64", "f64", "f64"},
    {"f32", "f64", "f64", "f64", "f32"},  {"f32", "f64", "f64", "f64", "f64"},
    {"f64", "f32", "f64", "f64", "f32"},  {"f64", "f32", "f64", "f64", "f64"},
    {"f64", "f64", "f64", "f64", "f32"},  {"f64", "f64", "f64", "f64", "f64"},
    {"u8", "f32", "f64", "f64", "f32"},   {"u8", "f32", "f64", "f64", "f64"},
    {"u8", "f64", "f64", "f64", "f32"},   {"u8", "f64", "f64", "f64", "f64"},
    {"u16", "f32", "f64", "f64", "f32"},  {"u16", "f32", "f64", "f64", "f64"},
    {"u16", "f64", "f64", "f64", "f32"},  {"u16", "f64", "f64", "f64", "f64"},
    {"i16", "f32", "f64", "f64", "f32"},  {"i16", "f32", "f64", "f64", "f64"},
    {"i16", "f64", "f64", "f64", "f32"},  {"i16", "f64", "f64", "f64", "f64"},
    {"i32", "f32", "f64", "f64", "f32"},  {"i32", "f32", "f64", "f64", "f64"},
    {"i32", "f64", "f64", "f64", "f32"},  {"i32", "f64", "f64", "f64", "f64"},
    {"i64", "f32", "f64", "f64", "f32"},  {"i64", "f32", "f64", "f64", "f64"},
    {"i64", "f64", "f64", "f64", "f32"},  {"i64", "f64", "f64", "f64", "f64"},
};

constexpr OptionField kFields[] = {
    {.name = "accumulate",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, accumulate)},
    {.name = "lower",
     .kind = OptionField::kNumber,
     .scalar = "f64",
     .offset = offsetof(Options, lower)},
    {.name = "upper",
     .kind = OptionField::kNumber,
     .scalar = "f64",
     .offset = offsetof(Options, upper)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_histogram_run)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], call.tensors[3], call.tensors[4],
      static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_histogram_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], call.tensors[3], call.tensors[4],
      static_cast<const Options*>(call.options), call.exec, bytes);
}

constexpr Op kOp = {
    .name = "histogram",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace histogram_op

namespace histogramdd_op {

using Options = millrace_histogramdd_options;

constexpr Symbol kSymbols[] = {
    {.name = "batch", .rank_owner = "batch", .is_run = true, .may_be_empty = true},
    {.name = "bins", .rank_owner = "bins", .is_run = true},
    {.name = "n", .rank_owner = "n"},
    {.name = "E", .rank_owner = "E"},
};

constexpr ShapeItem kSamplesShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                       {ShapeItem::kSymbol, "n", 0},
                                       {ShapeItem::kRankOf, "bins", 0}};
constexpr ShapeItem kWeightsShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                       {ShapeItem::kSymbol, "n", 0}};
constexpr ShapeItem kRangeShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                     {ShapeItem::kRankOf, "bins", 0},
                                     {ShapeItem::kLiteral, "", 2}};
constexpr ShapeItem kEdgesShape[] = {{ShapeItem::kSymbol, "E", 0}};
constexpr ShapeItem kCountsShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                      {ShapeItem::kSymbol, "bins", 0}};

constexpr Parameter kParameters[] = {
    {.name = "samples", .direction = Direction::kIn, .dtype = "T", .shape = kSamplesShape},
    {.name = "weights",
     .direction = Direction::kIn,
     .dtype = "W",
     .shape = kWeightsShape,
     .optional = true},
    {.name = "range",
     .direction = Direction::kIn,
     .dtype = "f64",
     .shape = kRangeShape,
     .optional = true},
    {.name = "edges",
     .direction = Direction::kIn,
     .dtype = "f64",
     .shape = kEdgesShape,
     .optional = true},
    {.name = "counts", .direction = Direction::kOut, .dtype = "Count", .shape = kCountsShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "", "f64", "f64", "i32"},     {"f16", "", "f64", "f64", "i64"},
    {"bf16", "", "f64", "f64", "i32"},    {"bf16", "", "f64", "f64", "i64"},
    {"f32", "", "f64", "f64", "i32"},     {"f32", "", "f64", "f64", "i64"},
    {"f64", "", "f64", "f64", "i32"},     {"f64", "", "f64", "f64", "i64"},
    {"u8", "", "f64", "f64", "i32"},      {"u8", "", "f64", "f64", "i64"},
    {"u16", "", "f64", "f64", "i32"},     {"u16", "", "f64", "f64", "i64"},
    {"i16", "", "f64", "f64", "i32"},     {"i16", "", "f64", "f64", "i64"},
    {"i32", "", "f64", "f64", "i32"},     {"i32", "", "f64", "f64", "i64"},
    {"i64", "", "f64", "f64", "i32"},     {"i64", "", "f64", "f64", "i64"},
    {"f16", "f32", "f64", "f64", "f32"},  {"f16", "f32", "f64", "f64", "f64"},
    {"f16", "f64", "f64", "f64", "f32"},  {"f16", "f64", "f64", "f64", "f64"},
    {"bf16", "f32", "f64", "f64", "f32"}, {"bf16", "f32", "f64", "f64", "f64"},
    {"bf16", "f64", "f64", "f64", "f32"}, {"bf16", "f64", "f64", "f64", "f64"},
    {"f32", "f32", "f64", "f64", "f32"},  {"f32", "f32", "f64", "f64", "f64"},
    {"f32", "f64", "f64", "f64", "f32"},  {"f32", "f64", "f64", "f64", "f64"},
    {"f64", "f32", "f64", "f64", "f32"},  {"f64", "f32", "f64", "f64", "f64"},
    {"f64", "f64", "f64", "f64", "f32"},  {"f64", "f64", "f64", "f64", "f64"},
    {"u8", "f32", "f64", "f64", "f32"},   {"u8", "f32", "f64", "f64", "f64"},
    {"u8", "f64", "f64", "f64", "f32"},   {"u8", "f64", "f64", "f64", "f64"},
    {"u16", "f32", "f64", "f64", "f32"},  {"u16", "f32", "f64", "f64", "f64"},
    {"u16", "f64", "f64", "f64", "f32"},  {"u16", "f64", "f64", "f64", "f64"},
    {"i16", "f32", "f64", "f64", "f32"},  {"i16", "f32", "f64", "f64", "f64"},
    {"i16", "f64", "f64", "f64", "f32"},  {"i16", "f64", "f64", "f64", "f64"},
    {"i32", "f32", "f64", "f64", "f32"},  {"i32", "f32", "f64", "f64", "f64"},
    {"i32", "f64", "f64", "f64", "f32"},  {"i32", "f64", "f64", "f64", "f64"},
    {"i64", "f32", "f64", "f64", "f32"},  {"i64", "f32", "f64", "f64", "f64"},
    {"i64", "f64", "f64", "f64", "f32"},  {"i64", "f64", "f64", "f64", "f64"},
};

constexpr OptionField kFields[] = {
    {.name = "accumulate",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, accumulate)},
    {.name = "lower",
     .kind = OptionField::kList,
     .scalar = "f64",
     .offset = offsetof(Options, lower),
     .capacity = 8,
     .count_offset = offsetof(Options, lower_count)},
    {.name = "upper",
     .kind = OptionField::kList,
     .scalar = "f64",
     .offset = offsetof(Options, upper),
     .capacity = 8,
     .count_offset = offsetof(Options, upper_count)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_histogramdd_run)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], call.tensors[3], call.tensors[4],
      static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_histogramdd_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], call.tensors[3], call.tensors[4],
      static_cast<const Options*>(call.options), call.exec, bytes);
}

constexpr Op kOp = {
    .name = "histogramdd",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace histogramdd_op

namespace bincount_op {

using Options = millrace_bincount_options;

constexpr Symbol kSymbols[] = {
    {.name = "batch", .rank_owner = "batch", .is_run = true, .may_be_empty = true},
    {.name = "n", .rank_owner = "n"},
    {.name = "bins", .rank_owner = "bins"},
};

constexpr ShapeItem kSamplesShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                       {ShapeItem::kSymbol, "n", 0}};
constexpr ShapeItem kWeightsShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                       {ShapeItem::kSymbol, "n", 0}};
constexpr ShapeItem kCountsShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                      {ShapeItem::kSymbol, "bins", 0}};

constexpr Parameter kParameters[] = {
    {.name = "samples", .direction = Direction::kIn, .dtype = "T", .shape = kSamplesShape},
    {.name = "weights",
     .direction = Direction::kIn,
     .dtype = "W",
     .shape = kWeightsShape,
     .optional = true},
    {.name = "counts", .direction = Direction::kOut, .dtype = "Count", .shape = kCountsShape},
};

constexpr Combination kCombinations[] = {
    {"u8", "", "i32"},     {"u8", "", "i64"},     {"u16", "", "i32"},    {"u16", "", "i64"},
    {"i32", "", "i32"},    {"i32", "", "i64"},    {"u32", "", "i32"},    {"u32", "", "i64"},
    {"i64", "", "i32"},    {"i64", "", "i64"},    {"u8", "f32", "f32"},  {"u8", "f32", "f64"},
    {"u8", "f64", "f32"},  {"u8", "f64", "f64"},  {"u16", "f32", "f32"}, {"u16", "f32", "f64"},
    {"u16", "f64", "f32"}, {"u16", "f64", "f64"}, {"i32", "f32", "f32"}, {"i32", "f32", "f64"},
    {"i32", "f64", "f32"}, {"i32", "f64", "f64"}, {"u32", "f32", "f32"}, {"u32", "f32", "f64"},
    {"u32", "f64", "f32"}, {"u32", "f64", "f64"}, {"i64", "f32", "f32"}, {"i64", "f32", "f64"},
    {"i64", "f64", "f32"}, {"i64", "f64", "f64"},
};

constexpr OptionField kFields[] = {
    {.name = "accumulate",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, accumulate)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_bincount_run)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], static_cast<const Options*>(call.options),
      call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_bincount_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], static_cast<const Options*>(call.options),
      call.exec, bytes);
}

constexpr Op kOp = {
    .name = "bincount",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace bincount_op

namespace minmax_op {

using Options = millrace_minmax_options;

constexpr Symbol kSymbols[] = {
    {.name = "batch", .rank_owner = "batch", .is_run = true, .may_be_empty = true},
    {.name = "point", .rank_owner = "point", .is_run = true, .may_be_empty = true},
    {.name = "n", .rank_owner = "n"},
    {.name = "D", .rank_owner = "D"},
};

constexpr ShapeItem kSamplesShape[] = {{ShapeItem::kSymbol, "batch", 0},
                                       {ShapeItem::kSymbol, "n", 0},
                                       {ShapeItem::kSymbol, "point", 0}};
constexpr ShapeItem kRangeShape[] = {
    {ShapeItem::kSymbol, "batch", 0}, {ShapeItem::kSymbol, "D", 0}, {ShapeItem::kLiteral, "", 2}};

constexpr Parameter kParameters[] = {
    {.name = "samples", .direction = Direction::kIn, .dtype = "T", .shape = kSamplesShape},
    {.name = "range", .direction = Direction::kOut, .dtype = "f64", .shape = kRangeShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "f64"}, {"bf16", "f64"}, {"f32", "f64"}, {"f64", "f64"}, {"u8", "f64"},
    {"u16", "f64"}, {"i16", "f64"},  {"i32", "f64"}, {"u32", "f64"}, {"i64", "f64"},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_minmax_run)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_minmax_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec,
      bytes);
}

constexpr Op kOp = {
    .name = "minmax",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = {},
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace minmax_op

namespace permute_op {

using Options = millrace_permute_options;

constexpr Symbol kSymbols[] = {
    {.name = "source", .rank_owner = "source", .is_run = true, .may_be_empty = true},
    {.name = "target", .rank_owner = "source", .is_run = true, .may_be_empty = true},
};

constexpr ShapeItem kInputShape[] = {{ShapeItem::kSymbol, "source", 0}};
constexpr ShapeItem kOutputShape[] = {{ShapeItem::kSymbol, "target", 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .direction = Direction::kIn, .dtype = "T", .shape = kInputShape},
    {.name = "output", .direction = Direction::kOut, .dtype = "T", .shape = kOutputShape},
};

constexpr Combination kCombinations[] = {
    {"any8", "any8"},   {"any16", "any16"},   {"any32", "any32"},
    {"any64", "any64"}, {"any128", "any128"},
};

constexpr OptionField kFields[] = {
    {.name = "perm",
     .kind = OptionField::kList,
     .scalar = "i32",
     .offset = offsetof(Options, perm),
     .capacity = 32,
     .count_offset = offsetof(Options, perm_count)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_permute_run)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_permute_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec,
      bytes);
}

constexpr Op kOp = {
    .name = "permute",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace permute_op

namespace transpose_in_place_op {

using Options = millrace_transpose_in_place_options;

constexpr Symbol kSymbols[] = {
    {.name = "rows", .rank_owner = "rows"},
    {.name = "cols", .rank_owner = "cols"},
};

constexpr ShapeItem kMatrixShape[] = {{ShapeItem::kSymbol, "rows", 0},
                                      {ShapeItem::kSymbol, "cols", 0}};

constexpr Parameter kParameters[] = {
    {.name = "matrix", .direction = Direction::kInout, .dtype = "T", .shape = kMatrixShape},
};

constexpr Combination kCombinations[] = {
    {"any8"}, {"any16"}, {"any32"}, {"any64"}, {"any128"},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_transpose_in_place_run)>(function)(
      call.tensors[0], static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_transpose_in_place_workspace_size)>(function)(
      call.tensors[0], static_cast<const Options*>(call.options), call.exec, bytes);
}

constexpr Op kOp = {
    .name = "transpose_in_place",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = {},
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace transpose_in_place_op

namespace select_op {

using Options = millrace_select_options;

constexpr Symbol kSymbols[] = {
    {.name = "outer",
     .rank_owner = "outer",
     .is_run = true,
     .may_be_empty = true,
     .rank_is_axis = true},
    {.name = "inner", .rank_owner = "inner", .is_run = true, .may_be_empty = true},
    {.name = "B", .rank_owner = "B"},
};

constexpr ShapeItem kInputShape[] = {{ShapeItem::kSymbol, "outer", 0},
                                     {ShapeItem::kSymbol, "B", 0},
                                     {ShapeItem::kSymbol, "inner", 0}};
constexpr ShapeItem kOutputShape[] = {{ShapeItem::kSymbol, "outer", 0},
                                      {ShapeItem::kSymbol, "inner", 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .direction = Direction::kIn, .dtype = "T", .shape = kInputShape},
    {.name = "output", .direction = Direction::kOut, .dtype = "T", .shape = kOutputShape},
};

constexpr Combination kCombinations[] = {
    {"any8", "any8"},   {"any16", "any16"},   {"any32", "any32"},
    {"any64", "any64"}, {"any128", "any128"},
};

constexpr OptionField kFields[] = {
    {.name = "axis",
     .kind = OptionField::kAxis,
     .scalar = "i32",
     .offset = offsetof(Options, axis)},
    {.name = "index",
     .kind = OptionField::kNumber,
     .scalar = "i64",
     .offset = offsetof(Options, index)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_select_run)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_select_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec,
      bytes);
}

constexpr Op kOp = {
    .name = "select",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace select_op

namespace resize_op {

using Options = millrace_resize_options;

constexpr Symbol kSymbols[] = {
    {.name = "source", .rank_owner = "source", .is_run = true},
    {.name = "target", .rank_owner = "source", .is_run = true},
    {.name = "N", .rank_owner = "N"},
    {.name = "C", .rank_owner = "C"},
};

constexpr ShapeItem kInputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "source", 0}};
constexpr ShapeItem kOutputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "target", 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .direction = Direction::kIn, .dtype = "T", .shape = kInputShape},
    {.name = "output", .direction = Direction::kOut, .dtype = "T", .shape = kOutputShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "f16"},   {"bf16", "bf16"}, {"f32", "f32"}, {"f64", "f64"}, {"u8", "u8"},
    {"bool", "bool"}, {"i8", "i8"},     {"i16", "i16"}, {"u16", "u16"}, {"i32", "i32"},
    {"u32", "u32"},   {"i64", "i64"},   {"u64", "u64"},
};

constexpr OptionField kFields[] = {
    {.name = "mode",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, mode),
     .constants = kResizeMode},
    {.name = "align_corners",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, align_corners)},
    {.name = "antialias",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, antialias)},
    {.name = "step",
     .kind = OptionField::kList,
     .scalar = "f64",
     .offset = offsetof(Options, step),
     .capacity = 3,
     .count_offset = offsetof(Options, step_count)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_resize_run)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_resize_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec,
      bytes);
}

constexpr Op kOp = {
    .name = "resize",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace resize_op

namespace resize_backward_op {

using Options = millrace_resize_backward_options;

constexpr Symbol kSymbols[] = {
    {.name = "source", .rank_owner = "source", .is_run = true},
    {.name = "target", .rank_owner = "source", .is_run = true},
    {.name = "N", .rank_owner = "N"},
    {.name = "C", .rank_owner = "C"},
};

constexpr ShapeItem kGradOutputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "target", 0}};
constexpr ShapeItem kGradInputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "source", 0}};

constexpr Parameter kParameters[] = {
    {.name = "grad_output", .direction = Direction::kIn, .dtype = "T", .shape = kGradOutputShape},
    {.name = "grad_input", .direction = Direction::kOut, .dtype = "T", .shape = kGradInputShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "f16"},
    {"bf16", "bf16"},
    {"f32", "f32"},
    {"f64", "f64"},
};

constexpr OptionField kFields[] = {
    {.name = "mode",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, mode),
     .constants = kResizeMode},
    {.name = "align_corners",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, align_corners)},
    {.name = "antialias",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, antialias)},
    {.name = "step",
     .kind = OptionField::kList,
     .scalar = "f64",
     .offset = offsetof(Options, step),
     .capacity = 3,
     .count_offset = offsetof(Options, step_count)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_resize_backward_run)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_resize_backward_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec,
      bytes);
}

constexpr Op kOp = {
    .name = "resize_backward",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace resize_backward_op

namespace grid_sample_op {

using Options = millrace_grid_sample_options;

constexpr Symbol kSymbols[] = {
    {.name = "source", .rank_owner = "source", .is_run = true},
    {.name = "target", .rank_owner = "source", .is_run = true},
    {.name = "N", .rank_owner = "N"},
    {.name = "C", .rank_owner = "C"},
};

constexpr ShapeItem kInputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "source", 0}};
constexpr ShapeItem kGridShape[] = {{ShapeItem::kSymbol, "N", 0},
                                    {ShapeItem::kSymbol, "target", 0},
                                    {ShapeItem::kRankOf, "source", 0}};
constexpr ShapeItem kOutputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "target", 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .direction = Direction::kIn, .dtype = "T", .shape = kInputShape},
    {.name = "grid", .direction = Direction::kIn, .dtype = "G", .shape = kGridShape},
    {.name = "output", .direction = Direction::kOut, .dtype = "T", .shape = kOutputShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "f16", "f16"}, {"bf16", "bf16", "bf16"}, {"f32", "f32", "f32"}, {"f64", "f64", "f64"},
    {"f16", "f32", "f16"}, {"bf16", "f32", "bf16"},  {"u8", "f32", "u8"},
};

constexpr OptionField kFields[] = {
    {.name = "mode",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, mode),
     .constants = kSampleMode},
    {.name = "padding",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, padding),
     .constants = kPadding},
    {.name = "align_corners",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, align_corners)},
    {.name = "coordinates",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, coordinates),
     .constants = kCoordinates},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_grid_sample_run)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], static_cast<const Options*>(call.options),
      call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_grid_sample_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], static_cast<const Options*>(call.options),
      call.exec, bytes);
}

constexpr Op kOp = {
    .name = "grid_sample",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace grid_sample_op

namespace grid_sample_backward_op {

using Options = millrace_grid_sample_backward_options;

constexpr Symbol kSymbols[] = {
    {.name = "source", .rank_owner = "source", .is_run = true},
    {.name = "target", .rank_owner = "source", .is_run = true},
    {.name = "N", .rank_owner = "N"},
    {.name = "C", .rank_owner = "C"},
};

constexpr ShapeItem kGradOutputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "target", 0}};
constexpr ShapeItem kInputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "source", 0}};
constexpr ShapeItem kGridShape[] = {{ShapeItem::kSymbol, "N", 0},
                                    {ShapeItem::kSymbol, "target", 0},
                                    {ShapeItem::kRankOf, "source", 0}};
constexpr ShapeItem kGradInputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "source", 0}};
constexpr ShapeItem kGradGridShape[] = {{ShapeItem::kSymbol, "N", 0},
                                        {ShapeItem::kSymbol, "target", 0},
                                        {ShapeItem::kRankOf, "source", 0}};

constexpr Parameter kParameters[] = {
    {.name = "grad_output", .direction = Direction::kIn, .dtype = "T", .shape = kGradOutputShape},
    {.name = "input", .direction = Direction::kIn, .dtype = "T", .shape = kInputShape},
    {.name = "grid", .direction = Direction::kIn, .dtype = "G", .shape = kGridShape},
    {.name = "grad_input",
     .direction = Direction::kOut,
     .dtype = "T",
     .shape = kGradInputShape,
     .optional = true},
    {.name = "grad_grid",
     .direction = Direction::kOut,
     .dtype = "G",
     .shape = kGradGridShape,
     .optional = true},
};

constexpr Combination kCombinations[] = {
    {"f16", "f16", "f16", "f16", "f16"}, {"bf16", "bf16", "bf16", "bf16", "bf16"},
    {"f32", "f32", "f32", "f32", "f32"}, {"f64", "f64", "f64", "f64", "f64"},
    {"f16", "f16", "f32", "f16", "f32"}, {"bf16", "bf16", "f32", "bf16", "f32"},
};

constexpr OptionField kFields[] = {
    {.name = "mode",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, mode),
     .constants = kSampleMode},
    {.name = "padding",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, padding),
     .constants = kPadding},
    {.name = "align_corners",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, align_corners)},
    {.name = "coordinates",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, coordinates),
     .constants = kCoordinates},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_grid_sample_backward_run)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], call.tensors[3], call.tensors[4],
      static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_grid_sample_backward_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], call.tensors[3], call.tensors[4],
      static_cast<const Options*>(call.options), call.exec, bytes);
}

constexpr Op kOp = {
    .name = "grid_sample_backward",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace grid_sample_backward_op

namespace affine_grid_op {

using Options = millrace_affine_grid_options;

constexpr Symbol kSymbols[] = {
    {.name = "target", .rank_owner = "target", .is_run = true},
    {.name = "N", .rank_owner = "N"},
};

constexpr ShapeItem kThetaShape[] = {{ShapeItem::kSymbol, "N", 0},
                                     {ShapeItem::kRankOf, "target", 0},
                                     {ShapeItem::kRankOf, "target", 1}};
constexpr ShapeItem kGridShape[] = {{ShapeItem::kSymbol, "N", 0},
                                    {ShapeItem::kSymbol, "target", 0},
                                    {ShapeItem::kRankOf, "target", 0}};

constexpr Parameter kParameters[] = {
    {.name = "theta", .direction = Direction::kIn, .dtype = "T", .shape = kThetaShape},
    {.name = "grid", .direction = Direction::kOut, .dtype = "T", .shape = kGridShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "f16"},
    {"bf16", "bf16"},
    {"f32", "f32"},
    {"f64", "f64"},
};

constexpr OptionField kFields[] = {
    {.name = "align_corners",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, align_corners)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_affine_grid_run)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_affine_grid_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec,
      bytes);
}

constexpr Op kOp = {
    .name = "affine_grid",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace affine_grid_op

namespace affine_grid_backward_op {

using Options = millrace_affine_grid_backward_options;

constexpr Symbol kSymbols[] = {
    {.name = "target", .rank_owner = "target", .is_run = true},
    {.name = "N", .rank_owner = "N"},
};

constexpr ShapeItem kGradGridShape[] = {{ShapeItem::kSymbol, "N", 0},
                                        {ShapeItem::kSymbol, "target", 0},
                                        {ShapeItem::kRankOf, "target", 0}};
constexpr ShapeItem kGradThetaShape[] = {{ShapeItem::kSymbol, "N", 0},
                                         {ShapeItem::kRankOf, "target", 0},
                                         {ShapeItem::kRankOf, "target", 1}};

constexpr Parameter kParameters[] = {
    {.name = "grad_grid", .direction = Direction::kIn, .dtype = "T", .shape = kGradGridShape},
    {.name = "grad_theta", .direction = Direction::kOut, .dtype = "T", .shape = kGradThetaShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "f16"},
    {"bf16", "bf16"},
    {"f32", "f32"},
    {"f64", "f64"},
};

constexpr OptionField kFields[] = {
    {.name = "align_corners",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, align_corners)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_affine_grid_backward_run)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_affine_grid_backward_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], static_cast<const Options*>(call.options), call.exec,
      bytes);
}

constexpr Op kOp = {
    .name = "affine_grid_backward",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace affine_grid_backward_op

namespace warp_affine_op {

using Options = millrace_warp_affine_options;

constexpr Symbol kSymbols[] = {
    {.name = "source", .rank_owner = "source", .is_run = true},
    {.name = "target", .rank_owner = "source", .is_run = true},
    {.name = "N", .rank_owner = "N"},
    {.name = "C", .rank_owner = "C"},
};

constexpr ShapeItem kInputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "source", 0}};
constexpr ShapeItem kThetaShape[] = {{ShapeItem::kSymbol, "N", 0},
                                     {ShapeItem::kRankOf, "source", 0},
                                     {ShapeItem::kRankOf, "source", 1}};
constexpr ShapeItem kOutputShape[] = {
    {ShapeItem::kSymbol, "N", 0}, {ShapeItem::kSymbol, "C", 0}, {ShapeItem::kSymbol, "target", 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .direction = Direction::kIn, .dtype = "T", .shape = kInputShape},
    {.name = "theta", .direction = Direction::kIn, .dtype = "G", .shape = kThetaShape},
    {.name = "output", .direction = Direction::kOut, .dtype = "T", .shape = kOutputShape},
};

constexpr Combination kCombinations[] = {
    {"f16", "f16", "f16"}, {"bf16", "bf16", "bf16"}, {"f32", "f32", "f32"}, {"f64", "f64", "f64"},
    {"f16", "f32", "f16"}, {"bf16", "f32", "bf16"},  {"u8", "f32", "u8"},
};

constexpr OptionField kFields[] = {
    {.name = "mode",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, mode),
     .constants = kSampleMode},
    {.name = "padding",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, padding),
     .constants = kPadding},
    {.name = "align_corners",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, align_corners)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_warp_affine_run)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], static_cast<const Options*>(call.options),
      call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_warp_affine_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], static_cast<const Options*>(call.options),
      call.exec, bytes);
}

constexpr Op kOp = {
    .name = "warp_affine",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace warp_affine_op

namespace scan_op {

using Options = millrace_scan_options;

constexpr Symbol kSymbols[] = {
    {.name = "outer",
     .rank_owner = "outer",
     .is_run = true,
     .may_be_empty = true,
     .rank_is_axis = true},
    {.name = "inner", .rank_owner = "inner", .is_run = true, .may_be_empty = true},
    {.name = "B", .rank_owner = "B"},
};

constexpr ShapeItem kInputShape[] = {{ShapeItem::kSymbol, "outer", 0},
                                     {ShapeItem::kSymbol, "B", 0},
                                     {ShapeItem::kSymbol, "inner", 0}};
constexpr ShapeItem kInitialShape[] = {{ShapeItem::kSymbol, "outer", 0},
                                       {ShapeItem::kSymbol, "inner", 0}};
constexpr ShapeItem kOutputShape[] = {{ShapeItem::kSymbol, "outer", 0},
                                      {ShapeItem::kSymbol, "B", 0},
                                      {ShapeItem::kSymbol, "inner", 0}};
constexpr ShapeItem kIndicesShape[] = {{ShapeItem::kSymbol, "outer", 0},
                                       {ShapeItem::kSymbol, "B", 0},
                                       {ShapeItem::kSymbol, "inner", 0}};
constexpr ShapeItem kFinalShape[] = {{ShapeItem::kSymbol, "outer", 0},
                                     {ShapeItem::kSymbol, "inner", 0}};

constexpr Parameter kParameters[] = {
    {.name = "input", .direction = Direction::kIn, .dtype = "T", .shape = kInputShape},
    {.name = "initial",
     .direction = Direction::kIn,
     .dtype = "Total",
     .shape = kInitialShape,
     .optional = true},
    {.name = "output",
     .direction = Direction::kOut,
     .dtype = "Out",
     .shape = kOutputShape,
     .in_place = "input"},
    {.name = "indices",
     .direction = Direction::kOut,
     .dtype = "i64",
     .shape = kIndicesShape,
     .optional = true},
    {.name = "final",
     .direction = Direction::kOut,
     .dtype = "Total",
     .shape = kFinalShape,
     .optional = true},
};

constexpr Combination kCombinations[] = {
    {"f32", "f32", "f32", "i64", "f32"},  {"f64", "f64", "f64", "i64", "f64"},
    {"i32", "i32", "i32", "i64", "i32"},  {"i64", "i64", "i64", "i64", "i64"},
    {"u32", "u32", "u32", "i64", "u32"},  {"f16", "f32", "f16", "i64", "f32"},
    {"f16", "f32", "f32", "i64", "f32"},  {"bf16", "f32", "bf16", "i64", "f32"},
    {"bf16", "f32", "f32", "i64", "f32"}, {"bool", "i32", "i32", "i64", "i32"},
    {"bool", "i64", "i64", "i64", "i64"}, {"u8", "i32", "i32", "i64", "i32"},
    {"u8", "i64", "i64", "i64", "i64"},   {"i32", "i64", "i64", "i64", "i64"},
};

constexpr OptionField kFields[] = {
    {.name = "axis",
     .kind = OptionField::kAxis,
     .scalar = "i32",
     .offset = offsetof(Options, axis)},
    {.name = "combine",
     .kind = OptionField::kEnum,
     .scalar = "i32",
     .offset = offsetof(Options, combine),
     .constants = kCombine},
    {.name = "exclusive",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, exclusive)},
    {.name = "reverse",
     .kind = OptionField::kBool,
     .scalar = "i32",
     .offset = offsetof(Options, reverse)},
};

int32_t run(void* function, const Call& call) {
  return reinterpret_cast<decltype(&millrace_scan_run)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], call.tensors[3], call.tensors[4],
      static_cast<const Options*>(call.options), call.exec);
}

int32_t workspace_size(void* function, const Call& call, size_t* bytes) {
  return reinterpret_cast<decltype(&millrace_scan_workspace_size)>(function)(
      call.tensors[0], call.tensors[1], call.tensors[2], call.tensors[3], call.tensors[4],
      static_cast<const Options*>(call.options), call.exec, bytes);
}

constexpr Op kOp = {
    .name = "scan",
    .symbols = kSymbols,
    .parameters = kParameters,
    .combinations = kCombinations,
    .main_variable = "T",
    .fields = kFields,
    .options_bytes = sizeof(Options),
    .run = run,
    .workspace_size = workspace_size,
};

}  // namespace scan_op

constexpr Op kOps[] = {
    histogram_op::kOp,
    histogramdd_op::kOp,
    bincount_op::kOp,
    minmax_op::kOp,
    permute_op::kOp,
    transpose_in_place_op::kOp,
    select_op::kOp,
    resize_op::kOp,
    resize_backward_op::kOp,
    grid_sample_op::kOp,
    grid_sample_backward_op::kOp,
    affine_grid_op::kOp,
    affine_grid_backward_op::kOp,
    warp_affine_op::kOp,
    scan_op::kOp,
};

}  // namespace

std::span<const DType> all_dtypes() { return kDTypes; }

std::span<const Op> all_ops() { return kOps; }

}  // namespace millrace::bench
