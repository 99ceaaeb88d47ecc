// The kernel for every filter, rank and layout, forward and backward.
//
// A block makes one tile of the target (tiling.h), and then the same tile of further planes with
// the same tables (tile.cuh). Each band of the tile takes two passes.
//
// 1. Blend: depth and height. A thread sums weighted source rows for a pack of columns of a group
//    of rows. That is elementwise along a row, so loads are wide and coalesced whatever the ratio,
//    and L1 serves the rows that neighbouring windows share.
// 2. Filter: width. A thread sums the window of one target column. The blend keeps a group's rows
//    side by side, so one weight and one 16-byte read serve them all.
//
// Packed and unpacked accesses add the same terms in the same order, so alignment changes no bits.
#include "../core/launch.cuh"
#include "address.cuh"
#include "kernels.h"
#include "tile.cuh"

namespace millrace::resize {
namespace {

constexpr int kMostHeldTaps = 4;

// A byte's bits are a subnormal float, 2^-149 times its value, so it needs no conversion. The
// weights of the two passes make up for that between them, and nothing is rounded differently.
template <class T>
constexpr Real<T> kRowScale = std::is_same_v<T, u8> ? 0x1p100 : 1;
template <class T>
constexpr Real<T> kColumnScale = std::is_same_v<T, u8> ? 0x1p49 : 1;

// Element i of a loaded word, in one instruction.
template <class T, int kLoaded, class Loaded>
MILLRACE_DEVICE Real<T> unpack(Loaded word, int i) {
  if constexpr (std::is_same_v<T, u8>) {
    return bit_cast<f32>(kLoaded == 1 ? word : __byte_perm(word, 0, 0x4440 + i));
  } else if constexpr (std::is_same_v<T, bf16> && sizeof(Loaded) == 8) {
    const u32 pair = i < 2 ? word.x : word.y;
    return bit_cast<f32>(i % 2 == 0 ? pair << 16 : pair & 0xffff0000U);
  } else {
    return widen(bit_cast<Vec<T, sizeof(Loaded) / sizeof(T)>>(word)[i]);
  }
}

// Taps are loaded in batches, so that a thread has 16 to 24 registers of loads in flight.
template <class T, int kLoaded>
constexpr int kTapsInFlight =
    sizeof(T) == 8 ? kMostTapsInFlight : (kLoaded > 1 && sizeof(T) < 4 ? 2 : 1);

// The groups of a tile that the blend holds.
struct Band {
  int first;
  int groups;
};

// kLoaded columns move in one load: a whole pack, or else one, and then a pack's columns lie far
// apart so that those of neighbouring threads are adjacent.
template <int kLoaded, class T, class R>
MILLRACE_DEVICE void blend_rows(const Tables<R>& tables, const Tile& tile, Band band,
                                const SmallDivisor& packs, int pitch, const T* source) {
  constexpr int kRows = kPack<R>;
  constexpr int kLoads = kPack<R> / kLoaded;
  constexpr int kBatch = kTapsInFlight<T, kLoaded>;
  constexpr size_t kBytes = kLoaded * sizeof(T);

  MILLRACE_ROLLED
  for (int item = threadIdx.x; item < band.groups * packs.value; item += kTileThreads) {
    const auto [group, pack] = packs.divmod(item);
    const T* columns[kLoads];
    MILLRACE_UNROLL
    for (int i = 0; i < kLoads; ++i)
      columns[i] = advance(source, tables.column_offsets[pack + i * packs.value]);

    Quad<R> sums[kPack<R>] = {};
    const RowTap<R>* tap = tables.row_taps + (band.first + group) * tile.row_taps;
    const RowTap<R>* end = tap + tile.row_taps;
    MILLRACE_ROLLED
    do {
      Quad<R> weights[kBatch];
      Registers<kBytes> values[kBatch][kRows][kLoads] = {};
      MILLRACE_UNROLL
      for (int b = 0; b < kBatch; ++b, ++tap) {
        const auto offsets = load<kRows>(tap->offsets.items);
        weights[b] = load<kRows>(tap->weights.items);
        MILLRACE_UNROLL
        for (int row = 0; row < kRows; ++row) {
          MILLRACE_UNROLL
          for (int i = 0; i < kLoads; ++i) {
            const T* from = advance(columns[i], offsets[row]);
            if (weights[b][row] != 0) values[b][row][i] = load_registers<kBytes>(from);
          }
        }
      }
      if constexpr (kLoads > 1) finish_issuing_loads();
      MILLRACE_UNROLL
      for (int b = 0; b < kBatch; ++b) {
        if constexpr (sizeof(T) == 8) {  // reading them again leaves their registers to the loads
          weights[b] =
              bit_cast<Quad<R>>(load_shared_word(shared_address(&tap[b - kBatch].weights)));
        }
        MILLRACE_UNROLL
        for (int row = 0; row < kRows; ++row) {
          MILLRACE_UNROLL
          for (int i = 0; i < kPack<R>; ++i) {
            const R value = unpack<T, kLoaded>(values[b][row][i / kLoaded], i % kLoaded);
            sums[i][row] = fma(weights[b][row], value, sums[i][row]);
          }
        }
      }
    } while (tap < end);
    Quad<R>* blend = tables.blend + group * pitch;
    MILLRACE_UNROLL
    for (int i = 0; i < kPack<R>; ++i) {
      const int at =
          kLoads == 1 ? quad_index(pack * kLoaded) + i : quad_index(pack + i * packs.value);
      store(blend[at].items, sums[i]);
    }
  }
}

template <int kStored, class R>
MILLRACE_DEVICE void add_tap(Quad<R> (&sums)[kStored], uint32_t address, R weight) {
  MILLRACE_UNROLL
  for (int i = 0; i < kStored; ++i) {
    const auto quad = bit_cast<Quad<R>>(load_shared_word(address + i * kQuadBytes));
    MILLRACE_UNROLL
    for (int row = 0; row < kPack<R>; ++row) {
      if (weight != 0) sums[i][row] = fma(weight, quad[row], sums[i][row]);
    }
  }
}

// How the filter's work is dealt out. An item is one column of every `parts`-th group.
struct FilterItems {
  SmallDivisor per_pixel;
  SmallDivisor columns;
  int parts;
};

// A column is kStored channels, which move in one store. Its first kHeld taps stay in registers.
template <int kStored, int kHeld, class T, class R>
MILLRACE_DEVICE void filter_columns(const Tables<R>& tables, const Tile& tile, Band band,
                                    const FilterItems& items, const Tiling& tiling,
                                    const Strides& strides, T* target) {
  MILLRACE_ROLLED
  for (int item = threadIdx.x; item < items.columns.value * min(items.parts, band.groups);
       item += kTileThreads) {
    const auto [part, column] = items.columns.divmod(item);
    const auto [x, lane] = items.per_pixel.divmod(column);
    const int channel = lane * kStored;
    T* to = advance(target, x * static_cast<int>(strides.spatial[kWidth]) +
                                channel * static_cast<int>(strides.channel));

    const auto window = bit_cast<ColumnWindow>(load<1>(tables.column_windows + x));
    const int count = window.count;
    const R* weights = tables.column_weights + x;
    const auto place = [&, first = window.first + channel](int k) {
      return quad_index(first + k * tiling.channels) * kQuadBytes;
    };
    int held_places[kHeld];
    R held_weights[kHeld];
    MILLRACE_UNROLL
    for (int k = 0; k < kHeld; ++k) {
      held_places[k] = place(k < count ? k : 0);
      held_weights[k] = k < count ? weights[k * tile.width] : 0;
    }

    uint32_t blend = shared_address(tables.blend + part * tiling.pitch);
    const auto* offsets = tables.row_offsets + band.first + part;
    const auto* end = tables.row_offsets + band.first + band.groups;
    MILLRACE_ROLLED
    do {
      const auto rows = load<kPack<R>>(offsets->items);
      Quad<R> sums[kStored] = {};
      MILLRACE_UNROLL
      for (int k = 0; k < kHeld; ++k) add_tap(sums, blend + held_places[k], held_weights[k]);
      if constexpr (kHeld == kMostHeldTaps) {
#pragma unroll(kStored == 1 ? 4 : 1)
        for (int k = kHeld; k < count; ++k)
          add_tap(sums, blend + place(k), weights[k * tile.width]);
      }
      MILLRACE_UNROLL
      for (int row = 0; row < kPack<R>; ++row) {
        Vec<R, kStored> values;
        MILLRACE_UNROLL
        for (int i = 0; i < kStored; ++i) values[i] = sums[i][row];
        store(advance(to, rows[row]), narrow_each<T>(values));
      }
      blend += items.parts * tiling.pitch * kQuadBytes;
      offsets += items.parts;
    } while (offsets < end);
  }
}

template <class T, int kLoaded, int kStored>
__global__ void __launch_bounds__(kTileThreads, kResidentTiles)
    separable_kernel(const __grid_constant__ Problem problem, const __grid_constant__ Tiling tiling,
                     const T* source, T* target) {
  using R = Real<T>;
  const Tables<R> tables(tiling);
  const Tile tile =
      TileBuilder<R>(problem, tiling, tables)
          .build(kLoaded > 1, kTapsInFlight<T, kLoaded>, kRowScale<T>, kColumnScale<T>);
  const SmallDivisor packs(tile.packs);
  const SmallDivisor columns(tile.width * (tile.channels / kStored));
  const FilterItems items{SmallDivisor(tile.channels / kStored), columns,
                          max(columns.divmod(kTileThreads).quotient, 1)};

  source += tile.source;
  target += tile.target;
  int first = 0;
  for (int left = tile.repeats;;) {
    const Band band{first, min(tiling.band_groups, tile.groups - first)};
    blend_rows<kLoaded>(tables, tile, band, packs, tiling.pitch, source);
    __syncthreads();
    const auto filter = [&]<int kHeld>() {
      filter_columns<kStored, kHeld>(tables, tile, band, items, tiling, problem.target, target);
    };
    if (tile.column_taps == 1) {
      filter.template operator()<1>();
    } else if (tile.column_taps == 2) {
      filter.template operator()<2>();
    } else if (tile.column_taps == 3) {
      filter.template operator()<3>();
    } else {
      filter.template operator()<kMostHeldTaps>();
    }
    first += band.groups;
    if (first == tile.groups) {
      if (--left == 0) break;
      first = 0;
      source += tiling.source_leap;
      target += tiling.target_leap;
    }
    __syncthreads();
  }
}

// Whether every row starts on a multiple of `pack` elements.
template <class T>
bool has_aligned_rows(const T* data, const Strides& strides, int pack) {
  const int64_t all =
      strides.batch | strides.plane | strides.spatial[kDepth] | strides.spatial[kHeight];
  return is_aligned(data, pack * sizeof(T)) && all % pack == 0;
}

bool has_channel_packs(const Strides& strides, const Problem& problem, const Tiling& tiling,
                       int pack) {
  return strides.channel == 1 &&
         (problem.channels | tiling.channels | strides.spatial[kWidth]) % pack == 0;
}

bool has_row_packs(const Problem& problem, const Tiling& tiling, int pack) {
  const int64_t width = problem.axes[kWidth].sources();
  return !tiling.is_sparse && tiling.channels == problem.channels &&
         width * problem.channels % pack == 0 &&
         has_compact_rows(problem.source, width, problem.channels);
}

}  // namespace

template <class T>
Status launch_separable(const Problem& problem, const Tiling& tiling, const T* source, T* target,
                        const Context& context) {
  constexpr int kWide = kPack<Real<T>>;
  const bool loads_packs = has_aligned_rows(source, problem.source, kWide) &&
                           (has_channel_packs(problem.source, problem, tiling, kWide) ||
                            has_row_packs(problem, tiling, kWide));
  const bool stores_packs = has_aligned_rows(target, problem.target, kWide) &&
                            has_channel_packs(problem.target, problem, tiling, kWide);
  auto* kernel = separable_kernel<T, 1, 1>;
  if (loads_packs)
    kernel = stores_packs ? separable_kernel<T, kWide, kWide> : separable_kernel<T, kWide, 1>;
  return launch(context, kernel,
                {tiling.blocks, kTileThreads, static_cast<size_t>(tiling.shared_bytes)}, problem,
                tiling, source, target);
}

#define MILLRACE_SEPARABLE(T) \
  template Status launch_separable(const Problem&, const Tiling&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_SEPARABLE)

}  // namespace millrace::resize
