#include "options.h"

#include <cstring>

namespace millrace::entry {

Status read_struct_bytes(const char* name, const void* given, std::span<std::byte> known,
                         std::span<const uint32_t> field_ends) {
  // A larger size is an uninitialised one, and must not send us reading through memory.
  constexpr uint32_t kMaxStructSize = 4096;
  if (given == nullptr) return {};
  uint32_t size = 0;
  std::memcpy(&size, given, sizeof size);
  // An older struct ends where one of ours does. Half of a pointer is nothing that a caller meant.
  const bool ends_well =
      size >= known.size() ? size <= kMaxStructSize : std::ranges::binary_search(field_ends, size);
  if (!ends_well) {
    return invalid(name, ".struct_size must be the struct's size, such as ", known.size(), ", got ",
                   size);
  }
  const size_t copied = std::min<size_t>(size, known.size());
  std::memcpy(known.data(), given, copied);
  const std::span<const std::byte> excess =
      std::span(static_cast<const std::byte*>(given), size).subspan(copied);
  if (std::ranges::any_of(excess, [](std::byte byte) { return byte != std::byte{}; })) {
    return unsupported(name, " sets a field past the ", known.size(),
                       " bytes that this version knows; a newer library is needed");
  }
  return {};
}

}  // namespace millrace::entry
