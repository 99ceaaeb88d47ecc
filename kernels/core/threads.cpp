#include "threads.h"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <thread>
#include <vector>

#include "workers.h"

namespace millrace {
namespace {

#ifdef MILLRACE_FUZZING
constexpr int64_t kElementsPerThread = 4;  // so that the fuzzer's small calls are shared out too
#else
// Waking a worker costs about as much as streaming this many elements.
constexpr int64_t kElementsPerThread = 1 << 15;
#endif

int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

int thread_count(const Context& context, int64_t elements) {
  const int64_t worthwhile = elements / kElementsPerThread;
  if (worthwhile < 2) return 1;
  const int allowed = context.threads > 0 ? context.threads : usable_cores();
  return static_cast<int>(std::min<int64_t>({worthwhile, allowed, kMaxWorkers + 1}));
}

void parallel_for(const Context& context, int64_t count, int64_t cost,
                  const std::function<void(int64_t, int64_t)>& body) {
  if (count <= 0) return;
  int64_t elements = 0;
  if (__builtin_mul_overflow(count, cost, &elements))
    elements = std::numeric_limits<int64_t>::max();
  const int64_t parts = std::min<int64_t>(thread_count(context, elements), count);
  if (parts == 1) {
    body(0, count);
    return;
  }

  std::vector<std::exception_ptr> errors(parts);
  const auto start_of = [&](int64_t part) {
    return count / parts * part + std::min(part, count % parts);
  };
  run_on_workers(static_cast<int>(parts), [&](int part) noexcept {
    try {
      body(start_of(part), start_of(part + 1));
    } catch (...) {
      errors[part] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace millrace
