// The walk over target rows that both CPU loops make.
#pragma once

#include "problem.h"

namespace millrace::resize {

struct TargetRow {
  int64_t source_plane;  // the offset of the plane that it is made from
  int64_t offset;        // its own, in the target
  int64_t z;
  int64_t y;
};

// Calls visit(row) for the target rows [begin, end), counted across planes and batches.
template <class Visit>
void for_each_row(const Problem& problem, int64_t begin, int64_t end, const Visit& visit) {
  const int64_t depth = problem.axes[kDepth].targets();
  const int64_t height = problem.axes[kHeight].targets();
  const Strides& source = problem.source;
  const Strides& target = problem.target;
  int64_t y = begin % height;
  int64_t z = begin / height % depth;
  int64_t plane = begin / height / depth % problem.planes;
  int64_t batch = begin / height / depth / problem.planes;
  const auto wraps = [](int64_t& index, int64_t size) {
    index = index + 1 == size ? 0 : index + 1;
    return index == 0;
  };
  for (int64_t row = begin; row < end; ++row) {
    visit(TargetRow{.source_plane = batch * source.batch + plane * source.plane,
                    .offset = batch * target.batch + plane * target.plane +
                              z * target.spatial[kDepth] + y * target.spatial[kHeight],
                    .z = z,
                    .y = y});
    if (wraps(y, height) && wraps(z, depth) && wraps(plane, problem.planes)) ++batch;
  }
}

}  // namespace millrace::resize
