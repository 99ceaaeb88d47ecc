// grid_sample and warp_affine from global memory.
//
// A block takes a patch of points, whose footprints overlap in the cache if the grid is smooth. A
// thread finds a point's footprint once and reuses it for all of its channels. In separate planes,
// a warp's lanes are neighbouring points; in a channels-last image, several lanes share a point and
// read its pixels as vectors.
#pragma once

#include "affine.h"
#include "gather.cuh"
#include "points.cuh"
#include "resident.cuh"

namespace millrace::sample {

template <class T>
struct Sampling {
  Problem problem;
  Patches patches;
  Sampler<Real<T>> sampler;
  Rulers<Real<T>> rulers;
  bool is_affine;
  Strided<const T> input;
  Grid<T> grid;  // or the transforms
  Strided<T> output;
};

// The points that one thread steps through, from a grid or from a transform.
template <class T, int kRank>
class PointStream {
  using R = Real<T>;
  static constexpr int kOuter = kRank - 1;

 public:
  MILLRACE_DEVICE PointStream(const Sampling<T>& call, const Seat& seat) : call_(call) {
    const Grid<T>& grid = call.grid;
    if (!call.is_affine) {
      from_ = grid.template at<kRank>(seat.image, seat.index);
      held_ = grid.template fetch<kRank>(from_);
      return;
    }
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) {
      const std::byte* from = grid.template at<1>(seat.image, {a});
      AffineRow<R, kRank> row;
      MILLRACE_UNROLL
      for (int k = 0; k <= kRank; ++k)
        row[k] = grid.decode_one(grid.fetch_one(from + k * grid.channel));
      held_[a] = apply_affine<kRank, kOuter>(row, call.rulers, seat.index);
      outer_coefficients_[a] = row[kOuter];
    }
  }

  MILLRACE_DEVICE Point<R, kRank> take(const Index& index, bool is_last) {
    Point<R, kRank> point;
    if (call_.is_affine) {
      const R base = call_.rulers[kOuter].at(index[kOuter]);
      MILLRACE_UNROLL
      for (int a = 0; a < kRank; ++a)
        point[a] = multiply_add(outer_coefficients_[a], base, held_[a]);
    } else {
      point = call_.grid.template decode<kRank>(held_);
      from_ += call_.grid.axis[kOuter] * (1 << call_.patches.bits[kOuter]);
      if (!is_last) held_ = call_.grid.template fetch<kRank>(from_);
    }
    return point;
  }

 private:
  const Sampling<T>& call_;
  const std::byte* from_ = nullptr;
  Point<R, kRank> held_;  // the next point as fetched, or the terms that every point shares
  Point<R, kRank> outer_coefficients_{};
};

template <class T, int kRank, int kTaps, Access kAccess>
__global__ void __launch_bounds__(tuning::kPatchThreads, sizeof(T) == 8 ? 2 : 4)
    sample_patches(const __grid_constant__ Sampling<T> call) {
  const Patches& patches = call.patches;
  Seat seat = take_seat<kRank>(patches);
  int steps = steps_inside<kRank>(call.problem, patches, seat);
  if (steps <= 0) return;
  const int group_start = seat.group * patches.group_channels;
  const int first_channel = group_start + seat.lane * kChunk;
  const int channels =
      min(patches.group_channels, call.problem.channels - group_start) - seat.lane * kChunk;
  const int stride = kChunk << patches.lane_bits;
  const T* image = call.input.template at<0>(seat.image, {}) + first_channel * call.input.channel;
  T* results =
      call.output.template at<kRank>(seat.image, seat.index) + first_channel * call.output.channel;

  PointStream<T, kRank> points(call, seat);
#pragma unroll 1
  for (; steps > 0; --steps) {
    const Window<T, kRank, kTaps, kAccess> window{
        locate<kRank, kTaps>(call.sampler, points.take(seat.index, steps == 1), seat.index),
        call.problem.source, call.input.channel, call.input.axis};
    const T* corner = image + window.offset();
    T* to = results;
#pragma unroll 1
    for (int left = channels; left > 0; left -= stride) {
      store_chunk<kAccess>(to, call.output.channel, left, window.interpolate(corner, left));
      corner += stride * call.input.channel;
      to += stride * call.output.channel;
    }
    seat.index[kRank - 1] += 1 << patches.bits[kRank - 1];
    results += call.output.axis[kRank - 1] * (1 << patches.bits[kRank - 1]);
  }
}

template <class T>
Status run_cuda(const GridSampleArgs& args, const GridSamplePlan& plan, const Context& context) {
  const Problem& problem = plan.problem;
  const auto output = images_of<T>(args.output);
  if (plan.residence.channels > 0) {
    const ResidentPlanes<T> planes(problem, plan.residence, args.input, args.grid);
    return launch(context, sample_resident<T>, planes.shape(plan.residence.groups), planes, output);
  }
  const Sampling<T> call{problem,
                         plan.patches,
                         make_sampler<Real<T>>(problem),
                         make_rulers<Real<T>>(problem),
                         plan.is_affine,
                         images_of<const T>(args.input),
                         Grid<T>(args.grid),
                         output};
  const auto kernel =
      with_reader(problem, call.input, output,
                  []<int kRank, int kTaps, Access kAccess>(Reader<kRank, kTaps, kAccess>) {
                    return &sample_patches<T, kRank, kTaps, kAccess>;
                  });
  return launch(context, kernel, {plan.patches.blocks, tuning::kPatchThreads}, call);
}

}  // namespace millrace::sample
