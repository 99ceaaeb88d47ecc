// Moves tiles of any strides between global and shared memory, element by element. Consecutive
// threads follow the operand's densest axis.
#pragma once

#include "transfer.cuh"

namespace millrace::scan {

// Numbers the elements of a full tile.
class Elements {
 public:
  struct Place {
    int64_t global;
    int shared;
    bool exists;  // false beyond the edges of this tile
  };

  MILLRACE_DEVICE Elements(const Tiling& tiling, const ElementOrder& order, const Box<int>& extent)
      : order_(order), count_(tiling.lines() * tiling.extent.along) {
    MILLRACE_UNROLL
    for (int i = 0; i < 3; ++i) {
      limits_[i] = order.axes[i] == 0   ? extent.outer
                   : order.axes[i] == 1 ? extent.along
                                        : extent.inner;
    }
  }

  [[nodiscard]] MILLRACE_DEVICE int count() const { return count_; }

  MILLRACE_DEVICE Place operator[](int number) const {
    const auto [rest, fast] = order_.fast.divmod(number);
    const auto [slow, middle] = order_.middle.divmod(rest);
    return {fast * order_.strides[0] + middle * order_.strides[1] + slow * order_.strides[2],
            static_cast<int>(fast * order_.pitches[0] + middle * order_.pitches[1] +
                             slow * order_.pitches[2]),
            fast < limits_[0] && middle < limits_[1] && slow < limits_[2]};
  }

 private:
  const ElementOrder& order_;
  int count_;
  unsigned limits_[3];
};

template <class T>
MILLRACE_DEVICE void start_gathering(const Elements& elements, const T* global, T* shared) {
  if constexpr (kGrain<T> >= 4) {
#pragma unroll 1
    for (int number = thread_index(); number < elements.count(); number += block_threads()) {
      const Elements::Place place = elements[number];
      if (!place.exists) continue;
      MILLRACE_UNROLL
      for (size_t byte = 0; byte < sizeof(T); byte += kGrain<T>) {
        copy_async<kGrain<T>>(reinterpret_cast<std::byte*>(shared + place.shared) + byte,
                              reinterpret_cast<const std::byte*>(global + place.global) + byte);
      }
    }
  } else {
    // Too small for asynchronous copies, so registers keep several loads in flight.
    constexpr int kBatch = 8;
#pragma unroll 1
    for (int first = thread_index(); first < elements.count(); first += kBatch * block_threads()) {
      T values[kBatch];
      int places[kBatch];
      MILLRACE_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        const Elements::Place place = elements[first + i * block_threads()];
        places[i] = place.exists ? place.shared : -1;
        if (place.exists) values[i] = global[place.global];
      }
      MILLRACE_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        if (places[i] >= 0) shared[places[i]] = values[i];
      }
    }
  }
}

template <class T>
MILLRACE_DEVICE void scatter(const Elements& elements, T* global, const T* shared) {
#pragma unroll 1
  for (int number = thread_index(); number < elements.count(); number += block_threads()) {
    const Elements::Place place = elements[number];
    if (place.exists) global[place.global] = shared[place.shared];
  }
}

}  // namespace millrace::scan
