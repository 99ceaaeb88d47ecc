// Addresses and accesses that the compiler must leave as they are written.
#pragma once

#include "../core/vec.cuh"

namespace millrace::resize {

// pointer + offset, as one step. Left to itself, the compiler adds up the offsets of a chain
// of such steps in 64 bits, at four instructions for each access.
template <class T>
MILLRACE_DEVICE T* advance(T* pointer, int offset) {
  T* result;
  asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(result) : "r"(offset), "n"(sizeof(T)), "l"(pointer));
  __builtin_assume(__isGlobal(result));
  return result;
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

// One 16-byte write. The compiler splits a plain one if its parts come from separate loads.
MILLRACE_DEVICE void store_word(void* to, uint4 word) {
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
               "r"(word.x), "r"(word.y), "r"(word.z), "r"(word.w)
               : "memory");
}

}  // namespace millrace::resize
