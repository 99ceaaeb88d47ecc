// Each pixel's points, as a chain in global memory.
#pragma once

#include "../pool_sums.cuh"
#include "plan.h"

namespace millrace::sample {

// A link is a point's number within its image, plus one. The first point to reach a pixel heads its
// chain, and the others go in behind that one, in whatever order they arrive.
inline constexpr u32 kNoLink = 0;

// A pixel with too many points for a chain is a crowd. Its head is then this, plus the crowd's
// number.
inline constexpr u32 kCrowded = 1U << 31;

// Pixels and points are numbered through the batch.
template <class T>
struct Links {
  Linking plan;
  u32* crowd_count;
  u32* heads;         // of each pixel
  u32* nexts;         // of each point
  u32* followers;     // how many, for each point that heads a chain
  u32* exponents;     // of the largest finite gradient, for each group of channels in each crowd
  u32* point_pixels;  // or kNoPixel
  u32* crowd_pixels;
  PoolSums<T> sums;  // of the crowds

  Links(const Linking& linking, const Context& context)
      : plan(linking),
        crowd_count(context.at(linking.crowd_count)),
        heads(context.at(linking.heads)),
        nexts(context.at(linking.nexts)),
        followers(context.at(linking.followers)),
        exponents(context.at(linking.exponents)),
        point_pixels(context.at(linking.point_pixels)),
        crowd_pixels(context.at(linking.crowd_pixels)),
        sums(linking.rows, context) {}

  // Turns an array for all the points into one for the links of an image.
  [[nodiscard]] MILLRACE_DEVICE u32* by_link(u32* array, u32 image) const {
    return array + image * plan.points - 1;
  }

  [[nodiscard]] MILLRACE_DEVICE u32* exponents_of(u32 group) const {
    return exponents + group * plan.crowds.most;
  }
};

}  // namespace millrace::sample
