// How a failure travels from where it is found to the C boundary.
#pragma once

#include <array>
#include <charconv>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "../../generated/core/codes.h"

// Returns from the calling function if `expression` gives a failure.
#define MILLRACE_TRY(...)                                        \
  do {                                                           \
    if (::millrace::Status tried = (__VA_ARGS__); !tried.ok()) { \
      return tried;                                              \
    }                                                            \
  } while (false)

namespace millrace {

// Success (`return {};`), or a code and a message. The entry puts the op's name in front.
struct [[nodiscard]] Status {
  Code code = Code::kSuccess;
  std::string message;

  [[nodiscard]] bool ok() const { return code == Code::kSuccess; }
};

// Spells one part of a message: text, a number, a dtype, or a list of numbers as [1, 2, 3].
template <class Part>
void append(std::string& text, const Part& part) {
  if constexpr (std::is_convertible_v<Part, std::string_view>) {
    text += part;
  } else if constexpr (std::is_arithmetic_v<Part>) {
    std::array<char, 32> digits;
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), part).ptr);
  } else if constexpr (std::is_enum_v<Part>) {
    text += name_of(part);
  } else {
    const char* separator = "";
    text += '[';
    for (const auto& item : part) {
      text += std::exchange(separator, ", ");
      append(text, item);
    }
    text += ']';
  }
}

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

// A message names the argument, what was expected and what came: "x must be 1, got 2".
template <class... Parts>
[[gnu::cold, gnu::noinline]] Status failure(Code code, const Parts&... parts) {
  return {code, concat(parts...)};
}

template <class... Parts>
Status invalid(const Parts&... parts) {
  return failure(Code::kInvalidProblem, parts...);
}

template <class... Parts>
Status unsupported(const Parts&... parts) {
  return failure(Code::kUnsupported, parts...);
}

}  // namespace millrace
