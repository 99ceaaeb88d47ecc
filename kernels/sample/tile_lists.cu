#include "tile_lists.cuh"

namespace millrace::sample {
namespace {

constexpr int kThreads = 256;

// A kernel, and no memset, so that the first pass can overlap it.
__global__ void __launch_bounds__(kThreads) clear_words(uint4* words, i64 count) {
  admit_next_kernel();
  const i64 i = i64{blockIdx.x} * kThreads + threadIdx.x;
  if (i < count) words[i] = {};
}

}  // namespace

Status clear_lists(const GridSampleBackwardPlan& plan, const Context& context) {
  const auto count =
      static_cast<i64>((plan.claimed_pages.offset - plan.claims.offset) / sizeof(uint4));
  return launch(context, clear_words, {ceil_div(count, kThreads), kThreads},
                reinterpret_cast<uint4*>(context.at(plan.claims)), count);
}

}  // namespace millrace::sample
