// Moves tiles between global and shared memory in aligned 16-byte words, wherever they begin.
//
// A tile is a set of equally spaced contiguous pieces. Consecutive threads take consecutive words,
// and the ragged ends of the pieces go element by element. Loading relies on each piece having the
// same place within a word in both memories, which the planner arranges. Storing shifts as it
// reads.
#pragma once

#include "../../core/async_copy.cuh"
#include "tiling.h"

namespace millrace::scan {

MILLRACE_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
MILLRACE_DEVICE int block_threads() { return static_cast<int>(blockDim.x); }

// How far `pointer` lies past a multiple of `bytes`, a power of two.
MILLRACE_DEVICE int phase_of(const void* pointer, int bytes = kWordBytes) {
  return static_cast<int>(reinterpret_cast<uintptr_t>(pointer)) & (bytes - 1);
}

// All in bytes. Byte is const for an input.
template <class Byte>
struct Pieces {
  Byte* global;
  std::byte* shared;
  int64_t global_pitch;
  int shared_pitch;
  int count;
  int bytes;

  [[nodiscard]] MILLRACE_DEVICE bool are_whole_words() const {
    return ((phase_of(global) | static_cast<int>(global_pitch) | bytes) & (kWordBytes - 1)) == 0;
  }
};

template <class T>
MILLRACE_DEVICE auto pieces_of(const Tiling& tiling, const Box<int>& extent, Operand operand,
                               Form form, T* global, std::remove_const_t<T>* shared) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  constexpr int kSize = sizeof(T);
  Pieces<Byte> pieces{reinterpret_cast<Byte*>(global),
                      reinterpret_cast<std::byte*>(shared),
                      0,
                      0,
                      1,
                      extent.inner * kSize};
  if (form == Form::kWhole) {
    pieces.bytes *= extent.outer * extent.along;
  } else if (form == Form::kSlabs) {
    pieces.global_pitch = tiling.problem.outer.strides[operand] * kSize;
    pieces.shared_pitch = tiling.pitch.outer * kSize;
    pieces.count = extent.outer;
    pieces.bytes *= extent.along;
  } else {
    pieces.global_pitch = tiling.problem.along.strides[operand] * kSize;
    pieces.shared_pitch = tiling.pitch.along * kSize;
    pieces.count = extent.along;
  }
  return pieces;
}

// Calls move(global, shared) for each aligned global word that sticks out of a piece by at most
// `overhang` bytes.
template <class Byte, class Move>
MILLRACE_DEVICE void for_each_word(const Pieces<Byte>& pieces, int overhang, Move move) {
  const int last = pieces.bytes + overhang - kWordBytes;
  if (pieces.count == 1) {
    // Counting from the start of a cache line gives each warp whole lines.
    const int stride = block_threads() * kWordBytes;
    int offset = thread_index() * kWordBytes - phase_of(pieces.global, 128);
    if (offset < -overhang) offset += stride;
#pragma unroll 2
    for (; offset <= last; offset += stride) move(pieces.global + offset, pieces.shared + offset);
    return;
  }
  const unsigned words =
      (pieces.bytes + (pieces.are_whole_words() ? 0 : 2 * (kWordBytes - 1))) / kWordBytes;
  const unsigned piece_step = blockDim.x / words;
  const unsigned word_step = blockDim.x % words;
  unsigned word = threadIdx.x % words;
#pragma unroll 1
  for (unsigned piece = threadIdx.x / words; piece < pieces.count; piece += piece_step) {
    Byte* global = pieces.global + piece * pieces.global_pitch;
    const int offset = static_cast<int>(word) * kWordBytes - phase_of(global);
    if (offset >= -overhang && offset <= last) {
      move(global + offset,
           pieces.shared + (static_cast<int>(piece) * pieces.shared_pitch + offset));
    }
    word += word_step;
    if (word >= words) {
      word -= words;
      ++piece;
    }
  }
}

// Calls move(global, shared) for each kBytes of a piece that no whole word covers.
template <int kBytes, class Byte, class Move>
MILLRACE_DEVICE void for_each_scrap(const Pieces<Byte>& pieces, Move move) {
  // Each end of a piece has room for this many.
  constexpr int kScraps = kWordBytes / kBytes;
  if (pieces.are_whole_words()) return;
#pragma unroll 1
  for (unsigned i = threadIdx.x; i < pieces.count * 2 * kScraps; i += blockDim.x) {
    const int piece = static_cast<int>(i / (2 * kScraps));
    Byte* global = pieces.global + piece * pieces.global_pitch;
    const int head = min(-phase_of(global) & (kWordBytes - 1), pieces.bytes);
    const int tail = head + ((pieces.bytes - head) & -kWordBytes);
    const bool is_tail = (i & kScraps) != 0;
    const int offset = (is_tail ? tail : 0) + static_cast<int>(i % kScraps) * kBytes;
    if (offset < (is_tail ? pieces.bytes : head)) {
      move(global + offset, pieces.shared + (piece * pieces.shared_pitch + offset));
    }
  }
}

// The widest part of a T that is always aligned.
template <class T>
inline constexpr int kGrain = alignof(T) < kWordBytes ? alignof(T) : kWordBytes;

template <int kBytes>
MILLRACE_DEVICE void start_copy(void* shared, const void* global) {
  if constexpr (kBytes >= 4) {
    copy_async<kBytes>(shared, global);
  } else {
    *static_cast<Word<kBytes>*>(shared) = *static_cast<const Word<kBytes>*>(global);
  }
}

// Starts loading pieces of T. Words may take in their neighbours' bytes, which is cheaper than
// scraps, as long as they stay within the tensor's span [begin, end).
template <class T>
MILLRACE_DEVICE void start_loading(const Pieces<const std::byte>& pieces, const T* begin,
                                   const T* end) {
  const int64_t reach = (pieces.count - 1) * pieces.global_pitch;
  const int64_t before = pieces.global - reinterpret_cast<const std::byte*>(begin);
  const int64_t after = reinterpret_cast<const std::byte*>(end) - pieces.global - pieces.bytes;
  const bool is_inside =
      (reach < 0 ? min(before + reach, after) : min(before, after - reach)) >= kWordBytes;
  for_each_word(pieces, is_inside ? kWordBytes - 1 : 0,
                [](const void* global, void* shared) { copy_async<kWordBytes>(shared, global); });
  if (is_inside) return;
  for_each_scrap<kGrain<T>>(
      pieces, [](const void* global, void* shared) { start_copy<kGrain<T>>(shared, global); });
}

// Starts loading a tile of any strides, with consecutive threads along the input's densest axis.
template <class T>
MILLRACE_DEVICE void start_gathering(const Tiling& tiling, const Box<int>& extent, const T* global,
                                     T* shared) {
  const Gather& gather = tiling.gather;
  const int count = tiling.lines() * tiling.extent.along;
  const auto limit = [&](int i) {
    return gather.axes[i] == 0 ? extent.outer : gather.axes[i] == 1 ? extent.along : extent.inner;
  };
  const std::array<int, 3> limits{limit(0), limit(1), limit(2)};
#pragma unroll 1
  for (int i = thread_index(); i < count; i += block_threads()) {
    const auto [rest, fast] = gather.fast.divmod(i);
    const auto [slow, middle] = gather.middle.divmod(rest);
    if (fast >= limits[0] || middle >= limits[1] || slow >= limits[2]) continue;
    const auto* from = reinterpret_cast<const std::byte*>(
        global +
        (fast * gather.strides[0] + middle * gather.strides[1] + slow * gather.strides[2]));
    auto* to = reinterpret_cast<std::byte*>(
        shared +
        (fast * gather.pitches[0] + middle * gather.pitches[1] + slow * gather.pitches[2]));
    MILLRACE_UNROLL
    for (size_t byte = 0; byte < sizeof(T); byte += kGrain<T>) {
      start_copy<kGrain<T>>(to + byte, from + byte);
    }
  }
}

// The 16 bytes at any address of shared memory. Up to 4 more after them are read.
MILLRACE_DEVICE uint4 read_word(const std::byte* shared) {
  const int phase = phase_of(shared);
  if (phase == 0) return *reinterpret_cast<const uint4*>(shared);
  const auto* parts = reinterpret_cast<const unsigned*>(shared - (phase & 3));
  const auto part = [&](int i) { return __funnelshift_r(parts[i], parts[i + 1], 8 * phase); };
  return {part(0), part(1), part(2), part(3)};
}

template <class T>
MILLRACE_DEVICE void store_pieces(const Pieces<std::byte>& pieces) {
  for_each_word(pieces, 0, [](std::byte* global, const std::byte* shared) {
    __stwb(reinterpret_cast<uint4*>(global), read_word(shared));
  });
  for_each_scrap<kGrain<T>>(pieces, [](void* global, const void* shared) {
    *static_cast<Word<kGrain<T>>*>(global) = *static_cast<const Word<kGrain<T>>*>(shared);
  });
}

}  // namespace millrace::scan
