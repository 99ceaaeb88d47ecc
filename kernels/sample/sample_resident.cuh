// Sampling from planes held whole in shared memory.
//
// A stack is as many of an image's planes as fit, and its points are taken a turn at a time. Unless
// a stack is a single turn, only one wave of blocks is launched, and each takes an equal run of all
// the turns. So they end together, and while some wait for their next stack, others compute.
//
// Unless points are few, a warp's are one stretch of the output. Warps drift apart here, and a
// sector that two of them write at different times costs far more than a whole one.
//
// A cubic has so many taps that it pays to weave narrow planes together as they come. One load then
// serves a tap in several channels.
#pragma once

#include "resident.cuh"
#include "sampling.cuh"

namespace millrace::sample {

// As write_round, for one point and the separate planes of a woven sheaf, of which `planes` exist.
template <class Reader>
MILLRACE_DEVICE void write_sheaf(Reader& stencils, const Layout& input, const Layout& output,
                                 int planes, const Strides& strides, Address& results) {
  static_assert(Reader::kPoints == 1);
  const auto pack = stencils.read(input)[0];
  Address to = results;
  MILLRACE_UNROLL
  for (int j = 0; j < Reader::kWidth; ++j) {
    if (j > 0) to = advance(to, output.channel);
    if (j == 0 || j < planes) store_at(to, pack[j]);
  }
  stencils.move(strides.input_round);
  results = advance(results, strides.output_round);
}

template <class T, int kRank, int kTaps, Access kAccess>
__global__ void __launch_bounds__(tuning::resident_threads(sizeof(T)))
    sample_resident(const __grid_constant__ Sampling<T> call,
                    const __grid_constant__ ResidentPlanes<T> planes, const Strides strides) {
  using Reader = Stencils<T, kRank, kTaps, kAccess>;
  constexpr bool kIsWoven = kAccess == Access::kWoven;
  const auto [lane, slot] = planes.slots.divmod(threadIdx.x);
  const u32 run = planes.run.value;
  const u32 first_point = slot + planes.run.divide(slot) * run * (Reader::kPoints - 1);
  const u32 own_channel = lane * Reader::kWidth;
  const auto points_in_image = static_cast<u32>(volume(call.problem.target));
  const u32 begin = blockIdx.x * planes.block_parts + min(blockIdx.x, planes.longer_blocks);
  const u32 end = begin + planes.block_parts + (blockIdx.x < planes.longer_blocks ? 1 : 0);

#pragma unroll 1
  for (u32 part = begin; part < end;) {
    // Start on a stack.
    const auto [stack, first_turn] = planes.parts.divmod(part);
    const auto [image, group] = planes.groups.divmod(stack);
    const int first_channel = group * planes.channels;
    const int channels = min(planes.channels, call.problem.channels - first_channel);
    __syncthreads();
    int skew = 0;
    if constexpr (kIsWoven) {
      planes.weave(image, first_channel, channels);
    } else {
      skew = planes.stage(image, first_channel, channels);
    }
    const u32 start =
        shared_address(dynamic_shared<T>() + skew + own_channel * planes.pixels.value) -
        static_cast<u32>(call.input.lead);
    const Address plane = call.output.start(image, first_channel + own_channel);
    const u32 turns = min(end - part, planes.parts.value - first_turn);
    part += turns;

#pragma unroll 1
    for (u32 turn = 0; turn < turns; ++turn) {
      // Find the points, the first time while the planes arrive.
      const u32 number = (first_turn + turn) * planes.part_points + first_point;
      const bool has_work = number < points_in_image && lane < planes.lanes;
      const int count = has_work ? planes.run.divide(points_in_image - 1 - number) + 1 : 0;
      std::array<Index, Reader::kPoints> indices;
      MILLRACE_UNROLL
      for (int k = 0; k < Reader::kPoints; ++k)
        indices[k] = call.numbering.template index_of<kRank>(number + k * run);
      Reader stencils(call.sampler, call.input, start,
                      call.template points_at<kRank>(image, indices, count), indices, count);
      if (turn == 0) planes.wait();

      Address results = plane + u64{number} * sizeof(T);
#pragma unroll 1
      for (int left = has_work ? channels - own_channel : 0; left > 0;
           left -= planes.lanes * Reader::kWidth) {
        if constexpr (kIsWoven) {
          write_sheaf(stencils, call.input, call.output, left, strides, results);
        } else {
          write_round<Spread::kNear>(stencils, call.input, count, strides, results);
        }
      }
    }
  }
}

template <class T, int kRank, int kTaps>
Status launch_resident(Sampling<T> call, const Residence& residence, const View& input,
                       const Context& context) {
  auto kernel = sample_resident<T, kRank, kTaps, Access::kShared>;
  if constexpr (tuning::can_weave(sizeof(T), kTaps)) {
    if (residence.width > 1) kernel = sample_resident<T, kRank, kTaps, Access::kWoven>;
  }
  const ResidentPlanes<T> planes(call.problem, residence, input);
  call.input = call.input.widened(residence.width);
  return launch(context, kernel, planes.shape(), call, planes,
                {0, planes.run.value * i64{sizeof(T)}, planes.lanes * call.input.channel,
                 planes.lanes * planes.width * call.output.channel});
}

}  // namespace millrace::sample
