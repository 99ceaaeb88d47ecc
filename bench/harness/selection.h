// Turns the command line into the problems to measure.
#pragma once

#include <vector>

#include "flags.h"
#include "problem.h"

namespace millrace::bench {

// In the order of their files. A case that a chosen one is compared with is chosen too.
std::vector<Problem> select_problems(const Flags& flags, int64_t max_bytes);

}  // namespace millrace::bench
