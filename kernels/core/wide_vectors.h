// Lets the CPU path's loops use AVX2 where the processor has it, in a library built for any x86-64.
#pragma once

// Promises that no iteration of the next loop reads what another writes.
#ifdef __clang__
#define MILLRACE_INDEPENDENT
#else
#define MILLRACE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace millrace {

inline constexpr int kWideVectorBytes = 32;

// For the loops that the compiler does not vectorise well by itself. One lane is a plain number.
template <class T, int kLanes>
struct VectorOf {
  using Type [[gnu::vector_size(kLanes * sizeof(T))]] = T;
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};

// Takes a copy of `body`, so the compiler knows that no store changes what it has captured.
#ifdef __x86_64__
template <class Body>
[[gnu::target("avx2,fma"), gnu::flatten]] void call_with_avx2(const Body body) {
  body();
}
#endif

// Calls body(). Its results are the same either way, since the compiler fuses only std::fma.
template <class Body>
void with_wide_vectors(const Body& body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return call_with_avx2(body);
#endif
  body();
}

}  // namespace millrace
