// Checks a case's outputs, at full size, against the CPU path on the same inputs.
//
// The tests hold both paths to their error bounds. This check makes sure that what gets timed did
// all of the work: no element left unwritten, no tile in the wrong place.
#pragma once

#include "invocation.h"

namespace millrace::bench {

// The host memory that check() needs.
int64_t check_footprint(const Problem& problem);

// Runs `invocation`, whose inputs are in `memory`, once. Throws if an output is wrong.
void check(const Library& library, const Problem& problem, Machine& machine, Invocation& invocation,
           std::byte* memory, std::byte* host);

}  // namespace millrace::bench
