// Addresses in global memory, in bytes and 64 bits wide whatever the tensor's size or strides.
//
// These kernels run out of issue slots before they run out of bandwidth, and left to itself the
// compiler spends half of them on addresses: it sign-extends indices, scales strides, and forms
// each address anew under each load's predicate. Steps written in PTX cost two instructions and
// stay put.
#pragma once

#include "../core/launch.cuh"
#include "../core/vec.cuh"
#include "problem.h"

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

// How a warp's addresses lie. A near load that misses brings the whole line to L2, since a warped
// row reads one in several pieces at different times. A scattered one has no use for the rest.
enum class Spread : u8 { kNear, kScattered };

// The value at an address that no thread writes, or zeros, with no access, if it is not wanted. A
// Value narrower than a word may be returned as a Result of a word, in its low bits.
template <class Value, class Result = Value, Spread kSpread = Spread::kNear>
MILLRACE_DEVICE Result load_if(bool is_wanted, Address address) {
#define MILLRACE_LOAD_IF(flag, instruction, ...)                                                 \
  if constexpr (kSpread == Spread::kNear) {                                                      \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, " flag                                          \
                 ", 0; @p ld.global.nc.L2::128B" instruction "; }"                               \
                 : __VA_ARGS__                                                                   \
                 : "l"(address), "r"(u32{is_wanted}));                                           \
  } else {                                                                                       \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, " flag ", 0; @p ld.global.nc" instruction "; }" \
                 : __VA_ARGS__                                                                   \
                 : "l"(address), "r"(u32{is_wanted}));                                           \
  }
  if constexpr (sizeof(Value) > 16) {
    using Half = Vec<u32, 4>;
    return bit_cast<Value>(std::array{load_if<Half, Half, kSpread>(is_wanted, address),
                                      load_if<Half, Half, kSpread>(is_wanted, address + 16)});
  } else if constexpr (sizeof(Value) == 16) {
    Vec<u32, 4> w{};
    MILLRACE_LOAD_IF("%5", ".v4.u32 {%0, %1, %2, %3}, [%4]", "+r"(w[0]), "+r"(w[1]), "+r"(w[2]),
                     "+r"(w[3]))
    return bit_cast<Value>(w);
  } else if constexpr (sizeof(Value) == 8) {
    u64 word = 0;
    MILLRACE_LOAD_IF("%2", ".u64 %0, [%1]", "+l"(word))
    return bit_cast<Value>(word);
  } else {
    u32 word = 0;
    if constexpr (sizeof(Value) == 4) {
      MILLRACE_LOAD_IF("%2", ".u32 %0, [%1]", "+r"(word))
    } else if constexpr (sizeof(Value) == 2) {
      MILLRACE_LOAD_IF("%2", ".u16 %0, [%1]", "+r"(word))
    } else {
      MILLRACE_LOAD_IF("%2", ".u8 %0, [%1]", "+r"(word))
    }
    return bit_cast<Result>(static_cast<Word<sizeof(Result)>>(word));
  }
#undef MILLRACE_LOAD_IF
}

template <class Value>
MILLRACE_DEVICE Value load_at(Address address) {
  return load_if<Value>(true, address);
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

template <class T>
MILLRACE_DEVICE Real<T> value_of(Fetched<T> fetched) {
  return widen(element_of<T>(fetched));
}

template <class Value>
MILLRACE_DEVICE void store_at(Address address, const Value& value) {
  *static_cast<Value*>(__cvta_global_to_generic(address)) = value;
}

MILLRACE_DEVICE u32 shared_address(const void* pointer) {
  return static_cast<u32>(__cvta_generic_to_shared(pointer));
}

template <class Value>
MILLRACE_DEVICE Value* shared_at(u32 address) {
  return static_cast<Value*>(__cvta_shared_to_generic(address));
}

// Keeps words in registers, which the compiler would otherwise work out again in every turn of a
// loop.
template <class... Words>
MILLRACE_DEVICE void keep(Words&... words) {
  const auto hide = [](auto& word) { asm volatile("" : "+r"(word)); };
  (hide(words), ...);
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

}  // namespace millrace::sample
