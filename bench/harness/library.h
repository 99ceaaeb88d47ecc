// The library under test, opened at run time. It may hold only some of the op families.
#pragma once

#include <string>
#include <string_view>

#include "ops.h"

namespace millrace::bench {

class Library {
 public:
  // With no path: MILLRACE_LIBRARY, then beside the program or one folder up, then the system's
  // search.
  explicit Library(std::string path);

  [[nodiscard]] std::string version() const;
  // Why no GPU can be used; empty if one can.
  [[nodiscard]] std::string gpu_obstacle() const;
  // The op's function with this suffix, or null.
  [[nodiscard]] void* function(const Op& op, std::string_view suffix) const;

 private:
  void* handle_;
};

}  // namespace millrace::bench
