// A workload as its file states it. docs/benchmarking.md describes the keys.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ops.h"

namespace millrace::bench {

using Extents = std::vector<int64_t>;

template <class Value>
using ByName = std::map<std::string, Value, std::less<>>;

// A bound on a case's time over its floor, or on that ratio over another case's.
struct Goal {
  double ratio = 0;
  double tolerance = 0;
  std::string versus;
};

struct Workload {
  std::string name;
  std::string suite;
  const Op* op = nullptr;
  ByName<std::string> dtypes;           // by type variable
  ByName<Extents> sizes;                // by symbol
  ByName<std::vector<double>> options;  // enums and booleans as their numbers
  ByName<std::string> data;             // by tensor
  ByName<int64_t> offsets;              // by tensor, in elements
  std::optional<std::vector<std::string>> with;
  bool channels_last = false;
  bool in_place = false;
  bool graph = false;
  int64_t max_bytes = INT64_MAX;
  std::optional<Goal> goal;
};

// `origin` is the file's path, or a built-in suite's name.
std::vector<Workload> parse_workloads(std::string_view text, const std::string& origin);
std::vector<Workload> read_workloads(const std::string& path);

}  // namespace millrace::bench
