// Chaining each pixel's points together. The same pass clears the grid's gradient.
#pragma once

#include "../streaks.cuh"
#include "../survey.cuh"
#include "../zeros.cuh"
#include "links.cuh"

namespace millrace::sample {

// Neighbouring points on one pixel are a streak, and its leader adds them to the chain at once.
template <class T, int kRank>
__global__ void __launch_bounds__(tuning::kLinkThreads)
    link_points(const __grid_constant__ Backward<T> call, const __grid_constant__ Links<T> links,
                const Zeros zeros) {
  using tuning::kLinkThreads, tuning::kLongestChain;
  constexpr int kPoints = tuning::kLinkedPoints;
  using PerPoint = std::array<u32, kPoints>;
  const Linking& plan = links.plan;
  const auto [image, part] = plan.linking_blocks.divmod(blockIdx.x);
  const auto number = [first = part * kPoints * kLinkThreads + threadIdx.x](int k) {
    return first + k * kLinkThreads;
  };
  const auto own_link = [&](int k) { return number(k) + 1; };
  admit_next_kernel();

  // Find the pixels. Past the end of the image, a thread reads the last point again.
  std::array<Address, kPoints> from;
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k)
    from[k] = call.grid.start(image) + u64{min(number(k), plan.points - 1)} * plan.steps.grid;
  const auto points = call.grid.template read<kRank>(from, kPoints);
  zeros.write();
  PerPoint pixels;
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    const bool exists = number(k) < plan.points;
    pixels[k] = exists ? pixel_of<kRank>(call, points[k], image, number(k)) : kNoPixel;
    if (exists) links.by_link(links.point_pixels, image)[own_link(k)] = pixels[k];
  }

  // Each leader tries to head its chain, while its streak links itself up.
  wait_for_kernel_ahead();
  u32* nexts = links.by_link(links.nexts, image);
  PerPoint lengths;
  PerPoint heads{};
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    const Streaks streaks(pixels[k]);
    const bool touches = pixels[k] != kNoPixel;
    lengths[k] = touches && streaks.leads() ? streaks.length() : 0;
    if (lengths[k] > 0) heads[k] = atomicCAS(links.heads + pixels[k], kNoLink, own_link(k));
    if (touches && !streaks.leads()) nexts[own_link(k)] = own_link(k) + 1;
  }
  __syncwarp();  // the leader will replace the link of its streak's last point

  // The rest of a streak goes in behind the head, unless it makes a crowd by itself. The followers
  // of a pixel reach their limit only once, whatever the order, and that streak declares the crowd.
  PerPoint added;
  PerPoint before{};
  PerPoint behind{};
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    const u32 skipped = heads[k] == kNoLink ? 1 : 0;
    added[k] = lengths[k] > 0 && heads[k] < kCrowded ? lengths[k] - skipped : 0;
    if (added[k] == 0) continue;
    const u32 head = skipped > 0 ? own_link(k) : heads[k];
    const u32 first = own_link(k) + skipped;
    before[k] = atomicAdd(links.by_link(links.followers, image) + head, added[k]);
    if (added[k] < kLongestChain) behind[k] = atomicExch(nexts + head, first);
    if (added[k] > 1) nexts[first] = first + 1;
  }
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    if (added[k] == 0) continue;
    nexts[own_link(k) + lengths[k] - 1] = behind[k];
    if (before[k] < kLongestChain && before[k] + added[k] >= kLongestChain) {
      const u32 crowd = atomicAdd(links.crowd_count, 1);
      links.crowd_pixels[crowd] = pixels[k];
      atomicExch(links.heads + pixels[k], kCrowded + crowd);
    }
  }
}

}  // namespace millrace::sample
