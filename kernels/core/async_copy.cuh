// Copies from global to shared memory that bypass the registers. Before sm_80 they are plain
// copies.
#pragma once

#include "vec.cuh"

namespace millrace {

// Starts copying kBytes (4, 8 or 16) between pointers aligned to that size.
template <int kBytes>
MILLRACE_DEVICE void copy_async(void* shared, const void* global) {
#if __CUDA_ARCH__ >= 800
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  if constexpr (kBytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(global) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(global), "n"(kBytes)
                 : "memory");
  }
#else
  *static_cast<Word<kBytes>*>(shared) = *static_cast<const Word<kBytes>*>(global);
#endif
}

// Closes this thread's current group of copies.
MILLRACE_DEVICE void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until at most kPending of this thread's closed groups are still under way.
template <int kPending = 0>
MILLRACE_DEVICE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
#endif
}

}  // namespace millrace
