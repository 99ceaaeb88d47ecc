#include "tile_lists.cuh"

namespace millrace::sample {
namespace {

constexpr int kThreads = 512;

// A tile is crowded if it has a second page, so blocks look through the claimed pages for those.
__global__ void __launch_bounds__(kThreads)
    claim_merged_sums(const Problem problem, const Tiles tiles, const TileLists lists,
                      int words_per_sum) {
  __shared__ u64 start;
  for (u32 claim = blockIdx.x; claim < lists.claims->pages; claim += gridDim.x) {
    const auto name = bit_cast<PageName>(lists.page_keys[lists.claimed_pages[claim]]);
    if (name.page != 1) continue;
    const i64 sums = volume(box_of(problem, tiles, name.tile).extent) * problem.channels;
    const i64 words = sums * words_per_sum + tiles.groups.value;
    if (threadIdx.x == 0) {
      start = atomicAdd(reinterpret_cast<unsigned long long*>(&lists.claims->merged_words), words);
      lists.records[name.tile].merged_start = start;
    }
    __syncthreads();
    for (i64 i = threadIdx.x; i < words; i += kThreads) lists.merged[start + i] = 0;
    __syncthreads();
  }
}

}  // namespace

Status clear_lists(const GridSampleBackwardPlan& plan, const Context& context) {
  const size_t bytes = plan.page_keys.offset + plan.page_keys.bytes - plan.claims.offset;
  return fill_bytes(context, context.at(plan.claims), 0, bytes);
}

Status prepare_merging(const GridSampleBackwardPlan& plan, int words_per_sum,
                       const Context& context) {
  if (plan.merged.bytes == 0) return {};
  const i64 blocks = std::min<i64>(plan.tiles.spare_pages, 4 * context.device.multiprocessors);
  return launch(context, claim_merged_sums, {blocks, kThreads}, plan.problem, plan.tiles,
                lists_of(plan, context), words_per_sum);
}

}  // namespace millrace::sample
