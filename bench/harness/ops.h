// What the harness knows of each op. The tables are generated from the spec.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "millrace/millrace.h"

namespace millrace::bench {

inline constexpr int kMaxTensors = 8;

// DLPack's type codes, and one for the dtypes that stand for a width.
inline constexpr int kAnyCode = -1;
inline constexpr int kSignedCode = 0;
inline constexpr int kUnsignedCode = 1;
inline constexpr int kFloatCode = 2;
inline constexpr int kBfloatCode = 4;
inline constexpr int kComplexCode = 5;
inline constexpr int kBoolCode = 6;

struct DType {
  std::string_view name;
  int code;
  int bits;

  [[nodiscard]] int64_t bytes() const { return bits / 8; }
  [[nodiscard]] bool is_float() const { return code == kFloatCode || code == kBfloatCode; }
};

// A name in a shape: one size, or a run of them.
struct Symbol {
  std::string_view name;
  std::string_view rank_owner;  // the symbol whose rank this one shares; itself if none
  bool is_run = false;
  bool may_be_empty = false;
  bool rank_is_axis = false;
};

struct ShapeItem {
  enum Kind : uint8_t { kLiteral, kSymbol, kRankOf };

  Kind kind;
  std::string_view symbol;
  int64_t value;  // the literal, or what is added to the rank
};

enum class Direction : uint8_t { kIn, kOut, kInout };

struct Parameter {
  std::string_view name;
  Direction direction;
  std::string_view dtype;  // a type variable, or a dtype's name
  std::span<const ShapeItem> shape;
  bool optional = false;
  std::string_view in_place{};  // the input that this output may be
};

// An allowed dtype for each parameter; empty where it must be left out.
using Combination = std::array<std::string_view, kMaxTensors>;

struct Constant {
  std::string_view name;
  int32_t value;
};

struct OptionField {
  enum Kind : uint8_t { kBool, kEnum, kAxis, kNumber, kList };

  std::string_view name;
  Kind kind;
  std::string_view scalar;
  size_t offset;
  std::span<const Constant> constants{};
  size_t capacity = 1;
  size_t count_offset = 0;
};

// The arguments of any op's three functions.
struct Call {
  std::array<const millrace_tensor*, kMaxTensors> tensors{};
  const void* options = nullptr;
  const millrace_exec* exec = nullptr;
};

struct Op {
  std::string_view name;
  std::span<const Symbol> symbols;
  std::span<const Parameter> parameters;
  std::span<const Combination> combinations;
  std::string_view main_variable;
  std::span<const OptionField> fields;
  size_t options_bytes;
  // Each gives `function`, the op's symbol in the library, its true type and calls it.
  int32_t (*run)(void* function, const Call& call);
  int32_t (*workspace_size)(void* function, const Call& call, size_t* bytes);
};

std::span<const DType> all_dtypes();
std::span<const Op> all_ops();

}  // namespace millrace::bench
