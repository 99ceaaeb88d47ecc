// A tensor for tests: any layout on either device, read and written in row-major order.
#pragma once

#include <cstring>
#include <memory>
#include <random>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "kernels/core/element.h"
#include "millrace/millrace.h"
#include "support/memory.h"

namespace millrace::testing {

using Sizes = std::vector<int64_t>;

struct Layout {
  Sizes strides = {};  // in elements; empty for compact and row-major
  int64_t offset = 0;  // how many elements past a 256-byte boundary the memory starts
};

int64_t count_of(const Sizes& shape);

// Compact strides with the axes in `order`, outermost first.
Sizes strides_in_order(const Sizes& shape, const std::vector<int>& order);
Sizes dense_strides(const Sizes& shape);
Sizes channels_last_strides(const Sizes& shape);
// Strides that no tuned kernel takes: with gaps, and with every second axis reversed.
Sizes awkward_strides(const Sizes& shape);

template <class T>
constexpr millrace_dtype dtype_of() {
  constexpr auto kBits = static_cast<uint8_t>(8 * sizeof(T));
  if (std::is_same_v<T, boolean>) return MILLRACE_BOOL;
  if (std::is_same_v<T, bf16>) return MILLRACE_BF16;
  if (std::is_same_v<T, any128>) return {5, kBits, 1};  // complex
  if (kIsFloat<T>) return {2, kBits, 1};
  return {static_cast<uint8_t>(std::is_signed_v<T> ? 0 : 1), kBits, 1};
}

// The part of Tensor that needs no element type. It starts out poisoned.
class AnyTensor {
 public:
  AnyTensor(Where where, millrace_dtype dtype, Sizes shape, Layout layout = {});

  [[nodiscard]] const millrace_tensor* get() const { return &descriptor_; }
  // For tests that spoil a field.
  [[nodiscard]] millrace_tensor& descriptor() { return descriptor_; }
  [[nodiscard]] const Memory& memory() const { return *memory_; }
  [[nodiscard]] const Sizes& shape() const { return shape_; }
  [[nodiscard]] int64_t count() const { return count_of(shape_); }

  void write_elements(const void* elements) const;
  // Also fails the test if a gap between the elements was written.
  void read_elements(void* elements) const;

 private:
  [[nodiscard]] size_t element_bytes() const;
  [[nodiscard]] bool is_dense() const;
  // Each element's place in the memory, in bytes.
  [[nodiscard]] std::vector<size_t> places() const;

  Sizes shape_;
  Sizes strides_;
  int64_t origin_ = 0;  // of element 0 in the memory
  std::unique_ptr<Memory> memory_;
  millrace_tensor descriptor_{};
};

template <class T>
class Tensor : public AnyTensor {
 public:
  Tensor(Where where, Sizes shape, Layout layout = {})
      : AnyTensor(where, dtype_of<T>(), std::move(shape), std::move(layout)) {}

  // An input: `values` has one element for each index, in row-major order.
  static Tensor of(const std::vector<T>& values, Where where, Sizes shape, Layout layout = {}) {
    Tensor tensor(where, std::move(shape), std::move(layout));
    tensor.write(values);
    return tensor;
  }

  void write(const std::vector<T>& values) const {
    if (std::ssize(values) != count()) throw std::length_error("the values do not fit the shape");
    write_elements(values.data());
  }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(count());
    read_elements(values.data());
    return values;
  }

  // One element, by its position in the memory: for huge dense tensors.
  [[nodiscard]] T at(int64_t position) const {
    T value;
    memory().read(position * sizeof(T), &value, sizeof(T));
    return value;
  }
};

// Uniform in [low, high), rounded to T (down, for integers).
template <class T>
std::vector<T> random_values(int64_t count, double low, double high, uint64_t seed = 1) {
  std::mt19937_64 engine(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    const double x = low + (high - low) * (static_cast<double>(engine() >> 11) * 0x1p-53);
    if constexpr (kIsFloat<T>) {
      value = narrow<T>(static_cast<Real<T>>(x));
    } else {
      value = static_cast<T>(static_cast<int64_t>(std::floor(x)));
    }
  }
  return values;
}

template <class T>
std::vector<double> as_doubles(const std::vector<T>& values) {
  std::vector<double> result;
  result.reserve(values.size());
  for (const T& value : values) result.push_back(static_cast<double>(widen(value)));
  return result;
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(static_cast<const void*>(a.data()),
                                                           b.data(), a.size() * sizeof(T)) == 0);
}

// A dense tensor without memory, for the functions that only plan.
class Described {
 public:
  Described(Where where, millrace_dtype dtype, Sizes shape)
      : shape_(std::move(shape)),
        tensor_{.data = nullptr,
                .device = {where == Where::kCpu ? MILLRACE_DEVICE_CPU : MILLRACE_DEVICE_CUDA, 0},
                .ndim = static_cast<int32_t>(shape_.size()),
                .dtype = dtype,
                .shape = shape_.data(),
                .strides = nullptr,
                .byte_offset = 0} {}

  [[nodiscard]] const millrace_tensor* get() const { return &tensor_; }

 private:
  Sizes shape_;
  millrace_tensor tensor_;
};

}  // namespace millrace::testing
