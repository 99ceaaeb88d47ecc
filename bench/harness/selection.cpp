#include "selection.h"

#include <regex.h>

#include <algorithm>
#include <set>

#include "error.h"
#include "suites.h"

namespace millrace::bench {
namespace {

std::vector<Workload> gather(const Flags& flags) {
  std::vector<Workload> all;
  const auto add = [&](const std::vector<Workload>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  for (const std::string& name : flags.suites) named(built_in_suites(), name, "suite");
  const bool every_suite = flags.suites.empty() && flags.workload_files.empty();
  for (const Suite& suite : built_in_suites()) {
    if (every_suite || std::ranges::count(flags.suites, suite.name) > 0) {
      add(parse_workloads(suite.json, std::string(suite.name)));
    }
  }
  for (const std::string& path : flags.workload_files) add(read_workloads(path));

  std::set<std::string_view> seen;
  for (const Workload& workload : all) {
    if (workload.goal && !workload.goal->versus.empty() && !seen.contains(workload.goal->versus)) {
      throw Error(workload.suite, ": ", workload.name, ": 'versus' must name an earlier workload");
    }
    if (!seen.insert(workload.name).second) {
      throw Error(workload.suite, ": ", workload.name, ": the name is used twice");
    }
  }
  return all;
}

void add_matches(const std::string& pattern, const std::vector<Workload>& workloads,
                 std::set<std::string>& names) {
  regex_t regex;
  if (const int status = regcomp(&regex, pattern.c_str(), REG_EXTENDED | REG_NOSUB); status != 0) {
    char cause[128];
    regerror(status, &regex, cause, sizeof cause);
    throw Error("the filter '", pattern, "' is not a regular expression: ", cause);
  }
  for (const Workload& workload : workloads) {
    if (regexec(&regex, workload.name.c_str(), 0, nullptr, 0) == 0) names.insert(workload.name);
  }
  regfree(&regex);
}

}  // namespace

std::vector<Problem> select_problems(const Flags& flags, int64_t max_bytes) {
  const std::vector<Workload> workloads = gather(flags);
  std::set<std::string> chosen;
  if (flags.filters.empty()) add_matches("^", workloads, chosen);
  for (const std::string& pattern : flags.filters) add_matches(pattern, workloads, chosen);
  if (chosen.empty()) throw Error("no case matches; --list names them all");

  std::vector<Problem> problems;
  for (auto workload = workloads.rbegin(); workload != workloads.rend(); ++workload) {
    if (!chosen.contains(workload->name)) continue;
    if (const auto& goal = workload->goal) chosen.insert(goal->versus);
    try {
      problems.push_back(resolve(*workload, max_bytes));
    } catch (const Error& error) {
      throw Error(workload->suite, ": ", workload->name, ": ", error.what());
    }
  }
  std::ranges::reverse(problems);
  return problems;
}

}  // namespace millrace::bench
