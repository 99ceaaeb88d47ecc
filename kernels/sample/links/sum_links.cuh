// Writing the images' gradient a slice at a time: zeros first, and then the sums of its chains.
#pragma once

#include "../../core/clear.cuh"
#include "chain_sum.cuh"
#include "crowds.cuh"
#include "link_points.cuh"

namespace millrace::sample {

// The work of one block, as one of its threads sees it.
template <class T>
class Slice {
  static constexpr int kThreads = tuning::kLinkThreads;

 public:
  struct alignas(8) Chain {
    u32 pixel;  // of the slice
    u32 head;
  };

  MILLRACE_DEVICE Slice(const Backward<T>& call, const Links<T>& links, u32 number)
      : call_(call), links_(links), plan_(links.plan.slices) {
    const auto [stack, stretch] = plan_.stretches.divmod(number);
    const auto [image, group] = plan_.groups.divmod(stack);
    image_ = image;
    first_pixel_ = stretch * plan_.pixels;
    pixels_ = min(plan_.pixels, links.plan.pixels.value - first_pixel_);
    first_channel_ = group * plan_.channels;
    channels_ = min(plan_.channels, call.problem.channels - first_channel_);
    results_ = call.grad_input.start(image, first_channel_) + u64{first_pixel_} * plan_.pixel_step;
  }

  // Zeros that leave the cache first make room for the heads. But a plane's sums fill only parts of
  // sectors, which must still be there.
  MILLRACE_DEVICE void clear() const {
    const u32 bytes = pixels_ * plan_.pixel_step;
    if (plan_.has_pixels)
      return clear_run<T, /*kStreams=*/true>(results_, bytes, threadIdx.x, kThreads);
    const auto [plane, lane] = plan_.plane_lanes.divmod(threadIdx.x);
    if (plane < channels_)
      clear_run<T>(advance(results_, plane, call_.grad_input.channel), bytes, lane,
                   plan_.plane_lanes.value);
  }

  // Adds them to a list in shared memory, where neighbours stay together. Whole warps call this.
  MILLRACE_DEVICE void list_chains(Chain* chains, u32& count) const {
    constexpr int kPixels = tuning::kSlicePixels / kThreads;
    const u32* from = links_.heads + image_ * links_.plan.pixels.value + first_pixel_;
    std::array<Chain, kPixels> own;
    MILLRACE_UNROLL
    for (int k = 0; k < kPixels; ++k) {
      const u32 pixel = k * kThreads + threadIdx.x;
      own[k] = {pixel, pixel < pixels_ ? from[pixel] : kNoLink};
    }
    MILLRACE_UNROLL
    for (const Chain& chain : own) {
      const bool exists = chain.head != kNoLink && chain.head < kCrowded;
      const u32 lanes = __ballot_sync(kFullWarp, exists);
      if (lanes == 0) continue;
      const u32 start = lane_id() == 0 ? atomicAdd(&count, __popc(lanes)) : 0;
      const u32 place = __shfl_sync(kFullWarp, start, 0) + __popc(lanes & lower_lanes());
      if (exists) chains[place] = chain;
    }
  }

  // A thread takes one chunk of a chain's channels at a time. The lanes of a warp go along memory.
  MILLRACE_DEVICE void write_sums(const Chain* chains, u32 count) const {
    const Layout& from = call_.grad_output;
    const Layout& to = call_.grad_input;
    const u32 step = links_.plan.steps.grad_output;
    const Address gradients = from.start(image_, first_channel_) - step;  // by link
    const u32* nexts = links_.by_link(links_.nexts, image_);
    const u32 abreast = plan_.has_pixels ? 1 : kWarpSize;
    const u32 items = (plan_.has_pixels ? count : round_up(count, kWarpSize)) * plan_.chunks.value;
#pragma unroll 1
    for (u32 item = threadIdx.x; item < items; item += kThreads) {
      const auto [row, chunk] = plan_.chunks.divmod(plan_.has_pixels ? item : item / kWarpSize);
      const u32 place = row * abreast + (item & (abreast - 1));
      const u32 channel = plan_.has_pixels ? chunk : chunk * kChunk;
      if (place >= count || channel >= channels_) continue;

      const Chain chain = chains[place];
      const int depth = plan_.apart.divide(channels_ - 1 - channel) + 1;
      const Address first = advance(gradients, channel, from.channel);
      const auto sums = sum_chain<T>(chain.head, nexts, [&](u32 link) {
        return fetch_chunk<T>(first + u64{link} * step, from.channel * plan_.apart.value, depth);
      });
      store_chunk<T>(advance(results_ + chain.pixel * plan_.pixel_step, channel, to.channel),
                     to.channel * plan_.apart.value, depth, sums);
    }
  }

 private:
  const Backward<T>& call_;
  const Links<T>& links_;
  const Slices& plan_;
  u32 image_;
  u32 first_pixel_;
  u32 pixels_;
  u32 first_channel_;
  u32 channels_;
  Address results_;
};

// The first blocks find the scales of any crowds. The next clear their slices while the points are
// still being linked.
template <class T>
__global__ void __launch_bounds__(tuning::kLinkThreads, tuning::kResidentSlices)
    sum_links(const __grid_constant__ Backward<T> call, const __grid_constant__ Links<T> links) {
  __shared__ typename Slice<T>::Chain chains[tuning::kSlicePixels];
  __shared__ u32 count;
  admit_next_kernel();
  if (blockIdx.x < links.plan.crowds.blocks) return scale_crowds(call, links);
  if (threadIdx.x == 0) count = 0;
  __syncthreads();

  const Slice<T> slice(call, links, blockIdx.x - links.plan.crowds.blocks);
  slice.clear();
  wait_for_kernel_ahead();
  slice.list_chains(chains, count);
  __syncthreads();
  if (count > 0) slice.write_sums(chains, count);
}

// `grad_grid` is cleared too, unless it is left out.
template <class T>
Status sum_nearest(const Backward<T>& call, const Linking& plan, const View& grad_grid,
                   const Context& context) {
  const auto shape_of = [](i64 blocks) {
    return LaunchShape{.blocks = blocks, .threads = tuning::kLinkThreads, .overlaps = true};
  };
  const Links<T> links(plan, context);
  const i64 linking_blocks = i64{call.problem.batch} * plan.linking_blocks.value;
  MILLRACE_TRY(clear_between(context, plan.crowd_count, plan.point_pixels));
  MILLRACE_TRY(launch(context, call.problem.rank == 3 ? link_points<T, 3> : link_points<T, 2>,
                      shape_of(linking_blocks), call, links, Zeros(grad_grid, linking_blocks)));
  MILLRACE_TRY(
      launch(context, sum_links<T>, shape_of(plan.slices.count + plan.crowds.blocks), call, links));
  MILLRACE_TRY(launch(context, add_crowds<T>, shape_of(plan.crowds.blocks), call, links));
  return launch(context, drain_crowds<T>, shape_of(plan.crowds.draining_blocks), call, links);
}

}  // namespace millrace::sample
