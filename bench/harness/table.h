// The table that a run prints, a line as each case ends.
#pragma once

#include "record.h"

namespace millrace::bench {

class Table {
 public:
  explicit Table(const std::vector<Problem>& problems);

  void print_head(const Record& record) const;
  void print_row(const Result& result);
  static void print_foot(const Record& record);

 private:
  int name_width_ = 0;
  int rows_ = 0;
  int printed_ = 0;
};

}  // namespace millrace::bench
