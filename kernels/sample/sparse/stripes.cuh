// An owner's stripes of a sparse gradient, and filling them with zeros.
#pragma once

#include "terms.cuh"

namespace millrace::sample {

// A whole warp calls each function that fills.
template <class T>
class Stripes {
 public:
  MILLRACE_DEVICE Stripes(const Terms<T>& terms, u32 image, u32 owner)
      : plan_(terms.plan),
        origin_(terms.grad_input.start(image) - terms.lead(image)),
        lead_(terms.lead(image)),
        owner_(owner) {}

  // Afterwards, any lane may write over the zeros.
  MILLRACE_DEVICE void fill(u32 turn) const {
    const auto [to, bytes] = span_of(turn);
    if (bytes == tuning::kStripeBytes) [[likely]] {
      MILLRACE_UNROLL
      for (u32 at = 0; at < tuning::kStripeBytes; at += kWarpSize * sizeof(Word))
        store_at(to + lane_id() * sizeof(Word) + at, Word{});
    } else {
#pragma unroll 1
      for (u32 at = lane_id() * sizeof(T); at < bytes; at += kWarpSize * sizeof(T))
        store_at(to + at, T{});
    }
    __syncwarp();
  }

  // Fills the first stripes until `stop` is set in shared memory, and returns how many. Only a few
  // are under way at a time: any more would wait in the queues that the other warps' loads go
  // through.
  [[nodiscard]] MILLRACE_DEVICE u32 fill_until(const u32& stop) const {
    u32 filled = 0;
    u32 echo = 0;
    while (__all_sync(kFullWarp, (peek_shared(stop) | echo) == 0)) {
      const u32 end = min(filled + plan_.stripes_in_flight, plan_.turns);
      if (filled == end) break;
#pragma unroll 1
      while (filled < end) fill(filled++);
      echo = read_back(filled - 1);
    }
    return filled;
  }

  [[nodiscard]] MILLRACE_DEVICE Address start_of(u32 turn) const {
    return origin_ + offset_of(turn);
  }

 private:
  using Word = Vec<u32, 4>;

  struct Span {
    Address start;
    u32 bytes;
  };

  [[nodiscard]] MILLRACE_DEVICE u32 offset_of(u32 turn) const {
    return (turn * plan_.owners.value + owner_) * tuning::kStripeBytes;
  }

  // The part of a stripe that lies in the image.
  [[nodiscard]] MILLRACE_DEVICE Span span_of(u32 turn) const {
    const u32 start = offset_of(turn);
    const u32 begin = max(start, lead_);
    const u32 end = min(start + tuning::kStripeBytes, lead_ + plan_.image_bytes);
    return {origin_ + begin, max(begin, end) - begin};
  }

  // A zero of a stripe that was just filled, which arrives once the stores have.
  [[nodiscard]] MILLRACE_DEVICE u32 read_back(u32 turn) const {
    const auto [start, bytes] = span_of(turn);
    return bytes > 0 ? __ldcg(static_cast<const u8*>(__cvta_global_to_generic(start + bytes - 1)))
                     : 0;
  }

  const SparsePlan& plan_;
  Address origin_;
  u32 lead_;
  u32 owner_;
};

}  // namespace millrace::sample
