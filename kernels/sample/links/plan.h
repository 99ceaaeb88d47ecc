// The plan for nearest's gradient where pixels are wide, and points are fewer.
//
// link_points.cuh chains each pixel's points together in global memory. sum_links.cuh then clears
// the gradient in the order of its memory, and writes the chains' sums over the zeros while those
// are still in the cache. Pixels with too many points for a chain are left to crowds.cuh.
#pragma once

#include "../../core/divisor.h"
#include "../pool_rows.h"
#include "../problem.h"

namespace millrace::sample {

// How the gradient is cut into slices: a stretch of an image's pixels, in a group of channels.
struct Slices {
  i64 count = 0;
  bool has_pixels = false;  // a slice is one run of memory; otherwise each of its channels is
  u32 pixels = 0;
  u32 channels = 0;
  u32 pixel_step = 0;  // in bytes
  Divisor stretches;   // in an image
  Divisor groups;
  Divisor plane_lanes;  // that clear a channel's run
  Divisor chunks;       // of a slice's channels
  Divisor apart;        // from each channel of a chunk to the next
};

// How warps take turns to look for the points of crowded pixels.
struct Crowds {
  u32 blocks = 0;
  u32 draining_blocks = 0;
  u32 turns = 0;
  u32 points = 0;       // in a turn
  int lane_bits = 0;    // threads that share a point
  Divisor stretches;    // of that many points, in an image
  Divisor groups;       // of channels
  u32 most = 0;         // crowded pixels
  u32 spread_rows = 0;  // of the pool, that a few crowds share out
};

struct Linking {
  // Of one image.
  u32 points = 0;
  Divisor pixels;
  Divisor linking_blocks;

  PointSteps steps;
  Slices slices;
  Crowds crowds;

  // See Links. From here up to point_pixels, the workspace starts as zeros.
  Slot<u32> crowd_count;
  Slot<u32> heads, nexts, followers, exponents;
  Slot<u32> point_pixels, crowd_pixels;
  PoolRows rows;
};

}  // namespace millrace::sample
