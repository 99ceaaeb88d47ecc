// The results of a run, and their file. bench/record.schema.json describes it.
#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "flags.h"
#include "machine.h"
#include "problem.h"

namespace millrace::bench {

// How a case stands against its goal.
struct Standing {
  Goal goal;
  double measured = 0;

  [[nodiscard]] bool is_met() const { return measured <= goal.ratio * (1 + goal.tolerance); }
};

struct Result {
  const Problem* problem = nullptr;
  std::string error;  // if set, the rest means nothing
  bool checked = false;
  bool as_graph = false;
  int64_t workspace_bytes = 0;
  int calls_per_sample = 0;
  std::vector<double> samples_us;
  double time_us = 0;
  double floor_us = 0;
  int sm_mhz = 0;
  int launches = 0;  // this and the next two are known for graphs only
  double host_us = 0;
  double empty_launch_us = 0;
  std::optional<Standing> standing;

  [[nodiscard]] double floors() const { return time_us / floor_us; }
  [[nodiscard]] double gb_per_s() const {
    return static_cast<double>(problem->bytes) / time_us / 1e3;
  }
};

// The copy whose rate sets every floor.
struct CopyRate {
  int64_t bytes = 0;  // read plus written
  std::vector<double> samples_us;
  double gb_per_s = 0;
};

struct Record {
  std::time_t started = 0;
  double seconds = 0;
  Source source;
  std::string library_version;
  bool is_gpu = false;
  Hardware hardware;
  std::string driver;
  CopyRate copy;
  std::vector<Result> results;
};

// Throws unless write_record could create `path`, so that a run does not end in that error.
void expect_writable(const std::string& path);

// The file appears whole or not at all.
void write_record(const Record& record, const std::string& path);

// The problems as a JSON list, each as a record states it.
std::string describe(const std::vector<Problem>& problems);

}  // namespace millrace::bench
