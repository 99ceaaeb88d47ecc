// Transposes a square matrix in place, a tile and its mirror image at a time. Both are read into
// shared memory before either is written.
//
// Tiles that are swapped cannot overlap, so each end of a ragged row is a partial write of a
// sector, and only long rows make up for that. A pair of such tiles is too much for one block, so
// each block of a cluster takes a slice: some of a tile's columns, which become whole rows of its
// mirror. Small matrices, and cards without clusters, have smaller tiles and a block to each pair.
#include <utility>

#include "../core/cluster.cuh"
#include "../core/launch.cuh"
#include "kernels.h"
#include "square.h"
#include "tile.cuh"

namespace millrace::permute {
namespace {

// Rows this many apart begin alike within a sector, so a team that keeps to them has one alignment.
constexpr int kTeams = kSectorBytes;
constexpr int kThreads = kTeams * kSwapTeam;

struct Square {
  std::byte* matrix;
  int size;
  int element_shift;
  int row_bytes;
  TilePairs<uint32_t> pairs;
  int side;     // of a tile
  int slices;   // in a tile
  int columns;  // of a slice
  int blocks;   // to a pair of tiles

  // In shared memory, a row has the place within a word that it has in the matrix. After as many
  // rows as make up a word of a column, there may be a word of padding.
  int pitch;
  int padding;
  int slice_bytes;

  [[nodiscard]] MILLRACE_HOST_DEVICE int bytes_of(int elements) const {
    return elements << element_shift;
  }

  [[nodiscard]] MILLRACE_DEVICE std::byte* at(int row, int column) const {
    return matrix + int64_t{row} * row_bytes + bytes_of(column);
  }

  [[nodiscard]] MILLRACE_DEVICE int64_t team_step() const { return int64_t{kTeams} * row_bytes; }

  // Where a byte of a slice's first column is, from its first.
  [[nodiscard]] MILLRACE_HOST_DEVICE int place_of(int byte) const {
    return byte + (byte >> element_shift) * (pitch - bytes_of(1)) + (byte >> 4) * padding;
  }
};

struct Slice {
  const std::byte* from;
  std::byte* to;
  int rows;
  int columns;  // none, if not positive
};

// The tile's slices come first, and then its mirror's.
MILLRACE_DEVICE Slice slice_of(const Square& square, TilePairs<uint32_t>::Pair pair, int number) {
  const bool is_mirror = number >= square.slices;
  const int row = static_cast<int>(is_mirror ? pair.col : pair.row) * square.side;
  const int column = static_cast<int>(is_mirror ? pair.row : pair.col) * square.side +
                     (is_mirror ? number - square.slices : number) * square.columns;
  const bool is_repeat = is_mirror && pair.row == pair.col;
  return {square.at(row, column), square.at(column, row), min(square.side, square.size - row),
          is_repeat ? 0 : min(square.columns, square.size - column)};
}

MILLRACE_DEVICE int phase_of(const void* pointer) {
  return static_cast<int>(low_bits(pointer) % kWordBytes);
}

MILLRACE_DEVICE int team_index() { return static_cast<int>(threadIdx.x) / kSwapTeam; }
MILLRACE_DEVICE int member_index() { return static_cast<int>(threadIdx.x) % kSwapTeam; }

// The words at the ends of a row bring some of its neighbours along, which nobody looks at.
MILLRACE_DEVICE void load_slice(const Square& square, const Slice& slice, std::byte* shared) {
  if (slice.columns <= 0) return;
  const int bytes = square.bytes_of(slice.columns);
  const std::byte* const start = slice.from + int64_t{team_index()} * square.row_bytes;
  const std::byte* const end = square.at(square.size, 0);
  const std::byte* const last_row = slice.from + int64_t{slice.rows - 1} * square.row_bytes;
  const bool is_inside = slice.from != square.matrix && last_row + bytes + kWordBytes <= end;
  const int shared_step = square.place_of(square.bytes_of(kTeams));
  shared += phase_of(slice.from) + square.place_of(square.bytes_of(team_index()));

#pragma unroll 1
  for (int offset = member_index() * kWordBytes - phase_of(start); offset < bytes;
       offset += kSwapTeam * kWordBytes) {
    const auto for_each_row = [&](auto copy) {
      const std::byte* from = start + offset;
      std::byte* to = shared + offset;
#pragma unroll 1
      for (int row = team_index(); row < slice.rows; row += kTeams) {
        copy(to, from);
        from += square.team_step();
        to += shared_step;
      }
    };
    if (is_inside) {
      for_each_row([](std::byte* to, const std::byte* from) { copy_async<kWordBytes>(to, from); });
    } else {
      for_each_row([&](std::byte* to, const std::byte* from) {
        copy_with_care(to, from, square.matrix, end);
      });
    }
  }
}

// A column on its way to becoming a row: `head` bytes before a sector begins, then whole sectors.
struct Cut {
  int head;
  int body;

  MILLRACE_DEVICE Cut(const std::byte* to, int bytes)
      : head(align_up(to, 0, kSectorBytes - 1)), body(max(bytes - head, 0) & -kSectorBytes) {}
};

// A thread works out once where the parts of a word lie. To keep to different banks, the teams of a
// warp take columns four bytes apart, and each eight threads gather a word's quarters in another
// order.
template <int kBytes>
MILLRACE_DEVICE void store_sectors(const Square& square, const Slice& slice,
                                   const std::byte* shared) {
  constexpr int kParts = kWordBytes / kBytes;
  constexpr int kSpread = kBytes < 4 ? 4 / kBytes : 1;
  constexpr int kAbreast = kWarpSize / kSwapTeam;
  const int team = team_index();
  const int first = team / (kAbreast * kSpread) * (kAbreast * kSpread) + team % kAbreast * kSpread +
                    team / kAbreast % kSpread;
  const int turn = static_cast<int>(threadIdx.x) / 8 * max(kBytes / 4, 1) % 4;

  std::byte* const row = slice.to + int64_t{first} * square.row_bytes;
  const Cut cut(row, square.bytes_of(slice.rows));
#pragma unroll 1
  for (int byte = cut.head + member_index() * kWordBytes; byte < cut.head + cut.body;
       byte += kSwapTeam * kWordBytes) {
    int places[kParts];
    MILLRACE_UNROLL
    for (int j = 0; j < kParts; ++j) {
      places[j] = square.place_of(byte + ((j * kBytes / 4 + turn) & 3) * 4 + j * kBytes % 4);
    }
    std::byte* to = row + byte;
#pragma unroll 1
    for (int column = first; column < slice.columns; column += kTeams, to += square.team_step()) {
      const std::byte* top = shared + square.bytes_of(column);
      Vec<Word<kBytes>, kParts> parts;
      MILLRACE_UNROLL
      for (int j = 0; j < kParts; ++j) {
        parts[j] = *reinterpret_cast<const Word<kBytes>*>(top + places[j]);
      }
      *reinterpret_cast<uint4*>(to) = rotate_quarters(bit_cast<uint4>(parts), turn);
    }
  }
}

// What is left at both ends of a row goes in one instruction, so that each is one partial write.
template <int kBytes>
MILLRACE_DEVICE void store_ends(const Square& square, const Slice& slice, const std::byte* shared) {
  constexpr int kTeam = kSectorBytes / kBytes;
  const int thread = static_cast<int>(threadIdx.x);
  const int bytes = square.bytes_of(slice.rows);
#pragma unroll 1
  for (int first = thread / kTeam; first < kTeams; first += kThreads / kTeam) {
    std::byte* const row = slice.to + int64_t{first} * square.row_bytes;
    const Cut cut(row, bytes);
#pragma unroll 1
    for (int i = thread % kTeam * kBytes; i < bytes - cut.body; i += kSectorBytes) {
      const int byte = i < cut.head ? i : i + cut.body;
      const std::byte* from = shared + square.place_of(byte);
      std::byte* to = row + byte;
#pragma unroll 2
      for (int column = first; column < slice.columns; column += kTeams, to += square.team_step()) {
        *reinterpret_cast<Word<kBytes>*>(to) =
            *reinterpret_cast<const Word<kBytes>*>(from + square.bytes_of(column));
      }
    }
  }
}

template <int kBytes>
__global__ void __launch_bounds__(kThreads, resident_blocks(kThreads, kResidentSwaps))
    swap_kernel(const __grid_constant__ Square square) {
  const auto pair = square.pairs[blockIdx.x / square.blocks];
  if (!pair.exists) return;
  const auto for_each_slice = [&](auto visit) {
    auto* shared = dynamic_shared<std::byte>();
#pragma unroll 1
    for (auto number = static_cast<int>(blockIdx.x % square.blocks); number < 2 * square.slices;
         number += square.blocks, shared += square.slice_bytes) {
      visit(slice_of(square, pair, number), shared);
    }
  };

  for_each_slice([&](const Slice& slice, std::byte* shared) { load_slice(square, slice, shared); });
  wait_for_tiles();
  if (square.blocks > 1) {
    arrive_in_cluster_relaxed();
    wait_for_cluster();
  }
  for_each_slice([&](const Slice& slice, const std::byte* shared) {
    store_sectors<kBytes>(square, slice, shared + phase_of(slice.from));
    store_ends<kBytes>(square, slice, shared + phase_of(slice.from));
  });
}

Square cut_square(const Transfer& transpose, int side, int slices, int blocks) {
  const Axis& rows = transpose.axes[transpose.rank - 2];
  const auto bytes = static_cast<int>(rows.to);
  Square square{};
  square.matrix = transpose.to;
  square.size = static_cast<int>(rows.size);
  square.element_shift = std::countr_zero(static_cast<unsigned>(bytes));
  square.row_bytes = static_cast<int>(rows.from);
  square.pairs = {static_cast<uint32_t>(ceil_div(rows.size, side))};
  square.side = side;
  square.slices = slices;
  square.columns = side / slices;
  square.blocks = blocks;

  const bool is_ragged = (reinterpret_cast<uintptr_t>(transpose.to) | rows.from) % kWordBytes != 0;
  square.pitch =
      square.columns * bytes + (is_ragged ? kWordBytes : 0) + square.row_bytes % kWordBytes;
  square.padding = square.pitch / bytes % 2 == 0 ? kWordBytes : 0;
  square.slice_bytes = round_up(square.place_of(side * bytes) + kWordBytes, kLineBytes);
  return square;
}

LaunchShape shape_of(const Square& square) {
  return {
      .blocks = square.pairs.count() * square.blocks,
      .threads = kThreads,
      .shared_bytes = static_cast<size_t>(2 * square.slices / square.blocks) * square.slice_bytes,
      .cluster_blocks = square.blocks};
}

// The tuned tiles, or else halves of them until a pair fits a block and the device is busy.
Square choose_square(const Transfer& transpose, const Device& device) {
  const auto suits = [&](const Square& square, int least_blocks) {
    const LaunchShape shape = shape_of(square);
    return std::cmp_less_equal(shape.shared_bytes, device.shared_bytes_per_block) &&
           (shape.blocks >= least_blocks || square.slice_bytes <= kLeastTileBytes);
  };
  const TileTuning tuning = tile_tuning(static_cast<int>(transpose.axes[transpose.rank - 2].to));
  Square square =
      cut_square(transpose, tuning.swap_side, tuning.swap_slices, 2 * tuning.swap_slices);
  if (device.architecture >= kClusterArchitecture &&
      suits(square, kLeastClusteredBlocks * device.multiprocessors)) {
    return square;
  }
  // Halving makes four times the blocks, and small tiles do not repay a second round of them.
  do {
    square = cut_square(transpose, square.side / 2, 1, 1);
  } while (!suits(square, device.multiprocessors / 2));
  return square;
}

}  // namespace

Status swap_tiles(const Transfer& transpose, const Context& context) {
  const Square square = choose_square(transpose, context.device);
  const auto kernel =
      with_width(transpose.element_bytes, [](auto bytes) { return swap_kernel<bytes.value>; });
  return launch(context, kernel, shape_of(square), square);
}

}  // namespace millrace::permute
