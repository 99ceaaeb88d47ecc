// One owner's terms, gathered from all the batches of its image and numbered in one sequence.
#pragma once

#include "team.cuh"

namespace millrace::sample {

// Terms that a thread works on together. One that is missing is a zero in place 0.
template <class T>
using Handful = std::array<Term<Real<T>>, Terms<T>::kPerThread / 2>;

// The whole team must call each function. A thread holds two handfuls, which is usually all.
// If there are more, one loads while the other is used.
template <class T>
class OwnedTerms {
  using Item = Term<Real<T>>;
  static constexpr u32 kThreads = Team::kThreads;
  static constexpr u32 kHandful = std::tuple_size_v<Handful<T>>;
  static constexpr u32 kPerWarp = kWarpSize * kHandful;
  static constexpr u32 kPerBlock = kThreads * kHandful;

 public:
  // `segments` is shared memory, with one for each batch.
  MILLRACE_DEVICE OwnedTerms(const Terms<T>& terms, u32 image, u32 owner, Segment* segments)
      : sorted_(terms.of_image(image)), segments_(segments), batches_(terms.plan.batches.value) {
#pragma unroll 1
    for (u32 first = 0; first < batches_; first += kThreads) {
      const u32 batch = first + threadIdx.x;
      const u16* starts = terms.starts_in(image, batch) + owner;
      const u32 begin = batch < batches_ ? __ldcg(starts) : 0;
      const u32 end = batch < batches_ ? __ldcg(starts + 1) : 0;
      const auto [before, total] = Team::prefix(end - begin);
      const u32 start = count_ + before;
      if (batch < batches_)
        segments[batch] = {start, batch * terms.plan.batch_terms + begin - start};
      count_ += total;
      Team::sync();
    }
    MILLRACE_UNROLL
    for (u32 h = 0; h < held_.size(); ++h) held_[h] = fetch(h * kPerBlock + warp_id() * kPerWarp);
  }

  [[nodiscard]] MILLRACE_DEVICE u32 count() const { return count_; }

  // Calls visit(handful), and ends with a barrier and with the first two handfuls held again.
  template <class Visit>
  MILLRACE_DEVICE void for_each(Visit visit) {
#pragma unroll 1
    for (u32 round = warp_id() * kPerWarp; round < count_; round += 2 * kPerBlock) {
      MILLRACE_UNROLL
      for (u32 h = 0; h < held_.size(); ++h) {
        const u32 first = round + h * kPerBlock;
        if (first >= count_) break;
        visit(held_[h]);
        const u32 next =
            first + 2 * kPerBlock < count_ ? first + 2 * kPerBlock : first % (2 * kPerBlock);
        if (next != first) held_[h] = fetch(next);
      }
    }
    Team::sync();
  }

 private:
  // The last batch whose segment starts at or before this term. The whole warp looks.
  [[nodiscard]] MILLRACE_DEVICE u32 batch_of(u32 number) const {
    u32 batch = 0;
#pragma unroll 1
    for (u32 step = 1U << floor_log2(batches_) / 5 * 5; step > 0; step /= kWarpSize) {
      const u32 mine = batch + lane_id() * step;
      const bool is_before = mine < batches_ && segments_[mine].start <= number;
      batch += (__popc(__ballot_sync(kFullWarp, is_before)) - 1) * step;
    }
    return batch;
  }

  // The warp's terms from this one on.
  [[nodiscard]] MILLRACE_DEVICE Handful<T> fetch(u32 first) const {
    Handful<T> terms{};
    if (first >= count_) return terms;
    const auto number = [&](u32 k) { return first + k * kWarpSize + lane_id(); };
    const u32 least = batch_of(first);
    std::array<const Segment*, kHandful> found;
    for (auto& segment : found) segment = segments_ + least;
#pragma unroll 1
    for (u32 left = batch_of(first + kPerWarp - 1) - least + 1; left > 1; left -= left / 2) {
      MILLRACE_UNROLL
      for (u32 k = 0; k < kHandful; ++k) {
        if (found[k][left / 2].start <= number(k)) found[k] += left / 2;
      }
    }
    MILLRACE_UNROLL
    for (u32 k = 0; k < kHandful; ++k) {
      const auto* from =
          reinterpret_cast<const Word<sizeof(Item)>*>(sorted_ + (number(k) + found[k]->shift));
      terms[k] = bit_cast<Item>(number(k) < count_ ? __ldcg(from) : Word<sizeof(Item)>{});
    }
    return terms;
  }

  const Item* sorted_;
  const Segment* segments_;
  u32 batches_;
  u32 count_ = 0;
  std::array<Handful<T>, 2> held_;
};

}  // namespace millrace::sample
