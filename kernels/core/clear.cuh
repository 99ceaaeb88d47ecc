// Clearing part of the workspace with a kernel, which unlike a memset the next one can overlap.
#pragma once

#include "launch.cuh"
#include "overlap.cuh"

namespace millrace {

inline constexpr int kClearingThreads = 256;

template <class Item>
__global__ void __launch_bounds__(kClearingThreads) clear_items(Item* items, int64_t count) {
  admit_next_kernel();
  const int64_t i = int64_t{blockIdx.x} * kClearingThreads + threadIdx.x;
  if (i < count) items[i] = {};
}

// Launches nothing for a count of zero, and the next kernel must then not overlap.
template <class Item>
Status clear_ahead(const Context& context, Item* items, int64_t count) {
  return launch(context, clear_items<Item>, {ceil_div(count, kClearingThreads), kClearingThreads},
                items, count);
}

// From the start of one slot to that of a later one.
template <class First, class End>
Status clear_between(const Context& context, Slot<First> first, Slot<End> end) {
  return clear_ahead(context, reinterpret_cast<uint4*>(context.at(first)),
                     static_cast<int64_t>((end.offset - first.offset) / sizeof(uint4)));
}

}  // namespace millrace
