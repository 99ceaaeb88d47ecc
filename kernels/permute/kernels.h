// The CUDA path. Elements are only moved, so all ops and dtypes share one set of kernels.
#pragma once

#include "../core/context.h"
#include "../core/status.h"
#include "copy.h"

namespace millrace::permute {

// Picks one of the two kernels below.
Status copy_on_cuda(const Transfer& transfer, const Context& context);

// These take fewer than 2^31 elements.
Status copy_directly(const Transfer& transfer, const Context& context);
Status copy_by_tiles(const Transfer& transfer, const Context& context);

// The matrix is within most_turned_elements.
Status turn_in_one_block(const View& matrix, const Context& context);

// `transpose` has a square matrix as both its input and its output.
Status swap_tiles(const Transfer& transpose, const Context& context);

// Transposes any other matrix in place. `spare` is as large.
Status bounce(const View& matrix, std::byte* spare, const Context& context);

}  // namespace millrace::permute
