// The kernel for every filter, rank and layout, forward and backward.
//
// A block makes one tile of the target in two passes, and then the same tile of further planes,
// with the same tables (tile.cuh).
//
// 1. Blend: depth and height. A thread sums weighted source rows for a pack of columns of a group
//    of rows. That is elementwise along a row, so loads are wide and coalesced whatever the ratio,
//    and L1 serves the rows that neighbouring windows share.
// 2. Filter: width. A thread sums the window of one target column. The blend keeps a group's rows
//    side by side, so one weight and one 16-byte read serve them all.
//
// Packed and unpacked accesses add the same terms in the same order, so alignment changes no bits.
#include "../core/launch.cuh"
#include "kernels.h"
#include "tile.cuh"

namespace millrace::resize {
namespace {

constexpr int kMostThreads = 256;

// widen(), but bytes go by way of their bit pattern: the conversion unit is too slow for them.
template <class T, int N>
MILLRACE_DEVICE Real<T> widen_item(const Vec<T, N>& items, int i) {
  if constexpr (std::is_same_v<T, u8> && N == 4) {
    return bit_cast<f32>(__byte_perm(bit_cast<u32>(items), bit_cast<u32>(0x1p23F), 0x7440 + i)) -
           0x1p23F;
  } else if constexpr (std::is_same_v<T, bf16> && N == 4) {
    const u32 pair = bit_cast<Vec<u32, 2>>(items)[i / 2];
    return bit_cast<f32>(i % 2 == 0 ? pair << 16 : pair & 0xffff0000U);
  } else {
    return widen(items[i]);
  }
}

// kWidth columns move in one load: a whole pack, or else one, and then a pack's columns lie far
// apart so that those of neighbouring threads are adjacent.
template <int kLoaded, class T, class R>
MILLRACE_DEVICE void blend_rows(const Tables<R>& tables, const Tile& tile,
                                const SmallDivisor& packs, int pitch,
                                const T* __restrict__ source) {
  constexpr int kRows = kPack<R>;
  constexpr int kLoads = kPack<R> / kLoaded;
  // Taps are taken two at a time where one keeps fewer than 16 registers of loads in flight.
  constexpr int kBatch = kLoads == 1 && !std::is_same_v<T, f32> ? 2 : 1;
  using Loaded = Word<kLoaded * sizeof(T)>;

  for (int item = threadIdx.x; item < tile.groups * packs.value; item += blockDim.x) {
    const auto [group, pack] = packs.divmod(item);
    const T* columns[kLoads];
    MILLRACE_UNROLL
    for (int i = 0; i < kLoads; ++i)
      columns[i] = source + tables.column_offsets[pack + i * packs.value];

    Quad<R> sums[kPack<R>] = {};
    const RowTap<R>* list = tables.row_taps + group * ((tile.row_taps + 1) & ~1);
#pragma unroll 1
    for (int k = 0; k < tile.row_taps; k += kBatch) {
      Quad<R> weights[kBatch];
      Loaded values[kBatch][kRows][kLoads] = {};
      MILLRACE_UNROLL
      for (int b = 0; b < kBatch; ++b) {
        const auto offsets = load<kRows>(list[k + b].offsets.items);
        weights[b] = load<kRows>(list[k + b].weights.items);
        MILLRACE_UNROLL
        for (int row = 0; row < kRows; ++row) {
          MILLRACE_UNROLL
          for (int i = 0; i < kLoads; ++i) {
            const auto* from = reinterpret_cast<const Loaded*>(columns[i] + offsets[row]);
            if (weights[b][row] != 0) values[b][row][i] = __ldg(from);
          }
        }
      }
      MILLRACE_UNROLL
      for (int b = 0; b < kBatch; ++b) {
        MILLRACE_UNROLL
        for (int row = 0; row < kRows; ++row) {
          MILLRACE_UNROLL
          for (int i = 0; i < kPack<R>; ++i) {
            const auto items = bit_cast<Vec<T, kLoaded>>(values[b][row][i / kLoaded]);
            sums[i][row] = fma(weights[b][row], widen_item(items, i % kLoaded), sums[i][row]);
          }
        }
      }
    }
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
MILLRACE_DEVICE void add_tap(Quad<R> (&sums)[kStored], const Quad<R>* quads, R weight) {
  MILLRACE_UNROLL
  for (int i = 0; i < kStored; ++i) {
    const Quad<R> quad = load<kPack<R>>(quads[i].items);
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

// A column is kStored channels, which move in one store.
template <int kStored, class T, class R>
MILLRACE_DEVICE void filter_columns(const Tables<R>& tables, const Tile& tile,
                                    const FilterItems& items, const Tiling& tiling,
                                    const Strides& strides, T* __restrict__ target) {
  for (int item = threadIdx.x; item < items.columns.value * items.parts; item += blockDim.x) {
    const auto [part, column] = items.columns.divmod(item);
    const auto [x, lane] = items.per_pixel.divmod(column);
    const int channel = lane * kStored;
    T* to = target + (x * static_cast<int>(strides.spatial[kWidth]) +
                      channel * static_cast<int>(strides.channel));

    // The first two taps, which are all that linear has, stay in registers.
    const ColumnWindow window = tables.column_windows[x];
    const int first = window.count > 0 ? window.first + channel : 0;
    const int second = window.count > 1 ? first + tiling.channels : first;
    const R* weights = tables.column_weights + x;
    const R first_weight = weights[0];
    const R second_weight = weights[tile.width];

#pragma unroll 1
    for (int group = part; group < tile.groups; group += items.parts) {
      const Quad<R>* blend = tables.blend + group * tiling.pitch;
      Quad<R> sums[kStored] = {};
      add_tap(sums, blend + quad_index(first), first_weight);
      add_tap(sums, blend + quad_index(second), second_weight);
#pragma unroll 2
      for (int k = 2; k < window.count; ++k) {
        add_tap(sums, blend + quad_index(first + k * tiling.channels), weights[k * tile.width]);
      }
      const auto offsets = load<kPack<R>>(tables.row_offsets[group].items);
      MILLRACE_UNROLL
      for (int row = 0; row < kPack<R>; ++row) {
        Vec<R, kStored> values;
        MILLRACE_UNROLL
        for (int i = 0; i < kStored; ++i) values[i] = sums[i][row];
        store(to + offsets[row], narrow_each<T>(values));
      }
    }
  }
}

template <class T, int kLoaded, int kStored>
__global__ void __launch_bounds__(kMostThreads, 4)
    separable_kernel(const __grid_constant__ Problem problem, const __grid_constant__ Tiling tiling,
                     const T* __restrict__ source, T* __restrict__ target) {
  using R = Real<T>;
  const Tables<R> tables(tiling);
  const Tile tile = TileBuilder<R>(problem, tiling, tables).build(kLoaded > 1);
  const SmallDivisor packs(tile.packs);
  const int columns = tile.width * (tile.channels / kStored);
  const int parts =
      max(ceil_div(tile.groups, tiling.groups_per_item), static_cast<int>(blockDim.x) / columns);
  const FilterItems items{SmallDivisor(tile.channels / kStored), SmallDivisor(columns),
                          min(parts, tile.groups)};

  source += tile.source;
  target += tile.target;
  const int64_t planes_between = int64_t{tiling.full_runs} * tiling.planes;
  for (int left = tile.repeats;;) {
    blend_rows<kLoaded>(tables, tile, packs, tiling.pitch, source);
    __syncthreads();
    filter_columns<kStored>(tables, tile, items, tiling, problem.target, target);
    if (--left == 0) break;
    source += planes_between * problem.source.plane;
    target += planes_between * problem.target.plane;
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
                {tiling.blocks, tiling.threads, static_cast<size_t>(tiling.shared_bytes)}, problem,
                tiling, source, target);
}

#define MILLRACE_SEPARABLE(T) \
  template Status launch_separable(const Problem&, const Tiling&, const T*, T*, const Context&);
MILLRACE_FOR_FILTERED_TYPES(MILLRACE_SEPARABLE)

}  // namespace millrace::resize
