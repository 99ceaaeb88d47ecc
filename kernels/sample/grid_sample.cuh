// grid_sample and warp_affine from global memory.
//
// A block takes a patch of points, whose footprints overlap in the cache if the grid is smooth. A
// thread finds a point's footprint once and reuses it for all of its channels. In separate planes,
// a warp's lanes are neighbouring points; in a channels-last image, several lanes share a point and
// read its pixels as vectors. A warp whose points turn out to be scattered loads them differently,
// to the same bits.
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
  Source input;
  Grid<T> grid;  // or the transforms
  Layout output;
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
      from_ = grid.template at<kRank>(grid.start(seat.image), seat.index);
      held_ = grid.template fetch<kRank>(from_);
      return;
    }
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) {
      const Address from = grid.data + seat.image * grid.batch + a * grid.axis[0];
      AffineRow<R, kRank> row;
      MILLRACE_UNROLL
      for (int k = 0; k <= kRank; ++k)
        row[k] = grid.decode_one(grid.fetch_one(from + k * grid.channel));
      held_[a] = apply_affine<kRank, kOuter>(row, call.rulers, seat.index);
      outer_coefficients_[a] = row[kOuter];
    }
  }

  // Whether most of the warp's first points are far from their neighbours. The whole warp asks.
  [[nodiscard]] MILLRACE_DEVICE bool is_scattered() const {
    if (call_.is_affine) return false;
    const R mine = call_.grid.decode_one(held_[kOuter]);
    const R apart = mine - __shfl_xor_sync(kFullWarp, mine, 1 << call_.patches.lane_bits);
    const bool is_far = fabs(apart) * call_.sampler.axes[kOuter].scale > tuning::kScatteredPixels;
    return __popc(__ballot_sync(kFullWarp, is_far)) > kWarpSize / 2;
  }

  MILLRACE_DEVICE Point<R, kRank> take(const Index& index) {
    if (!call_.is_affine) {
      from_ = advance(from_, call_.patches.step, call_.grid.axis[kOuter]);
      return call_.grid.template decode<kRank>(held_);
    }
    const R base = call_.rulers[kOuter].at(index[kOuter]);
    Point<R, kRank> point;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) point[a] = multiply_add(outer_coefficients_[a], base, held_[a]);
    return point;
  }

  MILLRACE_DEVICE void fetch_next() {
    if (!call_.is_affine) held_ = call_.grid.template fetch<kRank>(from_);
  }

 private:
  const Sampling<T>& call_;
  Address from_ = 0;
  Point<R, kRank> held_;  // the next point as fetched, or the terms that every point shares
  Point<R, kRank> outer_coefficients_{};
};

// Whether all of a warp's lanes are here, with as much work each, and so can go on together.
MILLRACE_DEVICE bool is_in_step(int steps, int channels) {
  int are_equal = 0;
  if (__activemask() == kFullWarp) {
    __match_all_sync(kFullWarp, i64{steps} << 32 | channels, &are_equal);
  }
  return are_equal != 0;
}

template <class T, int kRank, int kTaps, Access kAccess>
__global__ void __launch_bounds__(tuning::kPatchThreads,
                                  tuning::resident_patches(sizeof(T), kRank,
                                                           kAccess == Access::kThinRows))
    sample_patches(const __grid_constant__ Sampling<T> call) {
  const Patches& patches = call.patches;
  Seat seat = take_seat<kRank>(patches);
  int steps = steps_inside<kRank>(call.problem, patches, seat);
  if (steps <= 0) return;
  const int group_start = seat.group * patches.group_channels;
  const int first_channel = group_start + seat.lane * kChunk;
  const int channels =
      min(patches.group_channels, call.problem.channels - group_start) - seat.lane * kChunk;
  if (channels <= 0) return;
  const Source& input = call.input;
  const Layout& output = call.output;
  const Address image = input.start(seat.image, first_channel);
  Address results = output.at<kRank>(output.start(seat.image, first_channel), seat.index);

  PointStream<T, kRank> points(call, seat);
  const auto walk = [&]<Spread kSpread>(std::integral_constant<Spread, kSpread>) {
#pragma unroll 1
    for (; steps > 0; --steps) {
      const Window<T, kRank, kTaps, kAccess, kSpread> window{
          locate<kRank, kTaps>(call.sampler, points.take(seat.index), seat.index),
          call.problem.source, input.channel, input.axis};
      Address corner = input.corner<kRank, kTaps>(image, window.footprint);
      Address to = results;
#pragma unroll 1
      for (int left = channels;; left -= patches.round_channels) {
        // Here, not before the loop, where the compiler would wait for it.
        if (left == channels && steps > 1) points.fetch_next();
        store_chunk<kAccess, T>(to, output.channel, left, window.interpolate(corner, left));
        if (kAccess == Access::kThinRows || left <= patches.round_channels) break;
        corner = advance(corner, patches.round_channels, input.channel);
        to = advance(to, patches.round_channels, output.channel);
      }
      seat.index[kRank - 1] += patches.step;
      results = advance(results, patches.step, output.axis[kRank - 1]);
    }
  };
  if (is_in_step(steps, channels) && points.is_scattered()) [[unlikely]] {
    walk(std::integral_constant<Spread, Spread::kScattered>{});
  } else {
    walk(std::integral_constant<Spread, Spread::kNear>{});
  }
}

template <class T>
Status run_cuda(const GridSampleArgs& args, const GridSamplePlan& plan, const Context& context) {
  const Problem& problem = plan.problem;
  const Layout output(args.output);
  if (plan.residence.channels > 0) {
    const ResidentPlanes<T> planes(problem, plan.residence, args.input, args.grid);
    return launch(context, sample_resident<T>, planes.shape(plan.residence.groups), planes, output);
  }
  const Sampling<T> call{problem,
                         plan.patches,
                         make_sampler<Real<T>>(problem),
                         make_rulers<Real<T>>(problem),
                         plan.is_affine,
                         Source(args.input),
                         Grid<T>(args.grid),
                         output};
  const auto kernel =
      with_reader<T>(problem, plan.patches, call.input, output,
                     []<int kRank, int kTaps, Access kAccess>(Reader<kRank, kTaps, kAccess>) {
                       return &sample_patches<T, kRank, kTaps, kAccess>;
                     });
  return launch(context, kernel, {plan.patches.blocks, tuning::kPatchThreads}, call);
}

}  // namespace millrace::sample
