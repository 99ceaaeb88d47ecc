// Addresses and accesses that the compiler must leave as they are written.
#pragma once

#include "../core/vec.cuh"

namespace millrace::resize {

// pointer + offset, as one instruction. The compiler takes any plainer form apart, to share its
// product or its sum with other addresses, and then spends two or three on each.
template <class T>
MILLRACE_DEVICE T* advance(T* pointer, int offset) {
  T* result;
  asm("{ .reg .s32 low, high;"
      "  mov.b64 {low, high}, %1;"
      "  mad.lo.cc.s32 low, %2, %3, low;"
      "  madc.hi.s32 high, %2, %3, high;"
      "  mov.b64 %0, {low, high}; }"
      : "=l"(result)
      : "l"(pointer), "r"(offset), "n"(sizeof(T)));
  __builtin_assume(__isGlobal(result));
  return result;
}

// What a load of kBytes fills. Values of 16 bits would take an instruction each to clear.
template <size_t kBytes>
using Registers = Word<(kBytes < 4 ? 4 : kBytes)>;

template <size_t kBytes>
MILLRACE_DEVICE Registers<kBytes> load_registers(const void* from) {
  if constexpr (kBytes == 2) {
    u32 value;
    asm volatile("ld.global.nc.u16 %0, [%1];" : "=r"(value) : "l"(__cvta_generic_to_global(from)));
    return value;
  } else {
    return __ldg(static_cast<const Word<kBytes>*>(from));
  }
}

MILLRACE_DEVICE uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// A read that is not moved into a branch that uses it, so that several can be under way at once.
MILLRACE_DEVICE uint4 load_shared_word(uint32_t address) {
  uint4 word;
  asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
               : "r"(address));
  return word;
}

}  // namespace millrace::resize
