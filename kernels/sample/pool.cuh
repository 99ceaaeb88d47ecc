// grid_sample_backward for nearest, where many points fall on images that fit the L2 cache.
//
// Tiles would be few and uneven, so all the sums form one pool in global memory. The first kernel
// notes each point's pixel, and each pixel's largest gradient. The second adds the terms in fixed
// point, by atomics that stay in the cache, and clears the grid's gradient while memory is idle.
// The third rounds the sums.
#pragma once

#include "../core/clear.cuh"
#include "survey.cuh"
#include "zeros.cuh"

namespace millrace::sample {

// Pixels are numbered through the batch. Each has its channels' sums side by side, since atomics
// cost the same for a whole sector as for one word of it.
template <class T>
struct Pool {
  using R = Real<T>;
  using Fixed = FixedPoint<R>;
  static constexpr int kWords = pooled_words(sizeof(T));
  static constexpr int kLowerBits = Fixed::kBits / 2;         // of a term, if it has two words
  static constexpr u32 kFlaggedSums = 32 / Fixed::kFlagBits;  // in a word

  Pooling plan;
  u32* exponents;  // of each pixel's largest finite gradient
  u32* flags;
  u64* words;
  u32* pixels;  // of each seat

  Pool(const Pooling& pooling, const Context& context)
      : plan(pooling),
        exponents(context.at(pooling.exponents)),
        flags(context.at(pooling.flags)),
        words(context.at(pooling.words)),
        pixels(context.at(pooling.pixels)) {}

  // A scaled gradient's part in one word of its sum. No word carries: each has room for all terms.
  static MILLRACE_DEVICE i64 part_of(R term, u32 word) {
    if constexpr (kWords == 1) {
      return __float2ll_rn(term);
    } else {
      constexpr f64 kUpperUnit = i64{1} << kLowerBits;
      const f64 upper = rint(term / kUpperUnit);
      return __double2ll_rn(word == 0 ? fma(upper, -kUpperUnit, term) : upper);
    }
  }

  MILLRACE_DEVICE void add(u32 pixel, u32 column, i64 parts) const {
    u64* word = words + pixel * plan.pitch + column;
    atomicAdd(reinterpret_cast<unsigned long long*>(word), parts);
  }

  MILLRACE_DEVICE void add_non_finite(u32 sum, R term) const {
    Fixed::add_non_finite(flags + sum / kFlaggedSums, sum % kFlaggedSums, term);
  }

  [[nodiscard]] MILLRACE_DEVICE R read(u32 pixel, u32 channel, const Fixed& fixed) const {
    const u32 sum = pixel * (plan.columns.value / kWords) + channel;
    const auto parts =
        reinterpret_cast<const Vec<i64, kWords>*>(words + pixel * plan.pitch)[channel];
    const u32 found = Fixed::flags_of(flags + sum / kFlaggedSums, sum % kFlaggedSums);
    typename Fixed::Sum total = parts[kWords - 1];
    if constexpr (kWords == 2) total = (total << kLowerBits) + parts[0];
    return found != 0 ? Fixed::flagged_value(found) : fixed.unscale(total);
  }
};

// Past the last point of an image, or the last seat, a thread reads that one again.
template <class T, int kRank>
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

  std::array<Real<T>, kPoints> largest{};
#pragma unroll 1
  for (int left = call.problem.channels; left > 0; left -= kChunk) {
    const i64 stride = call.grad_output.channel;
    std::array<Chunk<Fetched<T>>, kPoints> gradients;
    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k) {
      gradients[k] = fetch_chunk<T>(from[k], stride, pixels[k] != kNoPixel ? left : 0);
      from[k] = advance(from[k], kChunk * stride);
    }
    MILLRACE_UNROLL
    for (int k = 0; k < kPoints; ++k)
      largest[k] = largest_finite(largest[k], values_of<T>(gradients[k]));
  }

  // A lane leaves its exponent to the one before, if that has the same pixel and no less.
  const auto before = [](u32 value) { return __shfl_up_sync(kFullWarp, value, 1); };
  MILLRACE_UNROLL
  for (int k = 0; k < kPoints; ++k) {
    pool.pixels[seat(k)] = pixels[k];
    const u32 exponent = exponent_of(largest[k]);
    const bool is_covered =
        (before(pixels[k]) == pixels[k]) & (before(exponent) >= exponent) & (lane_id() > 0);
    if (exponent > known[k] && !is_covered) atomicMax(pool.exponents + pixels[k], exponent);
  }
}

// A thread takes one column of the sums through a run of points, and adds those with the same pixel
// in a register. The last points come first, while their gradients are still in the cache.
template <class T>
__global__ void __launch_bounds__(tuning::kPoolThreads)
    add_to_pool(const __grid_constant__ Backward<T> call, const __grid_constant__ Pool<T> pool,
                const Zeros zeros) {
  using Fixed = Pool<T>::Fixed;
  constexpr int kRun = tuning::kPooledRun;
  const Pooling& plan = pool.plan;
  const auto [run, column] =
      plan.columns.divmod((gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x);
  if (run >= plan.seats / kRun) return zeros.write();
  const auto [image, first] = plan.image_seats.divmod(run * kRun);
  const u32 channel = column / Pool<T>::kWords;
  Address from = call.grad_output.start(image, channel) + u64{first} * plan.steps.grad_output;

  wait_for_kernel_ahead();
  const auto pixels = reinterpret_cast<const Vec<u32, kRun>*>(pool.pixels)[run];
  std::array<Fetched<T>, kRun> gradients;
  std::array<u32, kRun> exponents;
  MILLRACE_UNROLL
  for (int k = 0; k < kRun; ++k, from = advance(from, plan.steps.grad_output)) {
    gradients[k] = load_if<T, Fetched<T>>(pixels[k] != kNoPixel, from);
    exponents[k] = pixels[k] != kNoPixel ? pool.exponents[pixels[k]] : 0;
  }
  zeros.write();

  i64 parts = 0;
  MILLRACE_UNROLL
  for (int k = 0; k < kRun; ++k) {
    if (pixels[k] == kNoPixel) continue;
    const Real<T> gradient = value_of<T>(gradients[k]);
    if (isfinite(gradient)) [[likely]] {
      parts += pool.part_of(Fixed(exponents[k], 1).scale(gradient), column % Pool<T>::kWords);
    } else {
      pool.add_non_finite(pixels[k] * call.problem.channels + channel, gradient);
    }
    if (k + 1 == kRun || pixels[(k + 1) % kRun] != pixels[k])
      pool.add(pixels[k], column, std::exchange(parts, 0));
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
  const typename Pool<T>::Fixed fixed(pool.exponents[pixel], 1);
  Chunk<Real<T>> values;
  MILLRACE_UNROLL
  for (int j = 0; j < kChunk; ++j)
    values[j] = pool.read(pixel, min(first + j * apart.value, channels - 1), fixed);
  store_chunk<T>(results, to.channel * apart.value, apart.divide(channels - 1 - first) + 1, values);
}

// `grad_grid` is cleared too, unless it is null.
template <class T>
Status sum_nearest(const Backward<T>& call, const Pooling& plan, const View* grad_grid,
                   const Context& context) {
  const auto shape_for = [](i64 threads) {
    return LaunchShape{.blocks = ceil_div(threads, tuning::kPoolThreads),
                       .threads = tuning::kPoolThreads,
                       .overlaps = true};
  };
  const Pool<T> pool(plan, context);
  MILLRACE_TRY(clear_between(context, plan.exponents, plan.pixels));
  MILLRACE_TRY(launch(context, call.problem.rank == 3 ? find_pixels<T, 3> : find_pixels<T, 2>,
                      shape_for(ceil_div(plan.seats, tuning::kFoundPoints)), call, pool));
  const LaunchShape runs = shape_for(i64{plan.seats} / tuning::kPooledRun * plan.columns.value);
  MILLRACE_TRY(launch(context, add_to_pool<T>, runs, call, pool,
                      grad_grid != nullptr ? Zeros(*grad_grid, runs.blocks) : Zeros()));
  const i64 pixels = i64{call.problem.batch} * plan.image_pixels.value;
  return launch(context, drain_pool<T>, shape_for(pixels * ceil_div(call.problem.channels, kChunk)),
                call, pool);
}

}  // namespace millrace::sample
