#include "view.h"

#include <algorithm>

namespace millrace {
namespace {

// Whether the view is compact when `axis_at` lists its axes from outermost to innermost.
template <class AxisAt>
bool is_compact(const View& view, AxisAt axis_at) {
  int64_t expected = 1;
  for (int position = view.rank - 1; position >= 0; --position) {
    const int axis = axis_at(position);
    if (view.shape[axis] > 1 && view.strides[axis] != expected) return false;
    expected *= std::max<int64_t>(view.shape[axis], 1);  // as the entry lays out an empty view
  }
  return true;
}

}  // namespace

int64_t View::count(int first, int last) const {
  int64_t product = 1;
  for (int axis = first; axis < last; ++axis) product *= shape[axis];
  return product;
}

bool View::is_dense() const {
  return is_compact(*this, [](int position) { return position; });
}

bool View::is_channels_last() const {
  return rank >= 2 && is_compact(*this, [this](int position) {
           if (position == rank - 1) return 1;
           return position == 0 ? 0 : position + 1;
         });
}

}  // namespace millrace
