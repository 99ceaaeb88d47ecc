// Sampling from planes held whole in shared memory.
//
// A stack is as many of an image's planes as fit, and its points are taken a turn at a time. Unless
// a stack is a single turn, only one wave of blocks is launched, and each takes an equal run of all
// the turns. So they end together, and while some wait for their next stack, others compute.
#pragma once

#include "resident.cuh"
#include "sampling.cuh"

namespace millrace::sample {

template <class T, int kRank, int kTaps>
__global__ void __launch_bounds__(tuning::resident_threads(sizeof(T)))
    sample_resident(const __grid_constant__ Sampling<T> call,
                    const __grid_constant__ ResidentPlanes<T> planes, const Strides strides) {
  using Reader = Stencils<T, kRank, kTaps, Access::kShared>;
  const auto [lane, slot] = planes.slots.divmod(threadIdx.x);
  const u32 slots = planes.slots.value;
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
    const int skew = planes.stage(image, first_channel, channels);
    const u32 start = shared_address(dynamic_shared<T>() + skew + lane * planes.pixels) -
                      static_cast<u32>(call.input.lead);
    const Address plane = call.output.start(image, first_channel + lane);
    const u32 turns = min(end - part, planes.parts.value - first_turn);
    part += turns;

#pragma unroll 1
    for (u32 turn = 0; turn < turns; ++turn) {
      // Find the points, the first time while the planes arrive.
      const u32 number = (first_turn + turn) * planes.part_points + slot;
      const bool has_work = number < points_in_image && lane < planes.lanes;
      const int count = has_work ? planes.slots.divide(points_in_image - 1 - number) + 1 : 0;
      std::array<Index, Reader::kPoints> indices;
      MILLRACE_UNROLL
      for (int k = 0; k < Reader::kPoints; ++k)
        indices[k] = call.numbering.template index_of<kRank>(number + k * slots);
      Reader stencils(call.sampler, call.input, start,
                      call.template points_at<kRank>(image, indices, count), indices, count);
      if (turn == 0) planes.wait();

      Address results = plane + u64{number} * sizeof(T);
#pragma unroll 1
      for (int left = has_work ? channels - lane : 0; left > 0; left -= planes.lanes)
        write_round<Spread::kNear>(stencils, call.input, count, strides, results);
    }
  }
}

}  // namespace millrace::sample
