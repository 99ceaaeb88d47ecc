// Addresses in global memory, in bytes and 64 bits wide whatever the tensor's size or strides.
//
// These kernels run out of issue slots before they run out of bandwidth, and left to itself the
// compiler spends half of them on addresses: it sign-extends indices, scales strides, and forms
// each address anew under each load's predicate. Steps written in PTX cost two instructions and
// stay put.
#pragma once

#include "../core/vec.cuh"
#include "../core/warp.cuh"
#include "footprint.h"

namespace millrace::sample {

using Address = u64;

MILLRACE_DEVICE Address advance(Address address, i64 bytes) {
  asm volatile("add.s64 %0, %0, %1;" : "+l"(address) : "l"(bytes));
  return address;
}

MILLRACE_DEVICE Address advance(Address address, u32 count, i64 stride) {
  asm volatile(
      "{ .reg .b32 stride_low, stride_high, low, high;\n"
      "  mov.b64 {stride_low, stride_high}, %2;\n"
      "  mov.b64 {low, high}, %0;\n"
      "  mad.lo.cc.u32 low, %1, stride_low, low;\n"
      "  madc.hi.u32 high, %1, stride_low, high;\n"
      "  mad.lo.u32 high, %1, stride_high, high;\n"
      "  mov.b64 %0, {low, high}; }"
      : "+l"(address)
      : "r"(count), "l"(stride));
  return address;
}

// In shared memory.
MILLRACE_DEVICE u32 advance(u32 address, i64 bytes) { return address + static_cast<u32>(bytes); }

// Bytes that a miss brings to L2. A warped row reads a line in several pieces at different times,
// but a scattered grid has no use for the rest of it.
enum Reach : u8 { kLine = 128, kHalfLine = 64 };

// The value at an address that no thread writes, or zeros, with no access, if it is not wanted. A
// Value narrower than a word may be returned as a Result of a word, in its low bits.
template <class Value, class Result = Value, Reach kReach = kLine>
MILLRACE_DEVICE Result load_if(u32 is_wanted, Address address) {
  if constexpr (sizeof(Value) > 16) {
    using Half = Vec<u32, 4>;
    return bit_cast<Result>(
        std::array{load_if<Half>(is_wanted, address), load_if<Half>(is_wanted, address + 16)});
  } else if constexpr (sizeof(Value) == 16) {
    Vec<u32, 4> w{};
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %5, 0;\n"
        "  @p ld.global.nc.L2::%6B.v4.u32 {%0, %1, %2, %3}, [%4]; }"
        : "+r"(w[0]), "+r"(w[1]), "+r"(w[2]), "+r"(w[3])
        : "l"(address), "r"(is_wanted), "n"(int{kReach}));
    return bit_cast<Result>(w);
  } else if constexpr (sizeof(Value) == 8) {
    u64 word = 0;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.L2::%3B.u64 %0, [%1]; }"
                 : "+l"(word)
                 : "l"(address), "r"(is_wanted), "n"(int{kReach}));
    return bit_cast<Result>(word);
  } else {
    u32 word = 0;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.L2::%3B.u%4 %0, [%1]; }"
                 : "+r"(word)
                 : "l"(address), "r"(is_wanted), "n"(int{kReach}), "n"(8 * sizeof(Value)));
    return bit_cast<Result>(static_cast<Word<sizeof(Result)>>(word));
  }
}

template <class Value>
MILLRACE_DEVICE Value load_at(Address address) {
  return load_if<Value>(true, address);
}

MILLRACE_DEVICE void prefetch(Address address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// An element as it was loaded. Even packing two halves into a register would wait for them.
template <class T>
using Fetched = std::conditional_t<sizeof(T) < 4, u32, T>;

template <class T>
MILLRACE_DEVICE T element_of(Fetched<T> fetched) {
  if constexpr (sizeof(T) < 4) {
    return bit_cast<T>(static_cast<Word<sizeof(T)>>(fetched));
  } else {
    return fetched;
  }
}

template <class T, int N>
MILLRACE_DEVICE Vec<T, N> elements_of(const Vec<Fetched<T>, N>& fetched) {
  Vec<T, N> elements;
  MILLRACE_UNROLL
  for (int j = 0; j < N; ++j) elements[j] = element_of<T>(fetched[j]);
  return elements;
}

template <class T>
MILLRACE_DEVICE Real<T> value_of(Fetched<T> fetched) {
  if constexpr (std::is_same_v<T, u8>) {
    return static_cast<f32>(fetched);  // four times as fast from a word as from a byte
  } else {
    return widen(element_of<T>(fetched));
  }
}

template <class Value>
MILLRACE_DEVICE void store_at(Address address, const Value& value) {
  *static_cast<Value*>(__cvta_global_to_generic(address)) = value;
}

// For whole lines, which then leave the caches first.
template <class T, int N>
MILLRACE_DEVICE void stream_to(Address address, const Vec<T, N>& values) {
  store_streaming(static_cast<T*>(__cvta_global_to_generic(address)), values);
}

MILLRACE_DEVICE u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}

template <class Value>
MILLRACE_DEVICE Value* shared_at(u32 address) {
  return static_cast<Value*>(__cvta_shared_to_generic(address));
}

// As load_if, of one element in shared memory.
template <class T>
MILLRACE_DEVICE Fetched<T> load_shared_if(u32 is_wanted, u32 address) {
  std::conditional_t<sizeof(T) == 8, u64, u32> word = 0;
  if constexpr (sizeof(T) == 8) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.shared.u64 %0, [%1]; }"
                 : "+l"(word)
                 : "r"(address), "r"(is_wanted));
  } else {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.shared.u%3 %0, [%1]; }"
                 : "+r"(word)
                 : "r"(address), "r"(is_wanted), "n"(8 * sizeof(T)));
  }
  return bit_cast<Fetched<T>>(word);
}

// Keeps words in registers, which the compiler would otherwise work out again in every turn of a
// loop.
template <class... Words>
MILLRACE_DEVICE void keep(Words&... words) {
  const auto hide = [](auto& word) { asm volatile("" : "+r"(word)); };
  (hide(words), ...);
}

// items[i] for a run-time i of at least kFirst, without moving the array out of its registers.
template <int kFirst = 0, class Item, size_t kSize>
MILLRACE_DEVICE Item pick(const std::array<Item, kSize>& items, int i) {
  Item item = items[kFirst];
  MILLRACE_UNROLL
  for (int k = kFirst + 1; k < static_cast<int>(kSize); ++k) item = i == k ? items[k] : item;
  return item;
}

// Strided, in bytes.
struct Layout {
  Address data = 0;
  i64 batch = 0;
  i64 channel = 0;
  std::array<i64, 3> axis{};

  Layout(const Strided<std::byte>& elements, int element_bytes)
      : data(reinterpret_cast<Address>(elements.data)),
        batch(elements.batch * element_bytes),
        channel(elements.channel * element_bytes) {
    for (int a = 0; a < 3; ++a) axis[a] = elements.axis[a] * element_bytes;
  }

  // Of a batch of images.
  explicit Layout(const View& view) : Layout(images_of<std::byte>(view), view.element_bytes) {}

  // Whether every pixel or point starts at a multiple of `bytes`.
  [[nodiscard]] bool is_aligned_to(int bytes) const {
    return (data | batch | axis[0] | axis[1] | axis[2]) % bytes == 0;
  }

  // Whether each run of `width` channels is one aligned vector.
  template <class T>
  [[nodiscard]] bool has_vectors(int width) const {
    return channel == sizeof(T) && is_aligned_to(std::min(width, kVecSize<T>) * sizeof(T));
  }

  [[nodiscard]] i64 bytes_of(const Index& step) const {
    return step[0] * axis[0] + step[1] * axis[1] + step[2] * axis[2];
  }

  [[nodiscard]] MILLRACE_DEVICE Address start(u32 image, u32 first_channel = 0) const {
    return advance(data + image * batch, first_channel, channel);
  }

  template <int kRank>
  [[nodiscard]] MILLRACE_DEVICE Address at(Address start, const Index& index) const {
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) start = advance(start, index[a], axis[a]);
    return start;
  }
};

// The images that are sampled. Their layout starts kLead pixels early along each axis, which makes
// the index of every footprint's first tap positive.
struct Source : Layout {
  static constexpr int kLead = 8;

  i64 lead;  // in bytes

  explicit Source(const View& view) : Layout(view), lead(bytes_of({kLead, kLead, kLead})) {
    data -= lead;
  }

  // Of a copy in which each element has become so many.
  [[nodiscard]] Source widened(int width) const {
    Source wide = *this;
    for (i64* bytes : {&wide.channel, &wide.axis[0], &wide.axis[1], &wide.axis[2], &wide.lead})
      *bytes *= width;
    return wide;
  }

  // The address of the first tap, which may lie outside the image.
  template <int kRank, int kTaps, class R>
  [[nodiscard]] MILLRACE_DEVICE Address corner(Address start,
                                               const Footprint<R, kRank, kTaps>& footprint) const {
    Index first{};
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) first[a] = footprint[a].first + kLead;
    return at<kRank>(start, first);
  }
};

}  // namespace millrace::sample
