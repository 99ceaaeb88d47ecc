// Measures problems on one machine. Each is a Google Benchmark, and each repetition is one batch.
#pragma once

#include <vector>

#include "flags.h"
#include "library.h"
#include "record.h"

namespace millrace::bench {

// Prints the table as it goes. The record points into `problems`.
Record measure(const Library& library, Machine& machine, const std::vector<Problem>& problems,
               const Flags& flags);

}  // namespace millrace::bench
