// A shortcut through explicit edges.
//
// The stretch between an axis's inner edges is cut into equal cells, several to a bin, and a table
// names the bins that each cell can reach. Most samples then need no edge at all, and the others a
// short bisection. It is exact because a larger value never has a smaller cell.
#pragma once

#include "problem.h"

namespace millrace::histogram {

// The bins that a sample can be in.
struct alignas(8) Candidates {
  u32 first;
  u32 count;
};

MILLRACE_DEVICE Candidates* guide_table(const Problem& problem, int dim) {
  return reinterpret_cast<Candidates*>(problem.guides) + dim * problem.cells;
}

struct Guide {
  f64 origin;
  f64 scale;

  static MILLRACE_DEVICE Guide of(const Problem& problem, int dim) {
    const f64* edges = problem.edges_of(dim);
    const f64 first = edges[problem.edge_stride];
    const f64 last = edges[(problem.axes[dim].bins - 1) * problem.edge_stride];
    return {first, last > first ? problem.cells / (last - first) : 0};
  }

  [[nodiscard]] MILLRACE_DEVICE u32 cell(f64 x, u32 cells) const {
    return min(__double2uint_rz(fmax((x - origin) * scale, 0.0)), cells - 1);
  }
};

}  // namespace millrace::histogram
