// grid_sample_backward for nearest, where many points fall on images that fit the L2 cache.
//
// Tiles would be few and uneven, so all the sums form one pool in global memory. The first kernel
// notes each point's pixel, and each pixel's largest gradient. The second adds the terms in fixed
// point, by atomics that stay in the cache, and clears the grid's gradient while memory is idle.
// The third rounds the sums.
#pragma once

#include "../core/clear.cuh"
#include "pool_sums.cuh"
#include "survey.cuh"
#include "zeros.cuh"

namespace millrace::sample {

// Pixels are numbered through the batch, and each has a row.
template <class T>
struct Pool {
  Pooling plan;
  PoolSums<T> sums;
  u32* exponents;  // of each pixel's largest finite gradient
  u32* pixels;     // of each seat

  Pool(const Pooling& pooling, const Context& context)
      : plan(pooling),
        sums(pooling.rows, context),
        exponents(context.at(pooling.exponents)),
        pixels(context.at(pooling.pixels)) {}
};

// Of each point's largest finite gradient, or 0 if it has no pixel. The whole warp calls this.
//
// Adjacent channels would have each lane in a line of its own, so a few lanes read a point's
// together, and take the warp's points in that many turns.
template <class T, size_t kPoints>
MILLRACE_DEVICE auto largest_exponents(const Backward<T>& call, int lane_bits,
                                       const std::array<Address, kPoints>& gradients,
                                       const std::array<u32, kPoints>& pixels) {
  const u32 lanes = 1U << lane_bits;
  const u32 lane = lane_id() & (lanes - 1);
  const i64 stride = call.grad_output.channel << lane_bits;
  std::array<u32, kPoints> exponents{};
#pragma unroll 1
  for (u32 turn = 0; turn < lanes; ++turn) {
    std::array<Address, kPoints> from;
    std::array<bool, kPoints> is_wanted;
    bool has_work = false;
    MILLRACE_UNROLL
    for (size_t k = 0; k < kPoints; ++k) {
      const u32 owner = lane_id() - lane + turn;
      from[k] = __shfl_sync(kFullWarp, gradients[k], owner) + lane * sizeof(T);
      is_wanted[k] = __shfl_sync(kFullWarp, pixels[k], owner) != kNoPixel;
      has_work |= is_wanted[k];
    }
    if (!__any_sync(kFullWarp, has_work)) continue;

    std::array<Real<T>, kPoints> largest{};
#pragma unroll 1
    for (int left = (call.problem.channels - lane + lanes - 1) >> lane_bits; left > 0;
         left -= kChunk) {
      std::array<Chunk<Fetched<T>>, kPoints> fetched;
      MILLRACE_UNROLL
      for (size_t k = 0; k < kPoints; ++k) {
        fetched[k] = fetch_chunk<T>(from[k], stride, is_wanted[k] ? left : 0);
        from[k] = advance(from[k], kChunk * stride);
      }
      MILLRACE_UNROLL
      for (size_t k = 0; k < kPoints; ++k)
        largest[k] = largest_finite(largest[k], values_of<T>(fetched[k]));
    }

    MILLRACE_UNROLL
    for (size_t k = 0; k < kPoints; ++k) {
      u32 exponent = exponent_of(largest[k]);
#pragma unroll 1
      for (u32 apart = 1; apart < lanes; apart *= 2)
        exponent = max(exponent, __shfl_xor_sync(kFullWarp, exponent, apart));
      if (lane == turn) exponents[k] = exponent;
    }
  }
  return exponents;
}

// Past the last point of an image, or the last seat, a thread reads that one again.
template <class T, int kRank, bool kHasLanes>
__global__ void __launch_bounds__(tuning::kPoolThreads)
    find_pixels(const __grid_constant__ Backward<T> call, const __grid_constant__ Pool<T> pool) {
  constexpr int kPoints = tuning::kFoundPoints;
  const Pooling& plan = pool.plan;
  const auto seat = [&](int k) {
    return min((blockIdx.x * kPoints + k) * blockDim.x + threadIdx.x, plan.seats - 1);
  };
  std::array<Address, kPoints> from;
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    const auto [image, number] = plan.image_seats.divmod(seat(k));
    from[k] = call.grid.start(image) + u64{min(number, plan.points - 1)} * plan.steps.grid;
  }
  const auto points = call.grid.template read<kRank>(from, kPoints);

  // An exponent that is out of date still saves most of a scattered grid's atomics.
  wait_for_kernel_ahead();
  std::array<u32, kPoints> pixels;
  std::array<u32, kPoints> known;
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    const auto [image, number] = plan.image_seats.divmod(seat(k));
    pixels[k] = number < plan.points ? pixel_of<kRank>(call, points[k], image, number) : kNoPixel;
    known[k] = pixels[k] != kNoPixel ? pool.exponents[pixels[k]] : 0;
    from[k] = call.grad_output.start(image) + u64{number} * plan.steps.grad_output;
  }
  const auto exponents = largest_exponents(call, kHasLanes ? plan.lane_bits : 0, from, pixels);

  // A lane leaves its exponent to the one before, if that has the same pixel and no less.
  const auto before = [](u32 value) { return __shfl_up_sync(kFullWarp, value, 1); };
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    pool.pixels[seat(k)] = pixels[k];
    const u32 exponent = exponents[k];
    const bool is_covered =
        (before(pixels[k]) == pixels[k]) & (before(exponent) >= exponent) & (lane_id() > 0);
    if (exponent > known[k] && !is_covered) atomicMax(pool.exponents + pixels[k], exponent);
  }
}

using RunPixels = Vec<u32, tuning::kPooledRun>;

// A thread takes one column of the sums through a run of points, and adds those with the same pixel
// in a register.
template <class T>
MILLRACE_DEVICE void add_run(const Backward<T>& call, const Pool<T>& pool, u32 run,
                             const RunPixels& pixels, u32 column) {
  using Fixed = PoolSums<T>::Fixed;
  constexpr int kRun = tuning::kPooledRun;
  const Pooling& plan = pool.plan;
  const auto [image, first] = plan.image_seats.divmod(run * kRun);
  const u32 channel = column / pool.sums.kWords;
  Address from = call.grad_output.start(image, channel) + u64{first} * plan.steps.grad_output;

  std::array<Fetched<T>, kRun> gradients;
  std::array<u32, kRun> exponents;
  MILLRACE_UNROLL
  for (int k = 0; k < kRun; ++k, from = advance(from, plan.steps.grad_output)) {
    gradients[k] = load_if<T, Fetched<T>>(pixels[k] != kNoPixel, from);
    exponents[k] = pixels[k] != kNoPixel ? pool.exponents[pixels[k]] : 0;
  }

  i64 parts = 0;
  MILLRACE_UNROLL
  for (int k = 0; k < kRun; ++k) {
    if (pixels[k] == kNoPixel) continue;
    const Real<T> gradient = value_of<T>(gradients[k]);
    if (isfinite(gradient)) [[likely]] {
      parts += pool.sums.part_of(Fixed(exponents[k], 1).scale(gradient), column % pool.sums.kWords);
    } else {
      pool.sums.add_non_finite(pixels[k], channel, gradient);
    }
    if (k + 1 == kRun || pixels[(k + 1) % kRun] != pixels[k])
      pool.sums.add(pixels[k], column, std::exchange(parts, 0));
  }
}

// The last points come first, while their gradients are still in the cache.
template <class T>
__global__ void __launch_bounds__(tuning::kPoolThreads)
    add_to_pool(const __grid_constant__ Backward<T> call, const __grid_constant__ Pool<T> pool,
                const Zeros zeros) {
  const Pooling& plan = pool.plan;
  const u32 runs = plan.seats / tuning::kPooledRun;
  zeros.write();
  wait_for_kernel_ahead();
#pragma unroll 1
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < runs * plan.adders.value;
       i += gridDim.x * blockDim.x) {
    const auto [turn, adder] = plan.adders.divmod(i);
    const u32 run = runs - 1 - turn;
    const RunPixels pixels = reinterpret_cast<const RunPixels*>(pool.pixels)[run];
    u32 common = kNoPixel;
    MILLRACE_UNROLL
    for (int k = 0; k < tuning::kPooledRun; ++k) common &= pixels[k];
    if (common == kNoPixel) continue;
#pragma unroll 1
    for (u32 column = adder; column < plan.columns; column += plan.adders.value)
      add_run(call, pool, run, pixels, column);
  }
}

// A thread takes a chunk of one pixel's channels. If those are adjacent, its own are one for each
// lane apart.
template <class T>
__global__ void __launch_bounds__(tuning::kPoolThreads)
    drain_pool(const __grid_constant__ Backward<T> call, const __grid_constant__ Pool<T> pool) {
  const Pooling& plan = pool.plan;
  const Layout& to = call.grad_input;
  const u32 channels = call.problem.channels;
  const auto [pixel, lane] = plan.writing.split(blockIdx.x * blockDim.x + threadIdx.x);
  const auto [image, number] = plan.image_pixels.divmod(pixel);
  const Divisor apart = plan.writing.has_inner_channels ? plan.writing.inner : Divisor();
  const u32 first = plan.writing.has_inner_channels ? lane : lane * kChunk;
  if (image >= call.problem.batch || first >= channels) return;
  const Address results =
      to.at<3>(to.start(image, first), plan.source.template index_of<3>(number));

  wait_for_kernel_ahead();
  const typename PoolSums<T>::Fixed fixed(pool.exponents[pixel], 1);
  Chunk<Real<T>> values;
  MILLRACE_UNROLL
  for (int j = 0; j < kChunk; ++j)
    values[j] = pool.sums.read(pixel, min(first + j * apart.value, channels - 1), fixed);
  store_chunk<T>(results, to.channel * apart.value, apart.divide(channels - 1 - first) + 1, values);
}

// `grad_grid` is cleared too, unless it is left out.
template <class T>
Status sum_nearest(const Backward<T>& call, const Pooling& plan, const View& grad_grid,
                   const Context& context) {
  const auto shape_for = [](i64 threads) {
    return LaunchShape{.blocks = ceil_div(threads, tuning::kPoolThreads),
                       .threads = tuning::kPoolThreads,
                       .overlaps = true};
  };
  const bool is_flat = call.problem.rank == 2;
  const auto find = plan.lane_bits > 0
                        ? (is_flat ? find_pixels<T, 2, true> : find_pixels<T, 3, true>)
                        : (is_flat ? find_pixels<T, 2, false> : find_pixels<T, 3, false>);
  const Pool<T> pool(plan, context);
  MILLRACE_TRY(clear_between(context, plan.exponents, plan.pixels));
  MILLRACE_TRY(
      launch(context, find, shape_for(ceil_div(plan.seats, tuning::kFoundPoints)), call, pool));
  const LaunchShape runs = shape_for(plan.adding_blocks * tuning::kPoolThreads);
  MILLRACE_TRY(launch(context, add_to_pool<T>, runs, call, pool, Zeros(grad_grid, runs.blocks)));
  const i64 pixels = i64{call.problem.batch} * plan.image_pixels.value;
  return launch(context, drain_pool<T>, shape_for(pixels * ceil_div(call.problem.channels, kChunk)),
                call, pool);
}

}  // namespace millrace::sample
