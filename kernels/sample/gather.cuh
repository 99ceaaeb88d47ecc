// The second pass of grid_sample_backward for nearest, where parcels would be wide.
//
// A point has one pixel, the same in every channel. So a block sorts a tile's list by pixel once,
// and each pixel then fetches its own gradients and adds them in registers: no atomic and no
// barrier is spent on a channel. A tile that is too crowded for that is left to scatter.cuh, with
// the scale that its sums will need.
#pragma once

#include "pixel_sums.cuh"
#include "roster.cuh"
#include "survey.cuh"

namespace millrace::sample {

// One channel of one image, with the same step from each point or pixel to the next.
template <class T>
struct Plane {
  static constexpr u32 kNone = ~0U;

  Address start;
  i64 step;

  [[nodiscard]] MILLRACE_DEVICE Plane further(u32 channels, const Layout& layout) const {
    return {advance(start, channels, layout.channel), step};
  }

  [[nodiscard]] MILLRACE_DEVICE Address at(u32 number) const {
    return advance(start, number, step);
  }

  // Zero for kNone, or if the channel does not exist.
  [[nodiscard]] MILLRACE_DEVICE Fetched<T> fetch(u32 number, bool exists = true) const {
    return load_if<T, Fetched<T>>(exists & (number != kNone), at(number));
  }

  MILLRACE_DEVICE void store(u32 number, Real<T> value) const {
    const Address to = at(number);
    if (number != kNone) store_at(to, narrow<T>(value));
  }
};

// The work of one block, as one of its threads sees it.
template <class T, int kThreads>
class TileGather {
  using Roster = sample::Roster<kThreads>;
  static constexpr u32 kNone = Plane<T>::kNone;

 public:
  MILLRACE_DEVICE TileGather(const Backward<T>& call, const Gathering& plan, u32 group)
      : call_(call),
        plan_(plan),
        first_channel_(group * plan.group_channels),
        channels_(min(plan.group_channels, call.problem.channels - first_channel_)) {}

  // Returns false, in the whole block, if the tile is too crowded.
  [[nodiscard]] MILLRACE_DEVICE bool gather(const Roster& roster, u32 tile) const {
    const u32 points = call_.lists.record(tile).standing.points;
    const TileBox box = box_of(call_.problem, call_.tiles, tile);
    const Column<u16> places = call_.parcels.template places<u16>(0);
    if (points > call_.tiles.page.value ||
        !roster.sort(entries_of(tile, points), places, numbers_of(call_.lists)))
      return false;
    const Layout& to = call_.grad_input;
    const Planes planes{
        {call_.grad_output.start(box.image, first_channel_), plan_.point_step},
        {to.at<3>(to.start(box.image, first_channel_), box.origin), plan_.pixel_step}};
    sum_calm_pixels(roster, box, planes);
    sum_busy_pixels<Roster::kLight, 1>(roster, planes);
    sum_busy_pixels<Roster::kHeavy, tuning::kHeavyTeam>(roster, planes);
    sum_busy_pixels<Roster::kPile, kWarpSize>(roster, planes);
    return true;
  }

  // Puts the exponent of a page's largest gradient on its tile's record.
  MILLRACE_DEVICE void survey(const Page& page) const {
    constexpr int kAtOnce = tuning::kSurveyedBytes / sizeof(Fetched<T>);
    const u32 tile = page.name.tile;
    const u32 listed = call_.lists.record(tile).standing.points;
    const auto entries = entries_of(page.number, page.points(call_.tiles, listed));
    const auto numbers = entries.read(numbers_of(call_.lists));
    Plane<T> gradients{call_.grad_output.start(plan_.image_tiles.divide(tile), first_channel_),
                       plan_.point_step};
    Real<T> largest = 0;
#pragma unroll 1
    for (u32 left = channels_; left > 0; --left) {
      MILLRACE_UNROLL
      for (int first = 0; first < entries.kMost; first += kAtOnce) {
        Chunk<Fetched<T>, kAtOnce> fetched;
        MILLRACE_UNROLL
        for (int k = 0; k < kAtOnce; ++k)
          fetched[k] = gradients.fetch(entries.has(first + k) ? numbers[first + k] : kNone);
        largest = largest_finite(largest, values_of<T>(fetched));
      }
      gradients.start += call_.grad_output.channel;
    }
    const u32 exponent = warp_max(exponent_of(largest));
    if (lane_id() == 0) call_.lists.raise(tile, exponent);
  }

 private:
  struct Planes {
    Plane<T> gradients;
    Plane<T> results;  // from the tile's origin on
  };

  // One that is not busy: where its sum goes, and the numbers of its points. Any may be kNone.
  struct CalmPixel {
    u32 offset, first, second;
  };
  using Pair = std::array<Fetched<T>, 2>;

  [[nodiscard]] MILLRACE_DEVICE Entries<kThreads> entries_of(u32 page, u32 points) const {
    return {u64{page} * call_.tiles.page.value, points};
  }

  static MILLRACE_DEVICE Pair fetch(const Plane<T>& gradients, const CalmPixel& pixel,
                                    bool exists) {
    return {gradients.fetch(pixel.first, exists), gradients.fetch(pixel.second, exists)};
  }

  // The terms come in either order, which in f64 would decide between two NaNs.
  static MILLRACE_DEVICE Real<T> sum_of(const Pair& terms) {
    const Real<T> sum = Real<T>{0} + value_of<T>(terms[0]) + value_of<T>(terms[1]);
    return sizeof(T) == 8 && isnan(sum) ? std::numeric_limits<Real<T>>::quiet_NaN() : sum;
  }

  [[nodiscard]] MILLRACE_DEVICE Index pixel_at(u32 place) const {
    return call_.tiles.pixels.template index_of<3>(place);
  }

  [[nodiscard]] MILLRACE_DEVICE u32 offset_of(const Index& pixel) const {
    return number_of<3>(call_.problem.source, pixel);
  }

  [[nodiscard]] MILLRACE_DEVICE CalmPixel calm_pixel(const Roster& roster, const TileBox& box,
                                                     u32 place) const {
    const Index pixel = pixel_at(place);
    const bool is_inside =
        (pixel[0] < box.extent[0]) & (pixel[1] < box.extent[1]) & (pixel[2] < box.extent[2]);
    const auto run = roster.run_of(is_inside ? place : 0);
    const bool is_calm = is_inside & !Roster::is_busy(run.count);
    CalmPixel calm{is_calm ? offset_of(pixel) : kNone,
                   is_calm & (run.count > 0) ? run.numbers[0] : kNone,
                   is_calm & (run.count > 1) ? run.numbers[1] : kNone};
    keep(calm.offset, calm.first, calm.second);
    return calm;
  }

  // A thread takes its lane of a few pixels through their channels.
  MILLRACE_DEVICE void sum_calm_pixels(const Roster& roster, const TileBox& box,
                                       const Planes& first_planes) const {
    constexpr int kPixels = tuning::kCalmPixels;
    constexpr int kDepth = tuning::calm_channels(sizeof(T));
    const auto [slot, lane] = plan_.lanes.divmod(threadIdx.x);
    const int lanes = static_cast<int>(plan_.lanes.value);
    const int channels = static_cast<int>(channels_ - lane);
    const auto [stretch, first] = plan_.abreast.divmod(slot);
    const u32 end = slot < plan_.slots ? plan_.pixels : 0;
#pragma unroll 1
    for (u32 place = stretch * kPixels * plan_.abreast.value + first; place < end;
         place += kPixels * plan_.slots) {
      std::array<CalmPixel, kPixels> pixels;
      MILLRACE_UNROLL
      for (int k = 0; k < kPixels; ++k)
        pixels[k] = calm_pixel(roster, box, place + k * plan_.abreast.value);
      Plane<T> gradients = first_planes.gradients.further(lane, call_.grad_output);
      Plane<T> results = first_planes.results.further(lane, call_.grad_input);
#pragma unroll 1
      for (int left = channels; left > 0; left -= kDepth * lanes) {
        std::array<std::array<Pair, kPixels>, kDepth> terms;
        MILLRACE_UNROLL
        for (int j = 0; j < kDepth; ++j) {
          MILLRACE_UNROLL
          for (int k = 0; k < kPixels; ++k)
            terms[j][k] = fetch(gradients, pixels[k], j * lanes < left);
          gradients = gradients.further(lanes, call_.grad_output);
        }
        finish_issuing_loads();
        MILLRACE_UNROLL
        for (int j = 0; j < kDepth && j * lanes < left; ++j) {
          MILLRACE_UNROLL
          for (int k = 0; k < kPixels; ++k) results.store(pixels[k].offset, sum_of(terms[j][k]));
          results = results.further(lanes, call_.grad_input);
        }
      }
    }
  }

  // A team of kTeam threads takes a chunk of one pixel's channels. Neighbouring teams differ in
  // whichever of the two is closer in memory.
  template <typename Roster::Load kLoad, int kTeam>
  MILLRACE_DEVICE void sum_busy_pixels(const Roster& roster, const Planes& first_planes) const {
    constexpr int kAtOnce = tuning::kWordsInFlight * 4 / sizeof(Chunk<Fetched<T>>);
    const u32 pixels = roster.count_of(kLoad);
    if (pixels == 0) return;
    const bool is_planar = plan_.lanes.value == 1;
    const u32 chunks = ceil_div(channels_, kChunk);
    const u32 inner = is_planar ? pixels : chunks;
    const u32 member = threadIdx.x % kTeam;
    // Warps are counted from the last, which have the fewest calm pixels.
#pragma unroll 1
    for (u32 item = (threadIdx.x ^ (kThreads - kWarpSize)) / kTeam; item < pixels * chunks;
         item += kThreads / kTeam) {
      const u32 high = item / inner;
      const u32 low = item - high * inner;
      const u32 place = roster.busy_place(kLoad, is_planar ? low : high);
      const u32 channel = (is_planar ? high : low) * kChunk;
      const int depth = static_cast<int>(channels_ - channel);
      const Plane<T> gradients = first_planes.gradients.further(channel, call_.grad_output);
      const auto run = roster.run_of(place);
      const auto read = [&](auto visit) {
#pragma unroll 1
        for (u32 first = member; first < run.count; first += kAtOnce * kTeam) {
          std::array<Chunk<Fetched<T>>, kAtOnce> terms;
          MILLRACE_UNROLL
          for (int k = 0; k < kAtOnce; ++k) {
            const u32 i = first + k * kTeam;
            const Address from = gradients.at(run.numbers[min(i, run.count - 1)]);
            terms[k] = fetch_chunk<T>(from, call_.grad_output.channel, i < run.count ? depth : 0);
          }
          MILLRACE_UNROLL
          for (int k = 0; k < kAtOnce; ++k) visit(values_of<T>(terms[k]));
        }
      };
      Chunk<Real<T>> values;
      if constexpr (kLoad == Roster::kPile) {
        values = sum_in_any_order<Real<T>>(read);
      } else {
        values = sum_in_order<Real<T>, kTeam>(read);
      }
      const Address to =
          first_planes.results.further(channel, call_.grad_input).at(offset_of(pixel_at(place)));
      if (member == 0) store_chunk<T>(to, call_.grad_input.channel, depth, values);
    }
  }

  const Backward<T>& call_;
  const Gathering& plan_;
  u32 first_channel_;
  u32 channels_;
};

// Blocks that run together have the same planes, which a scattered grid needs to find in the cache.
template <class T, int kThreads>
__global__ void __launch_bounds__(kThreads,
                                  resident_blocks(kThreads, tuning::kGatheringThreads / kThreads))
    gather_tiles(const __grid_constant__ Backward<T> call, const __grid_constant__ Gathering plan) {
  const TileLists& lists = call.lists;
  const auto [stack, own_tile] = plan.image_tiles.divmod(gridDim.x - 1 - blockIdx.x);
  const auto [image, group] = plan.groups.divmod(stack);
  const u32 tile = image * plan.image_tiles.value + own_tile;
  const TileGather<T, kThreads> block(call, plan, group);
  const Roster<kThreads> roster(plan.pixels);
  wait_for_kernel_ahead();
  admit_next_kernel();
  const u32 claimed = lists.claims->pages;
  if (!block.gather(roster, tile)) {
    if (group == 0 && threadIdx.x == 0) lists.leave_over(tile);
    block.survey(first_page(tile));
  }

  // The further pages of crowded tiles are shared among all the blocks.
  const auto first_pages = static_cast<u32>(call.tiles.count);
#pragma unroll 1
  for (u32 claim = tile; claim < claimed; claim += first_pages)
    block.survey(lists.claimed_page(call.tiles, claim));
}

}  // namespace millrace::sample
