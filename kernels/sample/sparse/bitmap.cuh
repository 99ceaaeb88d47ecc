// Which of an owner's elements have terms. The rank of one is the count of such elements before it.
#pragma once

#include "team.cuh"

namespace millrace::sample {

class Bitmap {
 public:
  // `marks` is shared memory, and clear.
  MILLRACE_DEVICE Bitmap(Marks* marks, u32 size) : marks_(marks), size_(size) {}

  // Lanes would queue at an element with many terms, so they look first.
  template <class R, size_t kCount>
  MILLRACE_DEVICE void mark(const std::array<Term<R>, kCount>& terms) const {
    std::array<u32, kCount> missing;
    MILLRACE_UNROLL
    for (u32 k = 0; k < kCount; ++k)
      missing[k] = bit_of(terms[k].place()) & ~peek_shared(marks_[terms[k].place() / 32].bits);
    MILLRACE_UNROLL
    for (u32 k = 0; k < kCount; ++k) {
      if (terms[k].value != 0 && missing[k] != 0)
        atomicOr(&marks_[terms[k].place() / 32].bits, missing[k]);
    }
  }

  // Returns the count of marks. The whole team calls this, and ranks hold after its next barrier.
  [[nodiscard]] MILLRACE_DEVICE u32 count() const {
    const u32 share = ceil_div(size_, Team::kThreads);
    const u32 begin = threadIdx.x * share;
    const u32 end = min(begin + share, size_);
    u32 mine = 0;
#pragma unroll 1
    for (u32 i = begin; i < end; ++i) mine += __popc(marks_[i].bits);
    auto [before, total] = Team::prefix(mine);
#pragma unroll 1
    for (u32 i = begin; i < end; before += __popc(marks_[i++].bits)) marks_[i].before = before;
    return total;
  }

  [[nodiscard]] MILLRACE_DEVICE u32 rank_of(u32 place) const {
    const Marks near = marks_[place / 32];
    return near.before + __popc(near.bits & (bit_of(place) - 1));
  }

 private:
  static MILLRACE_DEVICE u32 bit_of(u32 place) { return 1U << place % 32; }

  Marks* marks_;
  u32 size_;
};

}  // namespace millrace::sample
