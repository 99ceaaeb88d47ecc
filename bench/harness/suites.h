// The workload files that are compiled into the program.
#pragma once

#include <span>
#include <string_view>

namespace millrace::bench {

struct Suite {
  std::string_view name;
  std::string_view json;
};

std::span<const Suite> built_in_suites();

}  // namespace millrace::bench
