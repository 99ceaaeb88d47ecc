// Clearing a tile of the images' gradient that no point touches, as most are when zooming out.
#pragma once

#include "survey.cuh"
#include "zeros.cuh"

namespace millrace::sample {

// A few lanes take each run. Where runs hold all the channels, the lanes come from all the groups'
// blocks.
template <class T>
MILLRACE_DEVICE void clear_tile(const Backward<T>& call, const TileBox& box, u32 group) {
  const Blanks& blanks = call.blanks;
  const Tiles& tiles = call.tiles;
  const Layout& to = call.grad_input;
  const u32 channels = call.problem.channels;
  const u32 held = tiles.depth << tiles.lane_bits;
  const u32 first_plane = blanks.has_pixels ? 0 : group * held;
  const u32 planes = blanks.has_pixels ? 1 : min(held, channels - first_plane);
  const Address corner = to.at<3>(to.start(box.image, first_plane), box.origin);
  u64 run_bytes = sizeof(T) * (blanks.has_pixels ? channels : 1);
  MILLRACE_UNROLL
  for (int a = 0; a < 3; ++a) run_bytes *= a < blanks.axes ? box.extent[a] : 1;

  const u32 step = blockDim.x * (blanks.has_pixels ? tiles.groups.value : 1);
#pragma unroll 1
  for (u32 i = threadIdx.x + (blanks.has_pixels ? group * blockDim.x : 0);; i += step) {
    const auto [run, lane] = blanks.lanes.divmod(i);
    const auto [plane, number] = blanks.runs.divmod(run);
    if (plane >= planes) return;
    const Index index = blanks.starts.template index_of<3>(number);
    if (index[0] >= box.extent[0] || index[1] >= box.extent[1] || index[2] >= box.extent[2])
      continue;
    clear_run<T>(to.at<3>(advance(corner, plane, to.channel), index), run_bytes, lane,
                 blanks.lanes.value);
  }
}

}  // namespace millrace::sample
