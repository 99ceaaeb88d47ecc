// Dense memory that the blocks of a launch clear: while they wait for their loads, or as their job.
#pragma once

#include "addressing.cuh"

namespace millrace::sample {

class Zeros {
 public:
  Zeros() = default;

  // Elements have two bytes or more.
  static bool can_be(const View& view) {
    return view.is_dense() && view.count() * view.element_bytes >= i64{sizeof(Word)};
  }

  // It is shared among so many blocks, from the `first` on.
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
