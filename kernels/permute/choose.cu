// Which kernel makes a copy.
#include <algorithm>
#include <bit>
#include <span>

#include "box.h"
#include "kernels.h"
#include "tuning.h"

namespace millrace::permute {
namespace {

// Both kernels count in 32 bits. A launch of this size is long enough that another costs nothing.
constexpr int64_t kMaxElementsPerLaunch = (int64_t{1} << 31) - (1 << 16);

bool moves_whole_rows(const Transfer& transfer) {
  const Axis& inner = transfer.axes[0];
  return inner.from == inner.to && inner.size * inner.to >= kDirectRowBytes;
}

// Whether a short run of the output is one of the input in another order.
bool shuffles_short_runs(const Transfer& transfer) {
  int64_t bytes = transfer.element_bytes;
  int64_t reach = bytes;
  for (int a = 0; a < transfer.rank; ++a) {
    const Axis& axis = transfer.axes[a];
    if (axis.to != bytes || axis.size > kMostShuffledBytes / bytes) return false;
    bytes *= axis.size;
    reach += (axis.size - 1) * std::abs(axis.from);
    if (reach == bytes && bytes >= kDirectRowBytes) return true;
  }
  return false;
}

// Whether each element or short row of the output comes from a fetch of its own.
bool is_scattered(const Transfer& transfer) {
  const AxisList chain = input_chain(transfer);
  const Axis& inner = transfer.axes[0];
  return chain.empty() ||
         (chain.size == 1 && chain[0] == 0 && inner.size <= kScatteredRowElements &&
          inner.size * std::abs(inner.from) <= kFetchedBytes);
}

// Whether elements that are wide or far apart keep their order, with only gaps between them or
// their short rows to skip.
bool closes_gaps(const Transfer& transfer) {
  const auto axes = std::span(transfer.axes).first(transfer.rank);
  return (transfer.element_bytes >= kLeastGappedBytes || axes[0].from >= kLeastGappedStride) &&
         !moves_whole_rows(transfer) && axes[0].from > 0 &&
         std::ranges::is_sorted(axes, {}, &Axis::from);
}

bool gains_from_tiles(const Transfer& transfer) {
  if (transfer.count() <= kSmallCopyElements || is_scattered(transfer) || closes_gaps(transfer))
    return false;
  return transfer.element_bytes < kMaxElementBytes ||
         !(moves_whole_rows(transfer) || shuffles_short_runs(transfer));
}

// Cuts the longest axis, which shortens runs least. A power of two keeps the second part as aligned
// as the first.
Status copy_in_two_parts(const Transfer& transfer, const Context& context) {
  int longest = 0;
  for (int axis = 1; axis < transfer.rank; ++axis) {
    if (transfer.axes[axis].size >= transfer.axes[longest].size) longest = axis;
  }
  const Axis& whole = transfer.axes[longest];
  const auto copy_part = [&](int64_t begin, int64_t end) {
    Transfer part = transfer;
    part.from += begin * whole.from;
    part.to += begin * whole.to;
    part.resize(longest, end - begin);
    return copy_on_cuda(part, context);
  };
  const auto cut = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(whole.size * 2 / 3)));
  MILLRACE_TRY(copy_part(0, cut));
  return copy_part(cut, whole.size);
}

}  // namespace

Status copy_on_cuda(const Transfer& transfer, const Context& context) {
  if (transfer.count() > kMaxElementsPerLaunch) return copy_in_two_parts(transfer, context);
  return gains_from_tiles(transfer) ? copy_by_tiles(transfer, context)
                                    : copy_directly(transfer, context);
}

}  // namespace millrace::permute
