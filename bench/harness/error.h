// The harness's one exception, and look-ups that explain a wrong name.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace millrace::bench {

class Error : public std::runtime_error {
 public:
  // The message is the parts, strings and integers, joined.
  template <class... Parts>
  explicit Error(std::string_view first, const Parts&... parts)
      : std::runtime_error((std::string(first) + ... + text(parts))) {}

 private:
  template <class Part>
  static std::string text(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      return std::to_string(part);
    } else {
      return std::string(part);
    }
  }
};

// The item with this name, or null.
template <class Items>
auto find_named(Items&& items, std::string_view name) -> decltype(&*std::begin(items)) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

// The item with this name, which must exist. `kind` says what the items are.
template <class Items>
const auto& named(const Items& items, std::string_view name, std::string_view kind) {
  if (const auto* item = find_named(items, name)) return *item;
  std::string known;
  for (const auto& item : items) known.append(known.empty() ? "" : ", ").append(item.name);
  throw Error("unknown ", kind, " '", name,
              "'; the known ones are: ", known.empty() ? "none" : known);
}

}  // namespace millrace::bench
