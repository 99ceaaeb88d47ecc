// Transposes a small matrix in place, whatever its shape, in one block that holds all of it.
#include <bit>

#include "../core/divisor.h"
#include "../core/launch.cuh"
#include "../core/vec.cuh"
#include "kernels.h"
#include "tuning.h"

namespace millrace::permute {
namespace {

struct SmallMatrix {
  void* data;
  Divisor rows;
  u32 cols;
  u32 words;
  int word_bits;  // an element that is less aligned than it is wide has several words
};

// Padding keeps a column out of a single bank.
MILLRACE_HOST_DEVICE u32 place_of(u32 word) { return word + word / kWarpSize; }

template <int kBytes>
__global__ void __launch_bounds__(kTurningThreads) turn_kernel(const SmallMatrix matrix) {
  auto* words = static_cast<Word<kBytes>*>(matrix.data);
  auto* shared = dynamic_shared<Word<kBytes>>();
#pragma unroll 4
  for (u32 i = threadIdx.x; i < matrix.words; i += kTurningThreads) shared[place_of(i)] = words[i];
  __syncthreads();
#pragma unroll 4
  for (u32 i = threadIdx.x; i < matrix.words; i += kTurningThreads) {
    const auto [col, row] = matrix.rows.divmod(i >> matrix.word_bits);
    const u32 first = (row * matrix.cols + col) << matrix.word_bits;
    words[i] = shared[place_of(first + i % (1U << matrix.word_bits))];
  }
}

}  // namespace

Status turn_in_one_block(const View& matrix, const Context& context) {
  const int element_bits = std::countr_zero(static_cast<unsigned>(matrix.element_bytes));
  const int bits = std::min(element_bits, std::countr_zero(std::bit_cast<uintptr_t>(matrix.data)));
  const SmallMatrix small{.data = matrix.data,
                          .rows = Divisor(matrix.shape[0]),
                          .cols = static_cast<u32>(matrix.shape[1]),
                          .words = static_cast<u32>(matrix.count() << (element_bits - bits)),
                          .word_bits = element_bits - bits};
  const auto kernel = with_width(1 << bits, [](auto bytes) { return turn_kernel<bytes.value>; });
  return launch(context, kernel, {1, kTurningThreads, size_t{place_of(small.words)} << bits},
                small);
}

}  // namespace millrace::permute
