// Clearing dense memory.
#pragma once

#include "addressing.cuh"

namespace millrace::sample {

// By a few lanes, in whole sectors but for its ends. Each element there needs a lane.
template <class T, bool kStreams = false>
MILLRACE_DEVICE void clear_run(Address start, u64 bytes, u32 lane, u32 lanes) {
  using Word = Vec<u32, 4>;
  const Address end = start + bytes;
  const Address body = std::min(round_up(start, kSectorBytes), end);
  const Address tail = std::max(end / kSectorBytes * kSectorBytes, body);
  if (const Address at = start + lane * sizeof(T); at < body) store_at(at, T{});
#pragma unroll 1
  for (Address at = body + lane * sizeof(Word); at < tail; at += lanes * sizeof(Word)) {
    if constexpr (kStreams) {
      stream_to(at, Word{});
    } else {
      store_at(at, Word{});
    }
  }
  if (const Address at = tail + lane * sizeof(T); at < end) store_at(at, T{});
}

// By the blocks of a launch: while they wait for their loads, or as their job.
class Zeros {
 public:
  Zeros() = default;

  // Elements have two bytes or more.
  static bool can_be(const View& view) {
    return view.is_dense() && view.count() * view.element_bytes >= i64{sizeof(Word)};
  }

  // It is shared among so many blocks, from the `first` on. One that is left out has no bytes.
  Zeros(const View& view, i64 blocks, i64 first = 0)
      : begin_(reinterpret_cast<Address>(view.data)),
        end_(begin_ + view.count() * view.element_bytes),
        block_bytes_(round_up(ceil_div(view.count() * view.element_bytes, blocks), kLine)),
        first_block_(static_cast<u32>(first)) {}

  MILLRACE_DEVICE void write() const {
    if (blockIdx.x < first_block_) return;
    const u32 block = blockIdx.x - first_block_;
    const Address first = round_up(begin_, sizeof(Word)) + block * block_bytes_;
    const Address last = std::min(first + block_bytes_, end_ / sizeof(Word) * sizeof(Word));
#pragma unroll 1
    for (Address to = first + threadIdx.x * sizeof(Word); to < last;
         to += blockDim.x * sizeof(Word))
      stream_to(to, Word{});
    if (block == 0 && threadIdx.x < sizeof(Word) / sizeof(u16) && begin_ != end_) {
      store_at(begin_ + threadIdx.x * sizeof(u16), u16{0});
      store_at(end_ - (threadIdx.x + 1) * sizeof(u16), u16{0});
    }
  }

 private:
  using Word = Vec<u32, 4>;

  Address begin_ = 0;
  Address end_ = 0;
  u64 block_bytes_ = 0;
  u32 first_block_ = 0;
};

}  // namespace millrace::sample
