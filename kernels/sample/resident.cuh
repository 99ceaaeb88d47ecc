// Holding whole planes in shared memory.
//
// A warp's load from global memory costs a look-up for each cache line that it touches: up to 32
// for a scattered grid, and 16 for a turned one. Shared memory serves it in one to four cycles.
#pragma once

#include "../core/async_copy.cuh"
#include "window.cuh"

namespace millrace::sample {

// Of images whose planes are dense, and follow each other.
template <class T>
struct ResidentPlanes : Residence {
  static constexpr int kVectorBytes = 16;

  Divisor pixels;
  Layout input;

  ResidentPlanes(const Problem& problem, const Residence& residence, const View& input)
      : Residence(residence), pixels(volume(problem.source)), input(input) {}

  [[nodiscard]] LaunchShape shape() const {
    return {blocks, round_up(static_cast<int>(slots.value) * lanes, kWarpSize),
            sizeof(T) * pixels.value * channels + kVectorBytes};
  }

  // Starts copying `count` planes. They land as far from a vector's boundary as they lie, and that
  // many elements is returned.
  MILLRACE_DEVICE int stage(int image, int first_channel, int count) const {
    const Address start = input.start(image, first_channel);
    const int skew = static_cast<int>(start % kVectorBytes / sizeof(T));
    const T* from = static_cast<const T*>(__cvta_global_to_generic(start));
    T* to = dynamic_shared<T>() + skew;
    const int elements = count * static_cast<int>(pixels.value);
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

  // Copies them in sheaves of kWovenPlanes, a pixel of which is one vector. Zeros fill the last.
  MILLRACE_DEVICE void weave(int image, int first_channel, int count) const {
    using tuning::kWovenPixels, tuning::kWovenPlanes;
    using Pixel = Vec<T, kWovenPlanes>;
    const Address start = input.start(image, first_channel);
    const u32 all_pixels = ceil_div(count, kWovenPlanes) * pixels.value;
#pragma unroll 1
    for (u32 first = threadIdx.x; first < all_pixels; first += kWovenPixels * blockDim.x) {
      std::array<Vec<Fetched<T>, kWovenPlanes>, kWovenPixels> fetched;
      MILLRACE_UNROLL
      for (int k = 0; k < kWovenPixels; ++k) {
        const auto [sheaf, pixel] = pixels.divmod(first + k * blockDim.x);
        const u32 plane = sheaf * kWovenPlanes;
        fetched[k] =
            fetch_chunk<T, kWovenPlanes>(start + (plane * pixels.value + pixel) * sizeof(T),
                                         input.channel, count - static_cast<int>(plane));
      }
      MILLRACE_UNROLL
      for (int k = 0; k < kWovenPixels; ++k) {
        const u32 i = first + k * blockDim.x;
        if (i < all_pixels) dynamic_shared<Pixel>()[i] = elements_of<T>(fetched[k]);
      }
    }
  }

  // Every thread of the block must call this.
  MILLRACE_DEVICE void wait() const {
    wait_for_copies();
    __syncthreads();
  }
};

}  // namespace millrace::sample
