// A row is cut into parts by its shape alone. Each part adds its samples in order into a table of
// its own, and the tables are added in order, so sums have the same bits at any thread count. Where
// that leaves threads idle, as with many bins and few samples, they share out the bins as well.
#include "cpu.h"

#include <memory>
#include <numeric>
#include <vector>

#include "../core/threads.h"

namespace millrace::histogram {
namespace {

// Finds the keys of one row's points, a block at a time.
class KeyFinder {
 public:
  KeyFinder(const Problem& problem, Conversion conversion, const Row& row)
      : problem_(problem), conversion_(conversion), row_(row) {
    for (int dim = 0; dim < problem.dims; ++dim) axes_[dim] = problem.axis(row, dim);
  }

  void find(int64_t first, int count, u32* keys) const {
    const int64_t stride = problem_.point_stride;
    const int64_t offset = row_.samples + first * stride;
    if (problem_.rule == Rule::kInteger) {
      conversion_.to_keys(problem_.samples, offset, stride, count, keys);
      return;
    }
    std::array<f64, kCpuBlock> x;
    std::fill_n(keys, count, 0);
    for (int dim = 0; dim < problem_.dims; ++dim) {
      conversion_.to_values(problem_.samples, offset + dim * problem_.dim_stride, stride, count,
                            x.data());
      const Axis axis = axes_[dim];
      if (problem_.rule == Rule::kUniform) {
        for (int i = 0; i < count; ++i) {
          keys[i] = axis.extend(keys[i], x[i], axis.uniform_bin(x[i]));
        }
        continue;
      }
      std::array<u32, kCpuBlock> bins;
      std::fill_n(bins.begin(), round_up(count, kSearches), 0);
      std::fill(x.begin() + count, x.begin() + round_up(count, kSearches), 0);
      for (int i = 0; i < count; i += kSearches) {
        Axis::search<kSearches>(problem_.edges_of(dim), problem_.edge_stride, axis.bins, &x[i],
                                &bins[i]);
      }
      for (int i = 0; i < count; ++i) keys[i] = axis.extend(keys[i], x[i], bins[i]);
    }
  }

 private:
  static constexpr int kSearches = 8;  // side by side, to hide each one's latency

  const Problem& problem_;
  Conversion conversion_;
  Row row_;
  std::array<Axis, kMaxDims> axes_;
};

struct Interval {
  int64_t begin;
  int64_t end;
};

Interval share_of(int64_t count, int64_t index, int64_t shares) {
  return {count * index / shares, count * (index + 1) / shares};
}

// Turns keys into places in a table of `bins` bins and the spare ones, which each have `copies`
// copies.
void to_slots(u32* keys, int count, u32 first_bin, u32 bins, u32 copies) {
  for (int i = 0; i < count; ++i) {
    keys[i] = std::min(keys[i] - first_bin, bins + i % kCpuSpareBins) * copies + (i & (copies - 1));
  }
}

// Sum is int64_t for counts and f64 for weights.
template <class Sum>
class Histograms {
 public:
  Histograms(const Problem& problem, Conversion conversion)
      : problem_(problem), conversion_(conversion) {}

  void run(const Context& context) const {
    const int64_t rows = problem_.rows;
    const int64_t bins = problem_.bins;
    const int64_t threads = thread_count(context, rows * (problem_.n * problem_.dims + bins));
    const int64_t parts = count_parts(threads);
    const int64_t slices =
        bins > kMaxCpuCopiedBins ? std::max<int64_t>(1, threads / (rows * parts)) : 1;

    const auto partials =
        std::make_unique_for_overwrite<Sum[]>(parts > 1 ? rows * parts * bins : 0);
    const int64_t cost = problem_.n * problem_.dims / parts + bins / slices;
    parallel_for(context, rows * parts * slices, cost, [&](int64_t begin, int64_t end) {
      std::vector<Sum> table;
      for (int64_t item = begin; item < end; ++item) {
        const int64_t part = item / slices;
        const Row row = problem_.row(part / parts);
        const Interval slice = share_of(bins, item % slices, slices);
        fill(row, share_of(problem_.n, part % parts, parts), slice, table);
        if (parts > 1) {
          std::copy(table.begin(), table.end(), &partials[part * bins + slice.begin]);
        } else {
          write(row, slice.begin, table);
        }
      }
    });
    if (parts > 1) add_parts(context, parts, partials.get());
  }

 private:
  [[nodiscard]] int64_t count_parts(int64_t threads) const {
    const auto parts_of = [&](int64_t samples) {
      return std::clamp<int64_t>(problem_.n / std::max(kMinCpuPart, samples), 1, kMaxCpuParts);
    };
    const int64_t bins = problem_.bins;
    if (!std::is_integral_v<Sum>) return parts_of(16 * bins);
    // Integer sums do not depend on the cut, so they take as many parts as keep the threads busy.
    if (problem_.rows >= 4 * threads) return 1;
    return std::min(threads, parts_of(bins <= kMaxCpuCachedBins ? bins / 4 : 16 * bins));
  }

  // Leaves the sums of the bins in `slice` over `points` in `table`.
  void fill(const Row& row, Interval points, Interval slice, std::vector<Sum>& table) const {
    const auto first_bin = static_cast<u32>(slice.begin);
    const auto bins = static_cast<u32>(slice.end - slice.begin);
    const bool is_copied = problem_.bins <= kMaxCpuCopiedBins && problem_.n >= 16 * int64_t{bins};
    const u32 copies = is_copied ? kCpuCopies : 1;
    table.assign(size_t{bins + kCpuSpareBins} * copies, 0);

    const KeyFinder finder(problem_, conversion_, row);
    std::array<u32, kCpuBlock> slots;
    Sum* sums = table.data();
    for (int64_t first = points.begin; first < points.end; first += kCpuBlock) {
      const int count = static_cast<int>(std::min<int64_t>(kCpuBlock, points.end - first));
      with_wide_vectors([=, &finder, slots = slots.data()] {
        finder.find(first, count, slots);
        to_slots(slots, count, first_bin, bins, copies);
      });
      if constexpr (std::is_integral_v<Sum>) {
#pragma GCC unroll 4
        for (int i = 0; i < count; ++i) ++sums[slots[i]];
      } else if (problem_.weight_bytes == sizeof(f32)) {
        add_weights<f32>(row, first, count, slots.data(), sums);
      } else {
        add_weights<f64>(row, first, count, slots.data(), sums);
      }
    }
    for (u32 bin = 0; is_copied && bin < bins; ++bin) {
      sums[bin] = std::accumulate(&sums[bin * copies], &sums[(bin + 1) * copies], Sum{});
    }
    table.resize(bins);
  }

  template <class Weight>
  void add_weights(const Row& row, int64_t first, int count, const u32* slots, Sum* sums) const {
    const int64_t stride = problem_.weight_stride;
    const Weight* weights =
        static_cast<const Weight*>(problem_.weights) + row.weights + first * stride;
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) sums[slots[i]] += weights[i * stride];
  }

  void write(const Row& row, int64_t first_bin, std::span<const Sum> sums) const {
    const Axes<1>& grid = problem_.grid;
    for (int64_t i = 0; i < std::ssize(sums); ++i) {
      const int64_t bin = first_bin + i;
      problem_.write(row.counts + (grid.rank > 1 ? grid.offsets(bin)[0] : bin * grid.strides[0][0]),
                     sums[i]);
    }
  }

  void add_parts(const Context& context, int64_t parts, Sum* partials) const {
    const int64_t bins = problem_.bins;
    const int64_t blocks = ceil_div(bins, kCpuBlock);
    const int64_t cost = parts * bins / blocks;
    parallel_for(context, problem_.rows * blocks, cost, [&](int64_t begin, int64_t end) {
      for (int64_t item = begin; item < end; ++item) {
        const int64_t row = item / blocks;
        const int64_t first_bin = item % blocks * kCpuBlock;
        const size_t count = std::min<int64_t>(kCpuBlock, bins - first_bin);
        Sum* sums = &partials[row * parts * bins + first_bin];
        for (int64_t part = 1; part < parts; ++part) {
          for (size_t i = 0; i < count; ++i) sums[i] += sums[part * bins + i];
        }
        write(problem_.row(row), first_bin, {sums, count});
      }
    });
  }

  const Problem& problem_;
  Conversion conversion_;
};

}  // namespace

Status histograms_on_cpu(const Problem& problem, Conversion conversion, const Context& context) {
  MILLRACE_TRY(check_bins_on_host(problem));
  if (problem.is_weighted()) {
    Histograms<f64>(problem, conversion).run(context);
  } else {
    Histograms<int64_t>(problem, conversion).run(context);
  }
  return {};
}

void minmax_on_cpu(const MinmaxArgs& args, const Columns& columns, Widen widen,
                   const Context& context) {
  const int64_t dims = columns.dims;
  const int64_t threads = thread_count(context, columns.rows * columns.n * dims);
  const int64_t parts = columns.rows >= 4 * threads ? 1 : std::min(threads, kMaxCpuParts);
  // Points are taken a block at a time, so that their later dimensions are still in the cache.
  const int64_t block = dims == 1 ? kMaxExtent : kCpuBlock;

  std::vector<Ends<f64>> ends(columns.rows * parts * dims);
  const int64_t cost = ceil_div(columns.n, parts) * dims;
  parallel_for(context, columns.rows * parts, cost, [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      const int64_t row = columns.batch.offsets(item / parts)[0];
      const Interval points = share_of(columns.n, item % parts, parts);
      for (int64_t first = points.begin; first < points.end; first += block) {
        for (int64_t dim = 0; dim < dims; ++dim) {
          widen(args.samples.data, row + first * columns.point_stride + dim * columns.dim_stride,
                columns.point_stride, std::min(block, points.end - first), ends[item * dims + dim]);
        }
      }
    }
  });

  for (int64_t row = 0; row < columns.rows; ++row) {
    for (int64_t dim = 0; dim < dims; ++dim) {
      Ends<f64> all;
      for (int64_t part = row * parts; part < (row + 1) * parts; ++part) {
        all.lowest = std::min(all.lowest, ends[part * dims + dim].lowest);
        all.highest = std::max(all.highest, ends[part * dims + dim].highest);
      }
      columns.write(args.range.as<f64>(), row, dim, all.range());
    }
  }
}

}  // namespace millrace::histogram
