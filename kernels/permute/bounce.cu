// Transposes a matrix that is not square in place, by way of a spare copy.
//
// The result is written in bands of rows, each of which overwrites a few more rows of the input.
// Only the columns that are still wanted of those rows are saved, and the rows after them are read
// where they lie. With b bands, that copies (b + 1) / 2b of the matrix.
#include <algorithm>
#include <cmath>

#include "kernels.h"
#include "tuning.h"

namespace millrace::permute {
namespace {

struct Range {
  int64_t begin;
  int64_t end;
};

// The strides of an input's rows and columns, in elements.
struct Steps {
  int64_t row;
  int64_t col;
};

// A band saves less the more there are, and each costs the same few launches.
int64_t count_bands(int64_t bytes) {
  const double best = std::sqrt(static_cast<double>(bytes) / kBytesOfOneBand);
  return std::clamp<int64_t>(static_cast<int64_t>(best), 1, kMostBands);
}

}  // namespace

Status bounce(const View& matrix, std::byte* spare, const Context& context) {
  const int64_t rows = matrix.shape[0];
  const int64_t cols = matrix.shape[1];
  const int bytes = matrix.element_bytes;
  auto* const data = matrix.as<std::byte>();
  const auto move = [&](Range down, Range across, const std::byte* from, std::byte* to,
                        Steps steps) {
    if (down.begin == down.end || across.begin == across.end) return Status{};
    CopyBuilder builder(bytes);
    builder.add_axis(down.end - down.begin, cols, steps.row);
    builder.add_axis(across.end - across.begin, 1, steps.col);
    builder.skip_input(down.begin * cols + across.begin);
    to += (down.begin * steps.row + across.begin * steps.col) * bytes;
    return copy_on_cuda(make_transfer(builder.finish(), from, to), context);
  };

  const int64_t bands = count_bands(rows * cols * bytes);
  Range band{0, 0};  // of the input's columns
  Range overwritten{0, 0};
  for (int64_t number = 1; number <= bands; ++number) {
    band = {band.end, std::min(round_up(cols * number / bands, kBandUnit), cols)};
    overwritten = {overwritten.end,
                   std::min(round_up(ceil_div(band.end * rows, cols), kBandUnit), rows)};
    MILLRACE_TRY(move(overwritten, {band.begin, cols}, data, spare, {cols, 1}));
    MILLRACE_TRY(move({0, overwritten.end}, band, spare, data, {1, rows}));
    MILLRACE_TRY(move({overwritten.end, rows}, band, data, data, {1, rows}));
  }
  return {};
}

}  // namespace millrace::permute
