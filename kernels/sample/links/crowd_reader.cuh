// Finding the points of crowded pixels, with their gradients.
#pragma once

#include "../survey.cuh"
#include "links.cuh"

namespace millrace::sample {

inline constexpr u32 kNoCrowd = ~0U;

// A warp's turn: a stretch of an image's points, with a chunk of channels for each of their lanes.
template <class T>
class CrowdReader {
 public:
  static constexpr int kPoints = tuning::crowd_points(sizeof(T));

  // A point with no crowd has zeros for the rest.
  struct Round {
    std::array<u32, kPoints> crowds;
    std::array<u32, kPoints> exponents;
    std::array<Chunk<Fetched<T>>, kPoints> gradients;
  };

  // Calls visit(reader) with this warp's turns, of all that the plan's blocks share.
  template <class Visit>
  static MILLRACE_DEVICE void for_each(const Backward<T>& call, const Links<T>& links,
                                       Visit visit) {
    constexpr u32 kWarps = tuning::kLinkThreads / kWarpSize;
#pragma unroll 1
    for (u32 turn = blockIdx.x * kWarps + warp_id(); turn < links.plan.crowds.turns;
         turn += links.plan.crowds.blocks * kWarps)
      visit(CrowdReader(call, links, turn));
  }

  [[nodiscard]] MILLRACE_DEVICE int lane_bits() const { return links_.plan.crowds.lane_bits; }
  [[nodiscard]] MILLRACE_DEVICE u32 channel(int j) const {
    return first_channel_ + (j << lane_bits());
  }
  [[nodiscard]] MILLRACE_DEVICE u32* exponents() const { return links_.exponents_of(group_); }

  // Moves on to the next round with any crowd, if there is one. The whole warp calls this.
  MILLRACE_DEVICE bool fetch(Round& round) {
    const u32 abreast = kWarpSize >> lane_bits();
#pragma unroll 1
    while (next_ < end_) {
      const u32 first = next_ + (lane_id() >> lane_bits());
      const auto number = [&](int k) { return first + k * abreast; };
      next_ += kPoints * abreast;
      std::array<u32, kPoints> pixels;
      MILLRACE_UNROLL
      for (int k = 0; k < kPoints; ++k)
        pixels[k] = number(k) < end_ ? links_.point_pixels[first_point_ + number(k)] : kNoPixel;
      std::array<u32, kPoints> heads;
      bool has_crowd = false;
      MILLRACE_UNROLL
      for (int k = 0; k < kPoints; ++k) {
        heads[k] = pixels[k] != kNoPixel ? links_.heads[pixels[k]] : kNoLink;
        has_crowd |= heads[k] >= kCrowded;
      }
      if (!__any_sync(kFullWarp, has_crowd)) continue;

      MILLRACE_UNROLL
      for (int k = 0; k < kPoints; ++k) {
        const bool is_wanted = heads[k] >= kCrowded;
        round.crowds[k] = is_wanted ? heads[k] - kCrowded : kNoCrowd;
        round.exponents[k] = is_wanted ? exponents()[round.crowds[k]] : 0;
        round.gradients[k] =
            fetch_chunk<T>(gradients_ + u64{number(k)} * links_.plan.steps.grad_output,
                           call_.grad_output.channel << lane_bits(), is_wanted ? depth_ : 0);
      }
      return true;
    }
    return false;
  }

 private:
  MILLRACE_DEVICE CrowdReader(const Backward<T>& call, const Links<T>& links, u32 turn)
      : call_(call), links_(links) {
    const Crowds& plan = links.plan.crowds;
    const auto [stack, group] = plan.groups.divmod(turn);
    const auto [image, stretch] = plan.stretches.divmod(stack);
    group_ = group;
    first_channel_ = (group * kChunk << lane_bits()) + (lane_id() & ((1U << lane_bits()) - 1));
    depth_ = ((call.problem.channels - 1 - first_channel_) >> lane_bits()) + 1;
    gradients_ = call.grad_output.start(image, first_channel_);
    first_point_ = image * links.plan.points;
    next_ = stretch * plan.points;
    end_ = min(next_ + plan.points, links.plan.points);
  }

  const Backward<T>& call_;
  const Links<T>& links_;
  u32 group_;
  int first_channel_;  // this thread's; its others follow one for each lane apart
  int depth_;          // how many there are from that one on
  Address gradients_;
  u32 first_point_;  // of the image
  u32 next_;
  u32 end_;
};

}  // namespace millrace::sample
