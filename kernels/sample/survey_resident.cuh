// The grid's gradient from small planes that are read many times over, for a 2-D linear filter.
//
// A block takes a part of an image's points. It goes through all the groups of planes, and keeps
// the points' sums so far in the workspace. After the first group, a thread leaves out its points
// before and after those that touch the image.
#pragma once

#include "resident.cuh"
#include "survey.cuh"

namespace millrace::sample {

template <class T>
__global__ void __launch_bounds__(tuning::resident_threads(sizeof(T)))
    survey_resident(const __grid_constant__ Backward<T> call,
                    const __grid_constant__ ResidentPlanes<T> planes, Vec<Real<T>, 2>* partial) {
  using R = Real<T>;
  constexpr int kThreads = tuning::resident_threads(sizeof(T));
  struct Sample {
    Index index;
    Point<R, 2> point;
    Chunk<Fetched<T>> gradients;
    Vec<R, 2> sums;
  };
  const Problem& problem = call.problem;
  const auto [image, part] = planes.parts.divmod(blockIdx.x);
  const u32 first = part * planes.part_points + threadIdx.x;
  const u32 past = min((part + 1) * planes.part_points, static_cast<u32>(volume(problem.target)));
  partial += image * volume(problem.target);
  asm volatile("" : "+l"(partial));
  __builtin_assume(__isGlobal(partial));
  const Address grid = call.grid.start(image);
  const auto write = [&](const Index& index, const Point<R, 2>& gradient) {
    const Grid<T>& to = call.grad_grid;
    to.template write<2>(to.template at<2>(to.start(image), index), gradient);
  };

  u32 begin = first;
  u32 end = past;
  for (u32 group = 0; group < planes.groups.value; ++group) {
    const int first_channel = group * planes.channels;
    const int count = min(planes.channels, problem.channels - first_channel);
    const int skew = planes.stage(image, first_channel, count);
    const Address gradients = call.grad_output.start(image, first_channel);
    const auto fetch = [&](u32 number) {
      const Index index = call.numbering.template index_of<2>(number);
      return Sample{index, call.grid.template fetch<2>(call.grid.template at<2>(grid, index)),
                    fetch_chunk<T>(call.grad_output.template at<2>(gradients, index),
                                   call.grad_output.channel, count),
                    group > 0 ? partial[number] : Vec<R, 2>{}};
    };
    u32 number = std::exchange(begin, past);
    u32 last = 0;
    Sample next{};
    if (number < end) next = fetch(number);
    planes.wait();

    for (; number < end; number += kThreads) {
      const Sample sample = next;
      const Window<T, 2, 2, Access::kShared> window{
          locate<2, 2>(call.sampler, call.grid.template decode<2>(sample.point), sample.index),
          problem.source,
          static_cast<int>(planes.pixels.value),
          {1, problem.source[0], 0}};
      if (number + kThreads < end) next = fetch(number + kThreads);

      const auto& [x, y] = window.footprint;
      Point<R, 2> sums{sample.sums[0], sample.sums[1]};
      if (touches_image<2, 2>(call.sampler, window.footprint)) {
        begin = min(begin, number);
        last = number;
        window.differentiate(skew + y.first * problem.source[0] + x.first, count,
                             values_of<T>(sample.gradients), sums);
      }
      if (group + 1 < planes.groups.value) {
        partial[number] = {sums[0], sums[1]};
      } else {
        write(sample.index, {apply_gain(x.gain, sums[0]), apply_gain(y.gain, sums[1])});
      }
    }
    end = last + 1;
    if (__syncthreads_or(begin < end) == 0) break;
  }

  if (planes.groups.value == 1) return;
#pragma unroll 1
  for (u32 number = first; number < past; number += kThreads) {
    if (number < begin || number >= end) write(call.numbering.template index_of<2>(number), {});
  }
}

}  // namespace millrace::sample
