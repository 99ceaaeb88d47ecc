#include "support/memory.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>

#if MILLRACE_CUDA
#include <cuda_runtime_api.h>
#define ON_CUDA(call) require(call)
#else
#define ON_CUDA(call) throw std::logic_error("this build has no CUDA path")
#endif

namespace millrace::testing {
namespace {

constexpr std::size_t kFence = 256;
constexpr std::align_val_t kAlignment{256};

#if MILLRACE_CUDA
void require(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}
#endif

bool is_bare() {
  static const bool bare = std::getenv("MILLRACE_TEST_BARE") != nullptr;
  return bare;
}

}  // namespace

Memory::Memory(Where where, std::size_t bytes, std::size_t skew)
    : where_(where),
      size_(bytes),
      front_((is_bare() ? 0 : kFence) + skew),
      back_(is_bare() ? 0 : kFence) {
  const std::size_t total = std::max<std::size_t>(front_ + size_ + back_, 1);
  if (where == Where::kCpu) {
    base_ = static_cast<std::byte*>(::operator new(total, kAlignment));
  } else {
    ON_CUDA(cudaMalloc(reinterpret_cast<void**>(&base_), total));
  }
  if (!is_bare()) set(base_, kPoison, total);
}

Memory::~Memory() {
  try {
    if (!is_bare()) {
      EXPECT_TRUE(is_poison(base_, front_)) << "something wrote before a buffer's start";
      EXPECT_TRUE(is_poison(data() + size_, back_)) << "something wrote past a buffer's end";
    }
    if (where_ == Where::kCpu) {
      ::operator delete(base_, kAlignment);
    } else {
      ON_CUDA(cudaFree(base_));
    }
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

void Memory::write(std::size_t offset, const void* from, std::size_t bytes) const {
  copy(data() + offset, from, bytes);
  synchronize(where_);
}

void Memory::read(std::size_t offset, void* to, std::size_t bytes) const {
  copy(to, data() + offset, bytes);
}

void Memory::fill(std::byte value) const { set(data(), value, size_); }

void Memory::repeat(const void* pattern, std::size_t bytes) const {
  copy(data(), pattern, std::min(bytes, size_));
  for (std::size_t done = bytes; done < size_; done *= 2)
    copy(data() + done, data(), std::min(done, size_ - done));
  synchronize(where_);
}

bool Memory::untouched() const { return is_bare() || is_poison(data(), size_); }

void Memory::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes == 0) return;
  if (where_ == Where::kCpu) {
    std::memcpy(to, from, bytes);
  } else {
    ON_CUDA(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  }
}

void Memory::set(std::byte* to, std::byte value, std::size_t bytes) const {
  if (where_ == Where::kCpu) {
    std::fill_n(to, bytes, value);
  } else {
    ON_CUDA(cudaMemset(to, static_cast<int>(value), bytes));
  }
}

bool Memory::is_poison(const std::byte* from, std::size_t bytes) const {
  std::vector<std::byte> found(bytes);
  copy(found.data(), from, bytes);
  return std::ranges::all_of(found, [](std::byte byte) { return byte == kPoison; });
}

void synchronize(Where where) {
  if (where == Where::kCuda) ON_CUDA(cudaDeviceSynchronize());
}

}  // namespace millrace::testing
