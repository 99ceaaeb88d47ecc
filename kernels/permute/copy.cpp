#include "copy.h"

#include <algorithm>
#include <bit>

namespace millrace::permute {

int64_t Copy::count() const {
  int64_t product = 1;
  for (int axis = 0; axis < rank; ++axis) product *= axes[axis].size;
  return product;
}

void Copy::resize(int axis, int64_t size) {
  axes[axis].size = size;
  if (size > 1) return;
  std::shift_left(axes.begin() + axis, axes.begin() + rank, 1);
  --rank;
}

CopyBuilder::CopyBuilder(int element_bytes) : element_bytes_(element_bytes) {
  if (element_bytes > 1) copy_.axes[copy_.rank++] = {element_bytes, 1, 1};
}

void CopyBuilder::add_axis(int64_t size, int64_t from_stride, int64_t to_stride) {
  if (size == 1) return;
  Axis axis{size, from_stride * element_bytes_, to_stride * element_bytes_};
  if (axis.to < 0) {
    copy_.from_offset += (size - 1) * axis.from;
    copy_.to_offset += (size - 1) * axis.to;
    axis = {size, -axis.from, -axis.to};
  }
  copy_.axes[copy_.rank++] = axis;
}

void CopyBuilder::skip_input(int64_t offset) { copy_.from_offset += offset * element_bytes_; }

Copy CopyBuilder::finish() {
  auto& axes = copy_.axes;
  std::ranges::sort(axes.begin(), axes.begin() + copy_.rank, {}, &Axis::to);
  const auto continues = [](const Axis& inner, const Axis& outer) {
    return outer.from == inner.from * inner.size && outer.to == inner.to * inner.size;
  };
  int kept = 0;
  for (int axis = 0; axis < copy_.rank; ++axis) {
    if (kept > 0 && continues(axes[kept - 1], axes[axis])) {
      axes[kept - 1].size *= axes[axis].size;
    } else {
      axes[kept++] = axes[axis];
    }
  }
  copy_.rank = kept;
  return copy_;
}

Transfer make_transfer(const Copy& copy, const void* input, void* output) {
  Transfer transfer{copy, static_cast<const std::byte*>(input) + copy.from_offset,
                    static_cast<std::byte*>(output) + copy.to_offset};
  auto& axes = transfer.axes;
  if (copy.rank == 0 || axes[0].from != 1 || axes[0].to != 1) return transfer;

  uint64_t bits = kMaxElementBytes | axes[0].size | reinterpret_cast<uintptr_t>(transfer.from) |
                  reinterpret_cast<uintptr_t>(transfer.to);
  for (int axis = 1; axis < copy.rank; ++axis) bits |= axes[axis].from | axes[axis].to;
  const int width = 1 << std::countr_zero(bits);

  transfer.element_bytes = width;
  axes[0].from = axes[0].to = width;
  transfer.resize(0, axes[0].size / width);
  return transfer;
}

}  // namespace millrace::permute
