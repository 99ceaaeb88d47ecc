// One call, good or bad. Whatever it points to is a heap block of exactly the size it claims, so
// AddressSanitizer sees any access beyond.
#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <ostream>
#include <vector>

#include "bench/harness/ops.h"
#include "dice.h"

namespace millrace::fuzz {

using bench::Op;
using bench::OptionField;
using Bytes = std::vector<std::byte>;
using Sizes = std::vector<int64_t>;

// Not canonical on x86-64, so reading or writing anywhere near it is a crash.
inline constexpr uintptr_t kNowhere = uintptr_t{1} << 62;

// Sizes are doubles, which are exact within the library's limits and cannot overflow beyond them.
struct Tensor {
  const bench::Parameter* parameter = nullptr;
  millrace_tensor descriptor{};
  Sizes shape;
  Sizes strides;                  // empty: compact
  std::shared_ptr<Bytes> memory;  // null: the data is nowhere
  size_t skew = 0;                // where in `memory` its lowest byte lies

  [[nodiscard]] bool is_written() const { return parameter->direction != bench::Direction::kIn; }
  [[nodiscard]] int element_bytes() const;
  [[nodiscard]] double count() const;
  [[nodiscard]] double bytes() const { return count() * element_bytes(); }
  [[nodiscard]] double stride(size_t axis) const;
  [[nodiscard]] double bytes_below() const;  // from its lowest byte to its element at index 0
  [[nodiscard]] double span() const;         // from its lowest byte to just past its highest
  [[nodiscard]] std::vector<size_t> offsets() const;  // of each element in `memory`
};

// A struct that begins with its size, which need not be the one that the library knows.
struct Growing {
  Bytes known;                   // its fields in this version
  std::optional<uint32_t> size;  // none: the struct is NULL
  std::byte excess{};            // its last byte, if it is longer

  [[nodiscard]] Bytes given() const;

  // What the library should take a field to hold.
  template <class T>
  [[nodiscard]] T get(size_t offset) const {
    T value{};
    if (offset + sizeof value <= size.value_or(0))
      std::memcpy(&value, &known[offset], sizeof value);
    return value;
  }

  template <class T>
  void set(size_t offset, T value) {
    std::memcpy(&known[offset], static_cast<const void*>(&value), sizeof value);
  }
};

struct Call {
  const Op* op = nullptr;
  std::vector<Tensor> tensors;  // those that are not NULL
  Growing options;
  Growing exec;

  [[nodiscard]] const Tensor* find(std::string_view name) const;
  [[nodiscard]] bool is_on_card() const;
};

std::ostream& operator<<(std::ostream& out, const Call& call);

// Most calls follow the op's entry in the spec; the others stray from it in a few ways.
Call draw_call(Dice& dice, const Op& op, bool for_card);

// Gives the small tensors memory and values, and the others an address that is nowhere.
void draw_data(Dice& dice, Call& call);

}  // namespace millrace::fuzz
