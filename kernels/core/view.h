// A checked tensor argument, and a checked list option.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "../../generated/core/codes.h"
#include "portable.h"

namespace millrace {

inline constexpr int kMaxRank = 32;      // of permute
inline constexpr int kUsualMaxRank = 8;  // of every other op

// Bounds a tensor's element count (leaving out axes of size 0) and its span in bytes. That is more
// than any address space holds, and leaves planners 15 bits of room before int64_t overflows.
inline constexpr int64_t kMaxExtent = int64_t{1} << 48;

// Planners see views whose `data` is still null, so no plan can depend on a pointer.
struct View {
  void* data = nullptr;  // the element at index 0 of every axis
  bool present = false;  // false for an optional tensor that was left out
  DType dtype{};
  int element_bytes = 0;
  int rank = 0;
  int64_t elements = 1;
  // The smallest and the largest offset of an element from `data`, in elements.
  int64_t lowest_offset = 0;
  int64_t highest_offset = 0;
  std::array<int64_t, kMaxRank> shape;
  std::array<int64_t, kMaxRank> strides;  // in elements; compact on axes of size 1 and when empty

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data);
  }

  [[nodiscard]] std::span<const int64_t> sizes() const {
    return {shape.data(), static_cast<size_t>(rank)};
  }

  // The product of the sizes of axes [first, last).
  [[nodiscard]] int64_t count(int first, int last) const;
  [[nodiscard]] int64_t count() const { return elements; }
  [[nodiscard]] bool empty() const { return elements == 0; }
  // The elements from the lowest to the highest, with any gaps between them.
  [[nodiscard]] int64_t span() const { return highest_offset - lowest_offset + 1; }

  // Compact and row-major.
  [[nodiscard]] bool is_dense() const;
  // Compact, with axis 1 innermost and the others row-major.
  [[nodiscard]] bool is_channels_last() const;
};

template <class T, int kCapacity>
struct List {
  int size = 0;
  std::array<T, kCapacity> items{};

  [[nodiscard]] bool empty() const { return size == 0; }
  [[nodiscard]] const T& operator[](int i) const { return items[i]; }
  [[nodiscard]] const T* begin() const { return items.data(); }
  [[nodiscard]] const T* end() const { return items.data() + size; }
};

}  // namespace millrace
