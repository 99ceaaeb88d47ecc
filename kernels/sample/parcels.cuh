// Lists that hold their points' data, where others hold only their numbers.
//
// With few terms to a point, most of the cost of a list of numbers is in reading the grid a second
// time, and in a scattered order if the grid is. A parcel has all that its tile needs: where the
// point lies, and its gradients. Each of those is a column, with a row for each entry of the lists.
#pragma once

#include "tile_lists.cuh"

namespace millrace::sample {

// For nearest, the number of a point's pixel in its tile; otherwise its position along each axis.
template <class T, int kRank, int kTaps>
struct Place {
  using Part = std::conditional_t<kTaps == 1, u16, Real<T>>;
  static constexpr int kParts = kTaps == 1 ? 1 : kRank;

  std::array<Fetched<Part>, kParts> parts;
};

template <class Value>
struct Column {
  Address start;

  [[nodiscard]] MILLRACE_DEVICE Fetched<Value> fetch(u32 row) const { return fetch_if(true, row); }

  [[nodiscard]] MILLRACE_DEVICE Fetched<Value> fetch_if(bool is_wanted, u32 row) const {
    return load_if<Value, Fetched<Value>>(is_wanted, at(row));
  }

  MILLRACE_DEVICE void store_if(bool is_wanted, u32 row, Fetched<Value> value) const {
    const Address to = at(row);
    if (is_wanted) store_at(to, element_of<Value>(value));
  }

 private:
  [[nodiscard]] MILLRACE_DEVICE Address at(u32 row) const {
    Address address = 0;
    asm volatile("mad.wide.u32 %0, %1, %2, %3;"
                 : "=l"(address)
                 : "r"(row), "n"(sizeof(Value)), "l"(start));
    return address;
  }
};

// Of the entries that hold no parcels.
MILLRACE_DEVICE Column<u32> numbers_of(const TileLists& lists) {
  return {reinterpret_cast<Address>(lists.entries)};
}

template <class T>
struct Parcels {
  u32 pages;  // the later ones hold numbers
  u32 rows;
  Address first_place;
  Address first_gradient;

  Parcels(const GridSampleBackwardPlan& plan, const Context& context)
      : pages(plan.batches.pages),
        rows(pages * plan.tiles.page.value),
        first_place(reinterpret_cast<Address>(context.at(plan.places))),
        first_gradient(reinterpret_cast<Address>(context.at(plan.gradients))) {}

  template <class Part>
  [[nodiscard]] MILLRACE_DEVICE Column<Part> places(u32 part) const {
    return {first_place + u64{rows} * part * sizeof(Part)};
  }

  [[nodiscard]] MILLRACE_DEVICE Column<T> gradients(u32 channel) const {
    return {first_gradient + u64{rows} * channel * sizeof(T)};
  }
};

}  // namespace millrace::sample
