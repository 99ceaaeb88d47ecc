// The one problem that every op of the family comes down to: a copy between two strided layouts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "../core/view.h"

namespace millrace::permute {

// The bytes of an element make one more axis.
inline constexpr int kMaxAxes = kMaxRank + 1;
inline constexpr int kMaxElementBytes = 16;

// A launch moves fewer than 2^31 elements, so it has no more axes than this.
inline constexpr int kMaxLaunchAxes = 30;

struct Axis {
  int64_t size;
  int64_t from;  // the input's stride in bytes, of any sign
  int64_t to;    // the output's
};

// A copy in normal form: no axis has size 1, output strides are positive and increase from axis 0
// on, and no two axes could be merged into one. Rank 0 is a single element.
struct Copy {
  int element_bytes = 1;
  int rank = 0;
  std::array<Axis, kMaxAxes> axes;
  int64_t from_offset = 0;  // in bytes, from each tensor's data to the copy's first element
  int64_t to_offset = 0;

  [[nodiscard]] int64_t count() const;
  // Drops the axis if its new size is 1.
  void resize(int axis, int64_t size);
};

// Collects axes in any order, and gives the normal form, whose elements are single bytes.
class CopyBuilder {
 public:
  explicit CopyBuilder(int element_bytes);

  // These two count in elements.
  void add_axis(int64_t size, int64_t from_stride, int64_t to_stride);
  void skip_input(int64_t offset);

  [[nodiscard]] Copy finish();

 private:
  int element_bytes_;
  Copy copy_;
};

// A copy bound to memory.
struct Transfer : Copy {
  const std::byte* from;
  std::byte* to;
};

// Binds a copy of bytes, and regroups them into the widest elements that the strides and both
// addresses allow. Those can be wider than the dtype (whole rows of halves move 16 bytes at a
// time), or narrower (a complex128 may lie on 8 bytes).
Transfer make_transfer(const Copy& copy, const void* input, void* output);

// Calls visit(std::integral_constant<int, bytes>{}), for a width of 1, 2, 4, 8 or 16.
template <class Visit>
auto with_width(int bytes, Visit visit) {
  switch (bytes) {
    case 1:
      return visit(std::integral_constant<int, 1>{});
    case 2:
      return visit(std::integral_constant<int, 2>{});
    case 4:
      return visit(std::integral_constant<int, 4>{});
    case 8:
      return visit(std::integral_constant<int, 8>{});
    default:
      return visit(std::integral_constant<int, kMaxElementBytes>{});
  }
}

}  // namespace millrace::permute
