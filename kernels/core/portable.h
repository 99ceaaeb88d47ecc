// What lets one function serve both the CPU and the CUDA path.
#pragma once

#include <bit>
#include <cstdint>

#ifdef __CUDACC__
#define MILLRACE_HOST_DEVICE __host__ __device__ __forceinline__
#define MILLRACE_DEVICE __device__ __forceinline__
#else
#define MILLRACE_HOST_DEVICE inline
#endif

// Asks the device compiler to unroll the next loop; the host compiler decides for itself.
#ifdef __CUDA_ARCH__
#define MILLRACE_UNROLL _Pragma("unroll")
#else
#define MILLRACE_UNROLL
#endif

namespace millrace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::uint64_t;

inline constexpr int kWarpSize = 32;
// The least that a GPU's memory moves: a shorter gap is read along with its neighbours.
inline constexpr int kSectorBytes = 32;

// a / b rounded up, for a >= 0 and b > 0.
template <class A, class B>
MILLRACE_HOST_DEVICE constexpr auto ceil_div(A a, B b) {
  return (a + b - 1) / b;
}

template <class A, class B>
MILLRACE_HOST_DEVICE constexpr auto round_up(A a, B multiple) {
  return ceil_div(a, multiple) * multiple;
}

// The length of the fewest equal pieces, of at most `most`, that cover `size`.
template <class A, class B>
constexpr A even_piece(A size, B most) {
  return static_cast<A>(ceil_div(size, ceil_div(size, most)));
}

// Zero for any n up to 1.
constexpr int ceil_log2(int64_t n) {
  return n > 1 ? static_cast<int>(std::bit_width(static_cast<uint64_t>(n - 1))) : 0;
}

// By value: given a reference into memory, nvcc would copy it a byte at a time.
template <class To, class From>
MILLRACE_HOST_DEVICE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

MILLRACE_HOST_DEVICE bool is_aligned(const void* pointer, std::uintptr_t bytes) {
  return reinterpret_cast<std::uintptr_t>(pointer) % bytes == 0;
}

}  // namespace millrace
