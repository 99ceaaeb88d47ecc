// Which kernels sum an images' gradient on an H100. A test that is meant for some of them says so,
// and fails when a change of the planner takes its shape elsewhere.
#pragma once

#include <ostream>

#include "support/tensor.h"

namespace millrace::testing::sampling {

enum class Route : std::uint8_t {
  kAny,
  kWholeImages,
  kNumbers,
  kParcels,
  kGather,
  kPool,
  kChains,
  kSparse,
  kLinks,
};

std::ostream& operator<<(std::ostream& out, Route route);

// It asks the library's own planner, and needs no card.
Route route_of(int mode, int padding, const AnyTensor& grad_output, const AnyTensor& grid,
               const AnyTensor& grad_input);

}  // namespace millrace::testing::sampling
