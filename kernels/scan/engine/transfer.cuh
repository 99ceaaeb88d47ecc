// Moves tiles between global and shared memory in aligned 16-byte words, wherever they begin.
//
// A tile is a set of equally spaced contiguous pieces, and consecutive threads take consecutive
// words. Loading relies on each piece having the same place within a word in both memories, which
// the planner arranges. Storing shifts as it reads.
#pragma once

#include "../../core/async_copy.cuh"
#include "../../core/launch.cuh"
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

// Visits each aligned global word that overlaps a piece: with whole(global, shared) if it lies
// inside, or else with partial(global, shared, offset), given its place in the piece.
template <class Byte, class Whole, class Partial>
MILLRACE_DEVICE void for_each_word(Byte* global, std::byte* shared, int bytes, Whole whole,
                                   Partial partial) {
  // Counting from the start of a cache line gives each warp whole lines.
  const int stride = block_threads() * kWordBytes;
  int offset = thread_index() * kWordBytes - phase_of(global, kLineBytes);
  if (offset < 0) {
    if (offset > -kWordBytes) partial(global + offset, shared + offset, offset);
    offset += stride;
  }
#pragma unroll 2
  for (; offset <= bytes - kWordBytes; offset += stride) whole(global + offset, shared + offset);
  if (offset < bytes) partial(global + offset, shared + offset, offset);
}

// Where strips overlap, each sector belongs to the one in whose own columns it begins.
struct Share {
  bool skips_head;  // whether a sector that begins before the piece is another's
  int end;          // those that begin from here on are
};

// Calls visit(global, shared, offset) for the words of a share of several pieces, in aligned units
// of kUnit bytes, which no warp splits. A thread keeps to one place in the pieces.
template <int kUnit, class Byte, class Visit>
MILLRACE_DEVICE void for_each_word(const Pieces<Byte>& pieces, Share share, Visit visit) {
  const int skip = share.skips_head ? kUnit - 1 : 0;
  // How far before a piece its first unit can begin.
  const int lead =
      (pieces.global_pitch % kUnit == 0 ? phase_of(pieces.global + skip, kUnit) : kUnit - 1) - skip;
  const unsigned words = max(ceil_div(lead + share.end, kUnit), 1) * (kUnit / kWordBytes);
  const unsigned lanes = min(words, blockDim.x);
  const auto step = static_cast<int>(blockDim.x / lanes);
  const auto first = static_cast<int>(threadIdx.x / lanes);
  if (first >= step) return;
  const int end = share.end + thread_index() * kWordBytes % kUnit;
#pragma unroll 1
  for (unsigned word = threadIdx.x % lanes; word < words; word += lanes) {
    const int place = static_cast<int>(word) * kWordBytes + skip;
    Byte* global = pieces.global + first * pieces.global_pitch + place;
    std::byte* shared = pieces.shared + first * pieces.shared_pitch + place;
#pragma unroll 1
    for (int piece = first; piece < pieces.count; piece += step) {
      const unsigned early = phase_of(global - word * kWordBytes, kUnit);
      const int offset = place - static_cast<int>(early);
      if (offset < end) visit(global - early, shared - early, offset);
      global += step * pieces.global_pitch;
      shared += step * pieces.shared_pitch;
    }
  }
}

// Of the word at `offset` in a piece of `bytes`, copies the part that lies in the piece.
template <int kStep>
MILLRACE_DEVICE void copy_part(std::byte* to, const std::byte* from, int offset, int bytes) {
  MILLRACE_UNROLL
  for (int i = 0; i < kWordBytes; i += kStep) {
    if (static_cast<unsigned>(offset + i) < static_cast<unsigned>(bytes)) {
      *reinterpret_cast<Word<kStep>*>(to + i) = *reinterpret_cast<const Word<kStep>*>(from + i);
    }
  }
}

// The widest part of a T that is always aligned.
template <class T>
inline constexpr int kGrain = alignof(T) < kWordBytes ? alignof(T) : kWordBytes;

// Starts loading pieces of T. A word may take in its neighbours' bytes, as long as it stays within
// the tensor's span [begin, end).
template <class T>
MILLRACE_DEVICE void start_loading(const Pieces<const std::byte>& pieces, const T* begin,
                                   const T* end) {
  const auto whole = [](const void* global, void* shared) {
    copy_async<kWordBytes>(shared, global);
  };
  const auto* lowest = reinterpret_cast<const std::byte*>(begin);
  const auto* highest = reinterpret_cast<const std::byte*>(end) - kWordBytes;
  const auto any = [&](const std::byte* global, std::byte* shared, int offset) {
    if (global >= lowest && global <= highest) {
      whole(global, shared);
    } else {
      copy_part<kGrain<T>>(shared, global, offset, pieces.bytes);
    }
  };
  if (pieces.count == 1) {
    for_each_word(pieces.global, pieces.shared, pieces.bytes, whole, any);
  } else {
    for_each_word<kWordBytes>(pieces, {false, pieces.bytes}, any);
  }
}

// Has the block's first warp ask for a range to be brought into L2.
MILLRACE_DEVICE void prefetch(const void* begin, int bytes) {
  const int head = -phase_of(begin) & (kWordBytes - 1);
  const std::byte* words = static_cast<const std::byte*>(begin) + head;
  bytes = (bytes - head) & -kWordBytes;
#if __CUDA_ARCH__ >= 900
  if (threadIdx.x == 0 && bytes > 0) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(words), "r"(bytes));
  }
#else
  constexpr int kFetchBytes = 2 * kSectorBytes;
  for (int offset = thread_index() * kFetchBytes; offset < bytes;
       offset += kWarpSize * kFetchBytes) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(words + offset));
  }
#endif
}

// The 16 bytes at any address of shared memory. Up to 4 more after them are read.
MILLRACE_DEVICE Vec<u32, 4> read_word(const std::byte* shared) {
  const int phase = static_cast<int>(__cvta_generic_to_shared(shared)) & (kWordBytes - 1);
  const auto* parts = reinterpret_cast<const u32*>(shared - (phase & 3));
  if (phase == 0) return load<4>(parts);
  const auto part = [&](int i) { return __funnelshift_r(parts[i], parts[i + 1], 8 * phase); };
  return {part(0), part(1), part(2), part(3)};
}

// The first `bytes` of one word, and the rest of another.
MILLRACE_DEVICE Vec<u32, 4> splice(const Vec<u32, 4>& first, const Vec<u32, 4>& rest, int bytes) {
  Vec<u32, 4> word;
  MILLRACE_UNROLL
  for (int i = 0; i < 4; ++i) {
    const u32 mask = __funnelshift_lc(~0U, 0, 8 * max(bytes - 4 * i, 0));
    word[i] = (first[i] & mask) | (rest[i] & ~mask);
  }
  return word;
}

// `streams` marks the results as the first to leave L2, which protects what was prefetched.
template <class T>
MILLRACE_DEVICE void store_pieces(const Pieces<std::byte>& pieces, Share share, bool streams) {
  const auto write = [&](std::byte* global, const Vec<u32, 4>& word) {
    if (streams) {
      store_streaming(reinterpret_cast<u32*>(global), word);
    } else {
      store(reinterpret_cast<u32*>(global), word);
    }
  };
  const bool touch = pieces.global_pitch == pieces.bytes && pieces.bytes >= kWordBytes;
  const bool is_whole = !share.skips_head && share.end == pieces.bytes;
  if (!is_whole || (pieces.count > 1 && !touch)) {
    for_each_word<kSectorBytes>(pieces, share,
                                [&](std::byte* global, const std::byte* shared, int offset) {
                                  if (offset >= 0 && offset <= pieces.bytes - kWordBytes) {
                                    write(global, read_word(shared));
                                  } else {
                                    copy_part<kGrain<T>>(global, shared, offset, pieces.bytes);
                                  }
                                });
    return;
  }

  // Pieces that are apart only in shared memory are written as one, and a word may take from two.
  const int bytes = pieces.count * pieces.bytes;
  const int gap = pieces.count > 1 ? pieces.shared_pitch - pieces.bytes : 0;
  const unsigned reciprocal = gap == 0 ? 0 : ~0U / pieces.bytes + 1;
  const auto word_at = [&](const std::byte* shared) {
    if (gap == 0) return read_word(shared);
    const auto offset = static_cast<int>(shared - pieces.shared);
    const auto piece = static_cast<int>(__umulhi(offset, reciprocal));
    const int left = (piece + 1) * pieces.bytes - offset;
    const Vec<u32, 4> word = read_word(shared + piece * gap);
    return left >= kWordBytes ? word : splice(word, read_word(shared + (piece + 1) * gap), left);
  };
  for_each_word(
      pieces.global, pieces.shared, bytes,
      [&](std::byte* global, const std::byte* shared) { write(global, word_at(shared)); },
      [&](std::byte* global, const std::byte* shared, int offset) {
        const int gaps = offset < 0 ? 0 : (pieces.count - 1) * gap;
        copy_part<kGrain<T>>(global, shared + gaps, offset, bytes);
      });
}

}  // namespace millrace::scan
