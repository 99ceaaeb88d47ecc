// Wide memory accesses.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

#include "element.h"

namespace millrace {

// N elements that move in one instruction, or in several of 16 bytes.
template <class T, int N>
struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Vec {
  T items[N];

  MILLRACE_HOST_DEVICE T& operator[](int i) { return items[i]; }
  MILLRACE_HOST_DEVICE const T& operator[](int i) const { return items[i]; }
};

// How many elements the widest access moves.
template <class T>
inline constexpr int kVecSize = 16 / sizeof(T);

// The built-in type of a given width, which the cache-hinted intrinsics take.
template <size_t kBytes>
using Word = std::conditional_t<
    kBytes == 1, unsigned char,
    std::conditional_t<
        kBytes == 2, unsigned short,
        std::conditional_t<kBytes == 4, unsigned, std::conditional_t<kBytes == 8, uint2, uint4>>>>;

// In all of these the pointer is aligned to the whole vector, which is at most 16 bytes.

template <int N, class T>
MILLRACE_DEVICE Vec<T, N> load(const T* from) {
  return bit_cast<Vec<T, N>>(*reinterpret_cast<const Word<N * sizeof(T)>*>(from));
}

// For global memory that no thread of this launch writes.
template <int N, class T>
MILLRACE_DEVICE Vec<T, N> load_readonly(const T* from) {
  return bit_cast<Vec<T, N>>(__ldg(reinterpret_cast<const Word<N * sizeof(T)>*>(from)));
}

// For global memory that is read once: it is the first to leave the caches.
template <int N, class T>
MILLRACE_DEVICE Vec<T, N> load_streaming(const T* from) {
  return bit_cast<Vec<T, N>>(__ldcs(reinterpret_cast<const Word<N * sizeof(T)>*>(from)));
}

template <int N, class T>
MILLRACE_DEVICE void store(T* to, const Vec<T, N>& values) {
  *reinterpret_cast<Word<N * sizeof(T)>*>(to) = bit_cast<Word<N * sizeof(T)>>(values);
}

template <int N, class T>
MILLRACE_DEVICE void store_streaming(T* to, const Vec<T, N>& values) {
  __stcs(reinterpret_cast<Word<N * sizeof(T)>*>(to), bit_cast<Word<N * sizeof(T)>>(values));
}

// Two halves, rounded in one instruction where there is one.
template <class T>
MILLRACE_DEVICE u32 narrow_pair(f32 low, f32 high) {
#if __CUDA_ARCH__ >= 800
  u32 pair;
  if constexpr (std::is_same_v<T, f16>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
#else
  return narrow<T>(low).bits | u32{narrow<T>(high).bits} << 16;
#endif
}

// narrow() of each element.
template <class T, int N, class Wide>
MILLRACE_DEVICE Vec<T, N> narrow_each(const Vec<Wide, N>& values) {
  if constexpr (kIsHalf<T> && N % 2 == 0) {
    Vec<u32, N / 2> pairs;
    MILLRACE_UNROLL
    for (int i = 0; i < N / 2; ++i) pairs[i] = narrow_pair<T>(values[2 * i], values[2 * i + 1]);
    return bit_cast<Vec<T, N>>(pairs);
  } else {
    Vec<T, N> result;
    MILLRACE_UNROLL
    for (int i = 0; i < N; ++i) result[i] = narrow<T>(values[i]);
    return result;
  }
}

// The launch's dynamic shared memory.
template <class T>
MILLRACE_DEVICE T* dynamic_shared() {
  extern __shared__ uint4 shared_words[];
  return reinterpret_cast<T*>(shared_words);
}

// Keeps the loads before it ahead of their uses after it. Short of registers, the compiler would
// wait for some before it starts the rest.
MILLRACE_DEVICE void finish_issuing_loads() { __syncwarp(__activemask()); }

}  // namespace millrace
