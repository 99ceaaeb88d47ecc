#include "support/tensor.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace millrace::testing {

int64_t count_of(const Sizes& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Sizes strides_in_order(const Sizes& shape, const std::vector<int>& order) {
  Sizes strides(shape.size());
  int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    strides[*axis] = stride;
    stride *= std::max<int64_t>(shape[*axis], 1);
  }
  return strides;
}

Sizes dense_strides(const Sizes& shape) {
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  return strides_in_order(shape, order);
}

Sizes channels_last_strides(const Sizes& shape) {
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return strides_in_order(shape, order);
}

Sizes awkward_strides(const Sizes& shape) {
  Sizes strides(shape.size());
  int64_t stride = 2;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = (shape.size() - axis) % 2 == 0 ? stride : -stride;
    stride = stride * std::max<int64_t>(shape[axis], 1) + 1;
  }
  return strides;
}

AnyTensor::AnyTensor(Where where, millrace_dtype dtype, Sizes shape, Layout layout)
    : shape_(std::move(shape)),
      strides_(layout.strides.empty() ? dense_strides(shape_) : std::move(layout.strides)) {
  descriptor_.dtype = dtype;
  int64_t span = count() == 0 ? 0 : 1;
  for (size_t axis = 0; span > 0 && axis < shape_.size(); ++axis) {
    const int64_t reach = (shape_[axis] - 1) * strides_[axis];
    span += std::abs(reach);
    origin_ -= std::min<int64_t>(reach, 0);
  }
  memory_ =
      std::make_unique<Memory>(where, span * element_bytes(), layout.offset * element_bytes());
  if (span > count()) memory_->fill(kPoison);  // the gaps are read back even from bare memory
  descriptor_.data = span == 0 ? nullptr : memory_->data() + origin_ * element_bytes();
  descriptor_.device = {where == Where::kCpu ? MILLRACE_DEVICE_CPU : MILLRACE_DEVICE_CUDA, 0};
  descriptor_.ndim = static_cast<int32_t>(shape_.size());
  descriptor_.shape = shape_.data();
  descriptor_.strides = strides_.data();
}

size_t AnyTensor::element_bytes() const {
  return descriptor_.dtype.bits * descriptor_.dtype.lanes / 8;
}

bool AnyTensor::is_dense() const { return count() == 0 || strides_ == dense_strides(shape_); }

std::vector<size_t> AnyTensor::places() const {
  std::vector<size_t> result{origin_ * element_bytes()};
  for (size_t axis = 0; axis < shape_.size(); ++axis) {
    std::vector<size_t> finer;
    finer.reserve(result.size() * shape_[axis]);
    for (const size_t place : result) {
      for (int64_t i = 0; i < shape_[axis]; ++i)
        finer.push_back(place + i * strides_[axis] * element_bytes());
    }
    result = std::move(finer);
  }
  return result;
}

void AnyTensor::write_elements(const void* elements) const {
  if (is_dense()) {
    memory_->write(0, elements, memory_->size());
    return;
  }
  std::vector<std::byte> image(memory_->size(), kPoison);
  const auto* next = static_cast<const std::byte*>(elements);
  for (const size_t place : places()) {
    std::memcpy(&image[place], next, element_bytes());
    next += element_bytes();
  }
  memory_->write(0, image.data(), image.size());
}

void AnyTensor::read_elements(void* elements) const {
  if (is_dense()) {
    memory_->read(0, elements, memory_->size());
    return;
  }
  std::vector<std::byte> image(memory_->size());
  memory_->read(0, image.data(), image.size());
  std::vector<std::byte> gaps = image;
  auto* next = static_cast<std::byte*>(elements);
  for (const size_t place : places()) {
    std::memcpy(next, &image[place], element_bytes());
    std::fill_n(&gaps[place], element_bytes(), kPoison);
    next += element_bytes();
  }
  EXPECT_EQ(std::ranges::count(gaps, kPoison), std::ssize(gaps))
      << "something wrote between a tensor's elements";
}

}  // namespace millrace::testing
