// Threads take ranges of tiles in the output's order. A tile is a stack of planes.
#include "cpu.h"

#include "../core/threads.h"
#include "box.h"
#include "cpu_plane.h"
#include "square.h"

namespace millrace::permute {
namespace {

using CopyPlane = void (*)(const std::byte*, std::byte*, Axis, Axis);
using Buffer = std::array<std::byte, kCpuTileBytes>;

CopyPlane plane_copier(int element_bytes) {
  return with_width(element_bytes, [](auto bytes) -> CopyPlane { return copy_plane<bytes>; });
}

// Packs a plane that is contiguous along `outer` into the buffer, and gives its `inner` axis there.
// Rows a power of two apart compete for one cache set, so they could not be read twice in place.
Axis pack(const std::byte* from, Buffer& buffer, Axis inner, Axis outer) {
  const int64_t pitch = outer.size * outer.from;
  for (int64_t i = 0; i < inner.size; ++i) {
    std::memcpy(&buffer[i * pitch], from + i * inner.from, pitch);
  }
  return {inner.size, pitch, inner.to};
}

// Stores leave the core in order, so scattered ones would wait for their lines one by one.
void prefetch_output(const std::byte* to, Axis inner, Axis outer) {
  for (int64_t j = 0; j < outer.size; ++j) {
    for (int64_t i = 0; i < inner.size * inner.to;
         i += std::max<int64_t>(inner.to, kCpuLineBytes)) {
      __builtin_prefetch(to + j * outer.to + i, 1);
    }
  }
}

// Rows of whole cache lines are written in order. If they are far apart in the input, a tile takes
// only a few, and their neighbours there.
Box choose_cpu_box(const Copy& copy) {
  const Axis& row = copy.axes[0];
  if (row.from != copy.element_bytes || row.size * row.from < kCpuLineBytes) {
    return choose_box(copy, {kCpuTileBytes, kCpuTileBytes});
  }
  Box box{};
  int64_t room = kCpuTileBytes / copy.element_bytes;
  for (int axis = 0; axis < copy.rank; ++axis) {
    int64_t extent = std::min(copy.axes[axis].size, room);
    if (axis == 1 && copy.rank > 2 && std::abs(copy.axes[2].from) < std::abs(copy.axes[1].from)) {
      extent = std::min(extent, std::max(kCpuReadStreams, room / copy.axes[2].size));
    }
    box.extents[axis] = static_cast<int>(extent);
    room /= box.extents[axis];
  }
  return box;
}

class TileCopier {
 public:
  TileCopier(const Transfer& transfer, const Box& box)
      : transfer_(transfer), box_(box), copy_plane_(plane_copier(transfer.element_bytes)) {
    // A plane is made of each side's innermost axis, or of the output's first two.
    order_.push(0);
    if (!box.input_run.empty() && box.input_run[0] != 0) order_.push(box.input_run[0]);
    for (int axis = 1; axis < transfer.rank; ++axis) {
      if (box.extents[axis] > 1 && !order_.contains(axis)) order_.push(axis);
    }
    axes_[1] = {1, 0, 0};
  }

  void copy_tile(int64_t index) {
    const std::byte* from = transfer_.from;
    std::byte* to = transfer_.to;
    std::array<int64_t, kMaxAxes> sizes;
    for (int axis = 0; axis < transfer_.rank; ++axis) {
      const Axis& whole = transfer_.axes[axis];
      const int64_t tiles = ceil_div(whole.size, box_.extents[axis]);
      const int64_t start = index % tiles * box_.extents[axis];
      index /= tiles;
      from += start * whole.from;
      to += start * whole.to;
      sizes[axis] = std::min<int64_t>(box_.extents[axis], whole.size - start);
    }
    for (int i = 0; i < order_.size; ++i) {
      axes_[i] = transfer_.axes[order_[i]];
      axes_[i].size = sizes[order_[i]];
    }
    copy_planes(from, to);
  }

 private:
  void copy_planes(const std::byte* from, std::byte* to) {
    const Axis inner = axes_[0];
    const Axis outer = axes_[1];
    const bool packs = outer.from == transfer_.element_bytes &&
                       outer.size * outer.from >= kCpuLineBytes &&
                       inner.from > outer.size * outer.from;
    std::array<int, kMaxAxes> position{};
    while (true) {
      if (packs) {
        prefetch_output(to, inner, outer);
        copy_plane_(buffer_.data(), to, pack(from, buffer_, inner, outer), outer);
      } else {
        copy_plane_(from, to, inner, outer);
      }
      int i = 2;
      for (; i < order_.size && ++position[i] == axes_[i].size; ++i) {
        position[i] = 0;
        from -= (axes_[i].size - 1) * axes_[i].from;
        to -= (axes_[i].size - 1) * axes_[i].to;
      }
      if (i >= order_.size) return;
      from += axes_[i].from;
      to += axes_[i].to;
    }
  }

  const Transfer& transfer_;
  const Box& box_;
  CopyPlane copy_plane_;
  AxisList order_;
  std::array<Axis, kMaxAxes> axes_;  // of the current tile, in that order
  alignas(kCpuLineBytes) Buffer buffer_;
};

}  // namespace

void copy_on_cpu(const Transfer& transfer, const Context& context) {
  if (transfer.rank == 0) {
    std::memcpy(transfer.to, transfer.from, transfer.element_bytes);
    return;
  }
  const Box box = choose_cpu_box(transfer);
  int64_t tiles = 1;
  for (int axis = 0; axis < transfer.rank; ++axis) {
    tiles *= ceil_div(transfer.axes[axis].size, box.extents[axis]);
  }
  parallel_for(context, tiles, transfer.count() / tiles, [&](int64_t begin, int64_t end) {
    TileCopier copier(transfer, box);
    for (int64_t tile = begin; tile < end; ++tile) copier.copy_tile(tile);
  });
}

void transpose_square_on_cpu(const View& matrix, const Context& context) {
  const int64_t size = matrix.shape[0];
  const int64_t bytes = matrix.element_bytes;
  const int64_t pitch = size * bytes;
  int64_t side = 1;
  while (4 * side * side * bytes <= kCpuTileBytes) side *= 2;
  const TilePairs<int64_t> pairs{ceil_div(size, side)};
  const CopyPlane copy = plane_copier(matrix.element_bytes);

  parallel_for(context, pairs.count(), 2 * side * side, [&](int64_t begin, int64_t end) {
    alignas(kCpuLineBytes) Buffer first;
    alignas(kCpuLineBytes) Buffer second;
    for (int64_t pair = begin; pair < end; ++pair) {
      const auto [row, col, exists] = pairs[pair];
      if (!exists) continue;
      const int64_t height = std::min(side, size - row * side);
      const int64_t width = std::min(side, size - col * side);
      std::byte* tile = matrix.as<std::byte>() + side * (row * pitch + col * bytes);
      std::byte* mirror = matrix.as<std::byte>() + side * (col * pitch + row * bytes);

      const Axis tile_cols{width, bytes, pitch};
      const Axis mirror_cols{height, bytes, pitch};
      const Axis tile_rows = pack(tile, first, {height, pitch, bytes}, tile_cols);
      if (row != col) {
        copy(second.data(), tile, pack(mirror, second, {width, pitch, bytes}, mirror_cols),
             mirror_cols);
      }
      copy(first.data(), mirror, tile_rows, tile_cols);
    }
  });
}

}  // namespace millrace::permute
