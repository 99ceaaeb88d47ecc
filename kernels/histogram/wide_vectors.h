// Lets the CPU path's loops use AVX2 where the processor has it, in a library built for any x86-64.
#pragma once

namespace millrace::histogram {

#ifdef __x86_64__
template <class Body>
[[gnu::target("avx2"), gnu::flatten]] void call_with_avx2(const Body& body) {
  body();
}
#endif

// Calls body(). Its results are the same either way, since AVX2 does not fuse multiply-adds.
template <class Body>
void with_wide_vectors(const Body& body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return call_with_avx2(body);
#endif
  body();
}

}  // namespace millrace::histogram
