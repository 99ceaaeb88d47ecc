// The command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace millrace::bench {

// What was measured, as the caller states it: the machine may have no git.
struct Source {
  std::string commit;
  std::string subject;
  std::string hash;
};

struct Flags {
  std::vector<std::string> filters;
  std::vector<std::string> suites;
  std::vector<std::string> workload_files;
  std::string device;
  std::string library;
  std::string out;
  Source source;
  int samples = 9;
  double batch_ms = 3;
  std::optional<int64_t> max_bytes;
  bool check = true;
  bool once = false;
  bool list = false;
  bool describe = false;
  bool help = false;
};

Flags parse_flags(int argc, char** argv);
void print_usage();

}  // namespace millrace::bench
