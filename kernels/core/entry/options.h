// Reading the caller's growing structs, and each kind of option in them.
#pragma once

#include <algorithm>

#include "../status.h"
#include "../view.h"

namespace millrace::entry {

// Copies as much of `given` as `known` holds, and requires the rest to be zero.
Status read_struct_bytes(const char* name, const void* given, std::span<std::byte> known,
                         std::span<const uint32_t> field_ends);

// `known` starts zeroed, so NULL and a shorter struct mean the defaults.
template <class Struct>
Status read_struct(const char* name, const Struct* given, Struct& known,
                   std::span<const uint32_t> field_ends) {
  return read_struct_bytes(name, given, std::as_writable_bytes(std::span(&known, 1)), field_ends);
}

template <class Enum>
Status read_enum(const char* name, int32_t given, Enum& value) {
  const auto values = values_of(Enum{});
  for (const Enum candidate : values) {
    if (static_cast<int32_t>(candidate) == given) {
      value = candidate;
      return {};
    }
  }
  return invalid(name, " must be one of ", values, ", got ", given);
}

inline Status read_bool(const char* name, int32_t given, bool& value) {
  value = given != 0;
  return given == 0 || given == 1 ? Status{} : invalid(name, " must be 0 or 1, got ", given);
}

inline Status read_reserved(const char* name, uint32_t given) {
  return given == 0 ? Status{} : invalid(name, " is reserved and must be 0, got ", given);
}

// Leaves `value` in [0, rank).
inline Status read_axis(const char* name, int32_t given, const char* tensor, int rank, int& value) {
  if (rank == 0) return invalid(tensor, " must have at least one axis, got none");
  if (given < -rank || given >= rank) {
    return invalid(name, " must be from ", -rank, " to ", rank - 1, " for ", tensor, " of rank ",
                   rank, ", got ", given);
  }
  value = given < 0 ? given + rank : given;
  return {};
}

template <class T, int kCapacity>
Status read_list(const char* name, int32_t count, const T* given, List<T, kCapacity>& value) {
  if (count < 0 || count > kCapacity)
    return invalid(name, " must have 0 to ", kCapacity, " items, got ", count);
  value.size = count;
  std::copy_n(given, count, value.items.begin());
  return {};
}

}  // namespace millrace::entry
