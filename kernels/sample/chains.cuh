// grid_sample_backward for nearest, where images are small.
//
// A block holds an image's gradients for a group of channels, and chains each pixel's points
// together, in order. A thread then follows a chain and adds up its gradients in f64, as the CPU
// does. That takes no atomics and no scale.
#pragma once

#include "../core/launch.cuh"
#include "survey.cuh"
#include "zeros.cuh"

namespace millrace::sample {

// In shared memory, for one image.
template <class T>
class PixelChains {
 public:
  static constexpr u16 kEnd = static_cast<u16>(kNoPixel);

  MILLRACE_DEVICE PixelChains(const Chains& plan, void* memory)
      : plan_(plan),
        links_(static_cast<Link*>(memory)),
        heads_(reinterpret_cast<u16*>(links_ + plan.points)) {}

  // Every thread of the block must call this.
  template <int kRank>
  MILLRACE_DEVICE void build(const Backward<T>& call, u32 image) const {
#pragma unroll 1
    for (u32 pixel = threadIdx.x; pixel < plan_.pixels; pixel += blockDim.x) heads_[pixel] = kEnd;
#pragma unroll 1
    for (u32 first = warp_id() * kWarpSize; first < plan_.points; first += blockDim.x) {
      const u32 number = first + lane_id();
      const bool exists = number < plan_.points;
      const std::array from{call.grid.start(image) + u64{number} * plan_.steps.grid};
      const auto point = call.grid.template read<kRank>(from, exists ? 1 : 0)[0];
      const Link link =
          link_in_warp(first, exists ? pixel_of<kRank>(call, point, 0, number) : kEnd);
      if (exists) links_[number] = link;
    }
    __syncthreads();
    if (warp_id() == 0) join_pieces();
    __syncthreads();
  }

  [[nodiscard]] MILLRACE_DEVICE u32 first(u32 pixel) const { return heads_[pixel]; }
  [[nodiscard]] MILLRACE_DEVICE u32 after(u32 point) const { return links_[point].next; }

 private:
  // The points that a warp has in one pixel are a piece of its chain. Until the pieces are joined,
  // the last point of each names the pixel, and leads back to the first.
  struct alignas(4) Link {
    u16 next;
    u16 pixel;
  };
  static_assert(sizeof(Link) == Chains::kPointBytes);

  static MILLRACE_DEVICE Link link_in_warp(u32 first, u16 pixel) {
    const u32 peers = __match_any_sync(kFullWarp, pixel);
    const u32 later = peers & ~1U << lane_id();
    return {static_cast<u16>(first + __ffs(later != 0 ? later : peers) - 1),
            later != 0 ? kEnd : pixel};
  }

  // Each goes in front of the later ones.
  MILLRACE_DEVICE void join_pieces() const {
#pragma unroll 1
    for (u32 end = round_up(plan_.points, kWarpSize); end > 0; end -= kWarpSize) {
      if (const u32 number = end - kWarpSize + lane_id(); number < plan_.points) {
        const Link link = links_[number];
        if (link.pixel != kEnd) links_[number].next = std::exchange(heads_[link.pixel], link.next);
      }
      __syncwarp();
    }
  }

  const Chains& plan_;
  Link* links_;
  u16* heads_;
};

// Copies the gradients of an image's points in so many channels to shared memory, in their order.
template <class T>
MILLRACE_DEVICE void stage_gradients(const Chains& plan, Address from, i64 channel_stride,
                                     u32 channels, T* staged) {
  constexpr int kInFlight = tuning::kStagedInFlight;
  const u32 all = plan.points * plan.channels;
#pragma unroll 1
  for (u32 first = threadIdx.x; first < all; first += kInFlight * blockDim.x) {
    std::array<Fetched<T>, kInFlight> fetched;
    MILLRACE_UNROLL
    for (int k = 0; k < kInFlight; ++k) {
      const auto [point, channel] = plan.staging.split(first + k * blockDim.x);
      fetched[k] = load_if<T, Fetched<T>>(
          point < plan.points && channel < channels,
          advance(from + u64{point} * plan.steps.grad_output, channel, channel_stride));
    }
    MILLRACE_UNROLL
    for (int k = 0; k < kInFlight; ++k) {
      if (const u32 i = first + k * blockDim.x; i < all) staged[i] = element_of<T>(fetched[k]);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(tuning::kChainThreads)
    sum_chains(const __grid_constant__ Backward<T> call, const __grid_constant__ Chains plan,
               const Zeros zeros) {
  const auto [image, group] = plan.groups.divmod(blockIdx.x);
  const u32 first_channel = group * plan.channels;
  const u32 channels = min(plan.channels, call.problem.channels - first_channel);
  T* staged = dynamic_shared<T>();
  stage_gradients(plan, call.grad_output.start(image, first_channel), call.grad_output.channel,
                  channels, staged);
  zeros.write();
  const PixelChains<T> chains(plan, staged + plan.points * plan.channels);
  if (call.problem.rank == 3) {
    chains.template build<3>(call, image);
  } else {
    chains.template build<2>(call, image);
  }

  // A thread takes one pixel at a time, in a chunk of channels that are one for each lane apart.
  // Warps change places in each round, or one might get a crowded pixel in all its channels.
  const Layout& to = call.grad_input;
  const Address results = to.start(image, first_channel);
  const u32 lanes = plan.lanes.value;
#pragma unroll 1
  for (u32 round = 0; round * blockDim.x < plan.pixels * lanes; ++round) {
    const u32 seat = (threadIdx.x + round * kWarpSize) & (blockDim.x - 1);
    const auto [pixel, lane] = plan.summing.split(round * blockDim.x + seat);
    if (pixel >= plan.pixels || lane >= min(lanes, channels)) continue;

    Chunk<f64> sums{};
#pragma unroll 1
    for (u32 point = chains.first(pixel); point != chains.kEnd; point = chains.after(point)) {
      MILLRACE_UNROLL
      for (int j = 0; j < kChunk; ++j)
        sums[j] += widen(staged[plan.staging.number_of(point, lane + j * lanes)]);
    }
    Chunk<Real<T>> values;
    MILLRACE_UNROLL
    for (int j = 0; j < kChunk; ++j) values[j] = static_cast<Real<T>>(sums[j]);
    store_chunk<T>(to.at<3>(advance(results, lane, to.channel), plan.source.index_of<3>(pixel)),
                   to.channel * lanes, plan.lanes.divide(channels - 1 - lane) + 1, values);
  }
}

// `grad_grid` is cleared too, unless it is left out.
template <class T>
Status sum_nearest(const Backward<T>& call, const Chains& plan, const View& grad_grid,
                   const Context& context) {
  return launch(context, sum_chains<T>, {plan.blocks, plan.threads, plan.shared_bytes}, call, plan,
                Zeros(grad_grid, plan.blocks));
}

}  // namespace millrace::sample
