// The copy without tiles: consecutive threads take consecutive elements of the output, and each
// finds its own in the input. That is the quickest way for long rows that stay whole, for wide
// elements that stay near each other or in order, for an input so scattered that no two short rows
// share a sector, and for a copy so small that only latency counts.
#include "../core/divisor.h"
#include "../core/launch.cuh"
#include "../core/vec.cuh"
#include "kernels.h"
#include "tuning.h"

namespace millrace::permute {
namespace {

struct Indexer {
  struct Digit {
    int64_t from;
    int64_t to;
    Divisor size;
  };

  uint32_t count;
  uint32_t lead;  // idle threads at the start, so that warps write whole lines
  int rank;
  Digit digits[kMaxLaunchAxes];
};

template <int kBytes, int kItems = direct_items(kBytes)>
__global__ void __launch_bounds__(kDirectThreads)
    direct_kernel(const std::byte* from, std::byte* to, const __grid_constant__ Indexer indexer) {
  const uint32_t first = blockIdx.x * (kDirectThreads * kItems) + threadIdx.x - indexer.lead;
  uint32_t rest[kItems];
  const std::byte* sources[kItems];
  std::byte* targets[kItems];
  MILLRACE_UNROLL
  for (int i = 0; i < kItems; ++i) {
    rest[i] = min(first + i * kDirectThreads, indexer.count - 1);
    sources[i] = from;
    targets[i] = to;
  }
#pragma unroll 1
  for (int axis = 0; axis < indexer.rank; ++axis) {
    const Indexer::Digit& digit = indexer.digits[axis];
    MILLRACE_UNROLL
    for (int i = 0; i < kItems; ++i) {
      const auto [outer, position] = digit.size.divmod(rest[i]);
      rest[i] = outer;
      sources[i] += position * digit.from;
      targets[i] += position * digit.to;
    }
  }

  Word<kBytes> items[kItems];
  MILLRACE_UNROLL
  for (int i = 0; i < kItems; ++i) {
    items[i] = __ldg(reinterpret_cast<const Word<kBytes>*>(sources[i]));
  }
  MILLRACE_UNROLL
  for (int i = 0; i < kItems; ++i) {
    if (first + i * kDirectThreads < indexer.count) {
      *reinterpret_cast<Word<kBytes>*>(targets[i]) = items[i];
    }
  }
}

}  // namespace

Status copy_directly(const Transfer& transfer, const Context& context) {
  const auto skew = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(transfer.to) % kLineBytes);
  Indexer indexer{.count = static_cast<uint32_t>(transfer.count()),
                  .lead = skew / transfer.element_bytes,
                  .rank = transfer.rank,
                  .digits = {}};
  for (int axis = 0; axis < transfer.rank; ++axis) {
    const auto [size, from, to] = transfer.axes[axis];
    indexer.digits[axis] = {from, to, Divisor(size)};
  }
  const auto kernel =
      with_width(transfer.element_bytes, [](auto bytes) { return direct_kernel<bytes.value>; });
  const int64_t blocks = ceil_div(transfer.count() + indexer.lead,
                                  kDirectThreads * direct_items(transfer.element_bytes));
  return launch(context, kernel, {blocks, kDirectThreads}, transfer.from, transfer.to, indexer);
}

}  // namespace millrace::permute
