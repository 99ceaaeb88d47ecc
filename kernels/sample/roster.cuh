// A tile's list of nearest's points, sorted by pixel in shared memory.
//
// A counting sort gives each pixel a run of slots, in which its points arrive in any order. One or
// two have the same sum either way. A pixel with more is busy. Each of its points counts the lesser
// numbers in the run, and moves to that slot, unless they are a pile, where that takes too long.
#pragma once

#include "halves.cuh"
#include "parcels.cuh"

namespace millrace::sample {

// A thread's share of a page of the lists, in its registers.
template <int kThreads>
class Entries {
 public:
  static constexpr int kMost = tuning::kHeldEntries;
  using Words = std::array<u32, kMost>;

  MILLRACE_DEVICE Entries(u64 first, u32 count)
      : first_(first + threadIdx.x), left_(static_cast<int>(count - threadIdx.x)) {}

  [[nodiscard]] MILLRACE_DEVICE bool has(int k) const { return k * kThreads < left_; }

  // Calls visit(k) for each.
  template <class Visit>
  MILLRACE_DEVICE void for_each(Visit visit) const {
    MILLRACE_UNROLL
    for (int k = 0; k < kMost; ++k) {
      if (!has(k)) break;
      visit(k);
    }
  }

  template <class Value>
  [[nodiscard]] MILLRACE_DEVICE Words read(Column<Value> column) const {
    const Address from = column.start + first_ * sizeof(Value);
    Words values;
    for_each(
        [&](int k) { values[k] = load_if<Value, u32>(true, from + k * kThreads * sizeof(Value)); });
    return values;
  }

 private:
  u64 first_;
  int left_;
};

// Every thread of the block must construct and sort it.
template <int kThreads>
class Roster {
 public:
  // The numbers of one pixel's points.
  struct Run {
    const u32* numbers;
    u32 count;
  };

  // Busy pixels, by whether one thread, a team or a warp sums each.
  enum Load : u8 { kLight, kHeavy, kPile };

  static MILLRACE_DEVICE bool is_busy(u32 count) { return count > 2; }

  MILLRACE_DEVICE explicit Roster(u32 pixels) : quads_(ceil_div(pixels, 4)) {
    __shared__ Memory memory;
    memory_ = shared_address(&memory);
    keep(memory_);
    for_each_quad([](u32, Quad& words) { words = {}; });
    if (threadIdx.x == 0) memory.totals = {};
    __syncthreads();
  }

  // Returns false, in the whole block, if a pile is too high even for a warp.
  [[nodiscard]] MILLRACE_DEVICE bool sort(const Entries<kThreads>& entries, Column<u16> all_places,
                                          Column<u32> all_numbers) const {
    // An entry's key is first its place and its rank there, and then its pixel's word.
    auto keys = entries.read(all_places);
    const auto numbers = entries.read(all_numbers);
    entries.for_each([&](int k) { keys[k] = halves(atomicAdd(&word_of(keys[k]), 1), keys[k]); });
    __syncthreads();
    for_each_quad([&](u32 quad, Quad& words) { words = deal_slots(quad, words); });
    __syncthreads();
    if (memory().totals.is_crowded) return false;

    entries.for_each([&](int k) {
      const u32 rank = high_of(keys[k]);
      keys[k] = word_of(low_of(keys[k]));
      memory().slots[low_of(keys[k]) + rank] = numbers[k];
    });
    __syncthreads();
    if (count_of(kLight) + count_of(kHeavy) == 0) return true;

    entries.for_each([&](int k) {
      if (needs_order(high_of(keys[k]))) keys[k] += count_lesser(run_in(keys[k]), numbers[k]);
    });
    __syncthreads();
    entries.for_each([&](int k) {
      if (needs_order(high_of(keys[k]))) memory().slots[low_of(keys[k])] = numbers[k];
    });
    __syncthreads();
    return true;
  }

  [[nodiscard]] MILLRACE_DEVICE Run run_of(u32 place) const { return run_in(word_of(place)); }

  [[nodiscard]] MILLRACE_DEVICE u32 count_of(Load load) const {
    const Totals& totals = memory().totals;
    if (load == kLight) return high_of(totals.slots_and_light);
    return load == kHeavy ? totals.heavy : totals.piles;
  }

  [[nodiscard]] MILLRACE_DEVICE u16& busy_place(Load load, u32 i) const {
    if (load == kPile) return memory().pile_places[i];
    return memory().busy_places[load == kLight ? i : kPixels - 1 - i];
  }

 private:
  using Quad = Vec<u32, 4>;
  static constexpr int kPixels = tuning::kRosterPixels * kThreads;
  static constexpr int kSlots = Entries<kThreads>::kMost * kThreads;
  static constexpr int kCompared = 4;  // at once

  struct Totals {
    u32 slots_and_light, heavy, piles;
    bool is_crowded;
  };

  struct Memory {
    // A pixel's word counts its points. Once it has slots, that count is above the first of them.
    std::array<Quad, kPixels / 4> words;
    std::array<u32, kSlots> slots;
    std::array<u16, kPixels> busy_places;
    std::array<u16, kSlots / tuning::kMostHeavyPoints> pile_places;
    Totals totals;
  };

  static MILLRACE_DEVICE bool is_light(u32 count) {
    return is_busy(count) && count <= tuning::kMostLightPoints;
  }

  static MILLRACE_DEVICE bool needs_order(u32 count) {
    return is_busy(count) && count <= tuning::kMostHeavyPoints;
  }

  [[nodiscard]] MILLRACE_DEVICE Memory& memory() const { return *shared_at<Memory>(memory_); }
  [[nodiscard]] MILLRACE_DEVICE u32& word_of(u32 place) const {
    return (&memory().words[0][0])[place];
  }
  [[nodiscard]] MILLRACE_DEVICE Run run_in(u32 word) const {
    return {&memory().slots[low_of(word)], high_of(word)};
  }

  template <class Visit>
  MILLRACE_DEVICE void for_each_quad(Visit visit) const {
#pragma unroll 1
    for (u32 quad = threadIdx.x; quad < quads_; quad += kThreads) visit(quad, memory().words[quad]);
  }

  [[nodiscard]] MILLRACE_DEVICE Quad deal_slots(u32 quad, Quad counts) const {
    Totals& totals = memory().totals;
    u32 wanted = 0;
    MILLRACE_UNROLL
    for (const u32 count : counts.items) wanted += halves(u32{is_light(count)}, count);
    const u32 given = atomicAdd(&totals.slots_and_light, wanted);

    Quad words;
    u32 slot = low_of(given);
    MILLRACE_UNROLL
    for (int k = 0; k < 4; slot += counts[k++]) words[k] = halves(counts[k], slot);
    const u32 most = max(max(counts[0], counts[1]), max(counts[2], counts[3]));
    if (!is_busy(most)) return words;

    u32 light = high_of(given);
    MILLRACE_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (is_light(counts[k])) busy_place(kLight, light++) = 4 * quad + k;
    }
    if (most <= tuning::kMostLightPoints) return words;

    MILLRACE_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (counts[k] > tuning::kMostHeavyPoints) {
        busy_place(kPile, atomicAdd(&totals.piles, 1)) = 4 * quad + k;
      } else if (counts[k] > tuning::kMostLightPoints) {
        busy_place(kHeavy, atomicAdd(&totals.heavy, 1)) = 4 * quad + k;
      }
    }
    if (most > tuning::kMostPiledPoints) totals.is_crowded = true;
    return words;
  }

  static MILLRACE_DEVICE u32 count_lesser(Run run, u32 number) {
    u32 lesser = 0;
#pragma unroll 1
    for (int left = static_cast<int>(run.count); left > 0;
         left -= kCompared, run.numbers += kCompared) {
      MILLRACE_UNROLL
      for (int j = 0; j < kCompared; ++j)
        lesser += u32{(j < left ? run.numbers[j] : number) < number};
    }
    return lesser;
  }

  u32 quads_;
  u32 memory_;
};

}  // namespace millrace::sample
