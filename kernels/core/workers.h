// The host threads that the CPU path keeps between calls.
//
// Starting a thread takes longer than its share of a call on a few megabytes, so workers stay, and
// sleep. They end when they are long idle or the library is unloaded, and the child of a fork()
// starts its own.
#pragma once

#include <functional>

namespace millrace {

// Among all callers. Parts that find no free worker run on the calling thread.
inline constexpr int kMaxWorkers = 255;

// Calls run(part) for each part in [0, parts), side by side. `run` must not throw.
void run_on_workers(int parts, const std::function<void(int)>& run);

}  // namespace millrace
