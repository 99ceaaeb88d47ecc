// Holding whole planes in shared memory.
//
// A warp's load from global memory costs a look-up for each cache line that it touches: up to 32
// for a scattered grid, and 16 for a turned one. Shared memory serves it in one to four cycles.
#pragma once

#include "../core/async_copy.cuh"
#include "addressing.cuh"
#include "plan.h"

namespace millrace::sample {

// Of images whose planes are dense, and follow each other.
template <class T>
struct ResidentPlanes : Residence {
  static constexpr int kVectorBytes = 16;

  int pixels;
  Layout input;

  ResidentPlanes(const Problem& problem, const Residence& residence, const View& input)
      : Residence(residence), pixels(static_cast<int>(volume(problem.source))), input(input) {}

  [[nodiscard]] LaunchShape shape() const {
    return {blocks, round_up(static_cast<int>(slots.value) * lanes, kWarpSize),
            sizeof(T) * pixels * channels + kVectorBytes};
  }

  // Starts copying `count` planes. They land as far from a vector's boundary as they lie, and that
  // many elements is returned.
  MILLRACE_DEVICE int stage(int image, int first_channel, int count) const {
    const Address start = input.start(image, first_channel);
    const int skew = static_cast<int>(start % kVectorBytes / sizeof(T));
    const T* from = static_cast<const T*>(__cvta_global_to_generic(start));
    T* to = dynamic_shared<T>() + skew;
    const int elements = count * pixels;
    const int head = min((kVecSize<T> - skew) % kVecSize<T>, elements);
    const int tail = elements - (elements - head) % kVecSize<T>;
    const int thread = static_cast<int>(threadIdx.x);
#pragma unroll 1
    for (int i = head + thread * kVecSize<T>; i < tail; i += blockDim.x * kVecSize<T>) {
      copy_async<kVectorBytes>(to + i, from + i);
    }
    commit_copies();
    const int loose = thread < head ? thread : tail + thread - head;
    if (loose < elements) to[loose] = from[loose];
    return skew;
  }

  // Every thread of the block must call this.
  MILLRACE_DEVICE void wait() const {
    wait_for_copies();
    __syncthreads();
  }
};

}  // namespace millrace::sample
