// Which problems the direct kernel takes, and how it cuts their planes into slabs.
#pragma once

#include <optional>

#include "../core/context.h"
#include "../core/divisor.h"
#include "inverse.h"
#include "problem.h"

namespace millrace::resize {

// A slab is one plane, or several small ones, and has a thread for each element of the target.
struct Slabs {
  ShortAxis height;
  ShortAxis width;
  InverseAxis inverse_height;  // for a gradient
  InverseAxis inverse_width;

  // An element's index in its slab, from its fastest digit to its slowest; the plane is left.
  Divisor channels;
  Divisor columns;
  Divisor rows;

  int planes;
  int size;
  Divisor slab_blocks;
  int run_planes;       // of the consecutive slabs that a thread visits
  int64_t source_leap;  // the offset from one slab to the next
  int64_t target_leap;

  int64_t blocks;
};

// Nothing, if the direct kernel cannot serve the problem or another serves it better.
std::optional<Slabs> choose_slabs(const Problem& problem, int element_bytes, const Device& device);

}  // namespace millrace::resize
