#include "table.h"

#include <algorithm>
#include <cstdio>

namespace millrace::bench {

Table::Table(const std::vector<Problem>& problems) : rows_(static_cast<int>(problems.size())) {
  for (const Problem& problem : problems) {
    name_width_ = std::max(name_width_, static_cast<int>(problem.workload.name.size()));
  }
}

void Table::print_head(const Record& record) const {
  if (record.copy.samples_us.empty()) {
    std::printf("%s\n", record.hardware.name.c_str());
    return;
  }
  std::printf("%s, which copies at %.0f GB/s\n", record.hardware.name.c_str(),
              record.copy.gb_per_s);
  std::printf("%7s %-*s %9s %6s %7s  %s\n", "", name_width_, "case", "us", "GB/s", "floors",
              "goal");
}

void Table::print_row(const Result& result) {
  std::printf("%3d/%-3d %-*s ", ++printed_, rows_, name_width_,
              result.problem->workload.name.c_str());
  if (!result.error.empty()) {
    std::printf("FAILED: %s", result.error.c_str());
  } else if (result.samples_us.empty()) {
    std::printf("%s", result.checked ? "correct" : "ran");
  } else {
    std::printf("%9.2f %6.0f %7.3f", result.time_us, result.gb_per_s(), result.floors());
  }
  if (const auto& standing = result.standing) {
    std::printf("  %.3f %s", standing->goal.ratio, standing->is_met() ? "met" : "MISSED");
    if (!standing->goal.versus.empty()) std::printf(", %.3f times its pair", standing->measured);
  }
  std::printf("\n");
  std::fflush(stdout);
}

void Table::print_foot(const Record& record) {
  int failed = 0;
  int goals = 0;
  int met = 0;
  for (const Result& result : record.results) {
    failed += result.error.empty() ? 0 : 1;
    goals += result.standing ? 1 : 0;
    met += result.standing && result.standing->is_met() ? 1 : 0;
  }
  std::printf("%zu cases in %.1f s, %d failed", record.results.size(), record.seconds, failed);
  if (goals > 0) std::printf(", %d of %d goals met", met, goals);
  std::printf("\n");
}

}  // namespace millrace::bench
