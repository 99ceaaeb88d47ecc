// The checks that every op passes, in the order in which a call makes them.
#pragma once

#include "../context.h"
#include "../status.h"
#include "signature.h"

namespace millrace::entry {

// Fills each view's shape and strides, and refuses those past the limits.
Status read_layouts(const Signature& signature, Operands operands);

// Fills each view's dtype, and finds the unit compiled for them.
Status match_dtypes(const Signature& signature, Operands operands, int& unit);

// `axis` is the op's axis option, if it has one.
Status match_shapes(const Signature& signature, Operands operands, int axis);

// Refuses an output in which two elements provably share an address.
Status check_outputs_are_distinct(Operands operands);

// Decides where the call runs.
Status place(Operands operands, const millrace_exec& exec, Device& device);

// Fills each view's data, and checks its alignment and overlap. Only a run needs the data.
Status bind_data(Operands operands, bool is_run);

// Checks the caller's workspace against the plan's, and aligns it.
Status bind_workspace(Operands operands, const millrace_exec& exec, size_t needed,
                      std::byte*& aligned);

}  // namespace millrace::entry
