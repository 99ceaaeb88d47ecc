#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "error.h"
#include "selection.h"
#include "session.h"

namespace millrace::bench {
namespace {

constexpr int64_t kCpuMaxBytes = int64_t{8} << 20;  // so that a whole run suits a laptop

bool gpu_is_required(const Flags& flags) {
  const char* required = std::getenv("MILLRACE_REQUIRE_GPU");
  return flags.device == "cuda" || (required && std::string_view(required) == "1");
}

std::unique_ptr<Machine> choose_machine(const Library& library, const Flags& flags) {
  if (flags.device == "cpu") return make_cpu_machine();
#if MILLRACE_CUDA
  const std::string obstacle = library.gpu_obstacle();
  if (obstacle.empty()) return make_cuda_machine();
#else
  static_cast<void>(library);
  const std::string obstacle = "this program was built without CUDA";
#endif
  if (gpu_is_required(flags)) throw Error("no GPU can be used: ", obstacle);
  std::fprintf(stderr, "Measuring the CPU, at reduced sizes: %s\n", obstacle.c_str());
  return make_cpu_machine();
}

void drop_absent_ops(const Library& library, std::vector<Problem>& problems) {
  const size_t dropped = std::erase_if(problems, [&](const Problem& problem) {
    return library.function(*problem.workload.op, "_run") == nullptr;
  });
  if (problems.empty()) throw Error("the library has none of the chosen cases' ops");
  if (dropped > 0)
    std::fprintf(stderr, "Leaving out %zu cases of ops that the library lacks\n", dropped);
}

void print_cases(const Flags& flags) {
  const std::vector<Problem> problems = select_problems(flags, flags.max_bytes.value_or(INT64_MAX));
  if (flags.describe) {
    std::puts(describe(problems).c_str());
    return;
  }
  for (const Problem& problem : problems) std::puts(problem.workload.name.c_str());
}

// Whether every case ran, and was right.
bool run_cases(const Flags& flags) {
  if (!flags.out.empty()) expect_writable(flags.out);
  const Library library(flags.library);
  const std::unique_ptr<Machine> machine = choose_machine(library, flags);
  std::vector<Problem> problems = select_problems(
      flags, flags.max_bytes.value_or(machine->is_gpu() ? INT64_MAX : kCpuMaxBytes));
  drop_absent_ops(library, problems);
  const Record record = measure(library, *machine, problems, flags);
  if (!flags.out.empty()) write_record(record, flags.out);
  return std::ranges::all_of(record.results,
                             [](const Result& result) { return result.error.empty(); });
}

int run(const Flags& flags) {
  if (flags.help) {
    print_usage();
  } else if (flags.list || flags.describe) {
    print_cases(flags);
  } else if (!run_cases(flags)) {
    return 1;
  }
  return 0;
}

}  // namespace
}  // namespace millrace::bench

int main(int argc, char** argv) {
  try {
    return millrace::bench::run(millrace::bench::parse_flags(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "millrace_bench: %s\n", error.what());
    return 2;
  }
}
