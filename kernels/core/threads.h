// Host threads for the CPU path.
#pragma once

#include <functional>

#include "context.h"

namespace millrace {

// How many threads parallel_for uses for work that touches this many elements.
int thread_count(const Context& context, int64_t elements);

// Calls body(begin, end) on disjoint ranges that cover [0, count), one range per thread. `cost` is
// roughly the number of elements that one item touches; small jobs stay on the calling thread.
// The ranges depend on the thread count, so results must not.
void parallel_for(const Context& context, int64_t count, int64_t cost,
                  const std::function<void(int64_t, int64_t)>& body);

}  // namespace millrace
