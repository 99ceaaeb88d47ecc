// The points that one block of affine_grid or its gradient works on at a time.
//
// A tile is a run of one image's points, or several small images whole. A team of threads takes
// each image, and deals its points out in turn. A dense grid's tile is one span of memory, and
// passes through shared memory, so that it moves in 16-byte words whatever its rank, dtype and
// alignment.
#pragma once

#include "../core/launch.cuh"
#include "../core/vec.cuh"
#include "affine.h"
#include "plan_affine.h"

namespace millrace::sample {

template <class T>
inline constexpr int kAffineSteps = tuning::affine_steps(sizeof(T));

// Shared memory for a tile's elements, at any skew.
template <class T, int kRank>
inline constexpr int kTileElements = tuning::kAffineThreads * kAffineSteps<T> * kRank + kVecSize<T>;

// A point as 2 i + 1 - n along each axis, which is what its base coordinates are in proportion to.
// Walking in these terms takes half the instructions of dividing each point's number.
template <int kRank>
struct Walker {
  std::array<int, kRank> steps;

  MILLRACE_DEVICE Walker(const AffineTeams& teams, u32 number) {
    const Index index = teams.numbering.index_of<kRank>(number);
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) steps[a] = index[a] - (teams.extent[a] - 1 - index[a]);
  }

  // To the thread's next point.
  MILLRACE_DEVICE void advance(const AffineTeams& teams) {
    bool carries = false;
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) {
      steps[a] += 2 * teams.stride[a];
      if (carries) steps[a] += 2;
      carries = a + 1 < kRank && steps[a] >= teams.extent[a];
      if (carries) steps[a] = steps[a] - teams.extent[a] - teams.extent[a];
    }
  }

  [[nodiscard]] MILLRACE_DEVICE Index index(const AffineTeams& teams) const {
    Index index{};
    MILLRACE_UNROLL
    for (int a = 0; a < kRank; ++a) index[a] = (steps[a] - 1 + teams.extent[a]) >> 1;
    return index;
  }
};

template <class T, int kRank>
struct AffineTile {
  using Element = std::remove_const_t<T>;

  int first_image;
  int images;
  u32 begin;
  u32 end;
  int member;  // this thread's team
  int lane;
  T* span;          // in a dense grid
  Element* staged;  // as far past a word as the span is

  MILLRACE_DEVICE AffineTile(const AffineTeams& teams, u32 group, u32 first_point, T* grid,
                             Element* shared)
      : first_image(static_cast<int>(group) * teams.per_block()),
        images(min(teams.per_block(), teams.batch - first_image)),
        begin(first_point),
        end(min(teams.points, begin + tuning::kAffineThreads * kAffineSteps<T>)),
        member(static_cast<int>(threadIdx.x >> teams.lane_bits)),
        lane(static_cast<int>(threadIdx.x) - (member << teams.lane_bits)),
        span(teams.is_dense ? grid + (i64{first_image} * teams.points + begin) * kRank : nullptr),
        staged(shared + skew()) {}

  [[nodiscard]] MILLRACE_DEVICE int skew() const {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(span) % 16 / sizeof(T));
  }
  [[nodiscard]] MILLRACE_DEVICE bool has_image() const { return member < images; }
  [[nodiscard]] MILLRACE_DEVICE int image() const { return first_image + member; }

  // Calls visit(walker, staged point) on this thread's points, kUnroll at a time.
  template <int kUnroll, class Visit>
  MILLRACE_DEVICE void for_each_point(const AffineTeams& teams, Visit visit) const {
    const int lanes = 1 << teams.lane_bits;
    const auto length = static_cast<int>(end - begin);
    Element* point = staged + (member * length + lane) * kRank;
    Walker<kRank> walker(teams, begin + lane);
    const auto step = [&] {
      visit(walker, point);
      walker.advance(teams);
      point += lanes * kRank;
    };
    int left = (length - lane + lanes - 1) >> teams.lane_bits;
#pragma unroll 1
    for (; kUnroll > 1 && left >= kUnroll; left -= kUnroll) {
      MILLRACE_UNROLL
      for (int i = 0; i < kUnroll; ++i) step();
    }
#pragma unroll 1
    for (; left > 0; --left) step();
  }

  // The block calls word(i) on the span's whole aligned words, and single(i) on the elements
  // beside.
  template <class Word, class Single>
  MILLRACE_DEVICE void for_each_piece(Word word, Single single) const {
    constexpr int kWide = kVecSize<T>;
    const int count = images * static_cast<int>(end - begin) * kRank;
    const int head = min(count, (kWide - skew()) % kWide);
    const int body = (count - head) / kWide * kWide;
    const auto thread = static_cast<int>(threadIdx.x);
    MILLRACE_UNROLL
    for (int step = 0; step < kAffineSteps<T> * kRank / kWide; ++step) {
      const int i = (step * tuning::kAffineThreads + thread) * kWide;
      if (i < body) word(head + i);
    }
    if (thread < count - body) single(thread < head ? thread : thread + body);
  }
};

}  // namespace millrace::sample
