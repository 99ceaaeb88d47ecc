// An op's spec entry as tables, which the generator writes and the checks read.
#pragma once

#include <array>
#include <span>

#include "../view.h"
#include "millrace/millrace.h"

namespace millrace::entry {

inline constexpr int kMaxTensors = 8;
inline constexpr int kMaxSymbols = 8;
inline constexpr int kNoIndex = -1;

// A name in a shape: one size (N) or a run of them (*source).
struct Symbol {
  const char* name;
  bool is_run = false;
  int rank_owner;  // the symbol whose rank this one shares; itself if none
  int min_rank = 1;
  int max_rank = 1;
  bool rank_is_axis = false;               // the op's axis option gives the rank
  std::array<const char*, 3> labels = {};  // for messages, from the last axis backwards
};

struct ShapeItem {
  enum Kind : uint8_t { kLiteral, kSymbol, kRankOf };

  Kind kind;
  int symbol;
  int value;  // the literal, or what is added to the rank
};

struct Parameter {
  const char* name;
  bool is_written = false;
  bool is_optional = false;
  int same_dtype_as = kNoIndex;
  int in_place_of = kNoIndex;
  std::span<const ShapeItem> shape;
};

// One allowed dtype for each tensor, and the unit that is compiled for them.
struct Combination {
  std::array<DType, kMaxTensors> dtypes;
  int unit;
};

struct Signature {
  const char* name;
  int max_rank;
  bool by_width;  // dtypes are told apart by their width alone
  std::span<const Symbol> symbols;
  std::span<const Parameter> parameters;
  std::span<const int> shape_order;  // so that each shape has at most one run of unknown rank
  std::span<const Combination> combinations;
};

// One tensor of a call: what the spec says, what the caller passed, and the checked result.
struct Operand {
  const Parameter* parameter;
  const millrace_tensor* tensor;
  View* view;

  [[nodiscard]] const char* name() const { return parameter->name; }
  [[nodiscard]] bool present() const { return tensor != nullptr; }
};

using Operands = std::span<const Operand>;

}  // namespace millrace::entry
