#include "cpu_runs.h"

namespace millrace::sample {

Run::Run(const Problem& problem, i64 number) : extent(problem.target) {
  const auto [width, height, depth] = extent;
  const i64 first = number % runs_per_image(problem) * kRunLength;
  image = static_cast<int>(number / runs_per_image(problem));
  length = static_cast<int>(std::min<i64>(kRunLength, volume(extent) - first));
  auto x = static_cast<int>(first % width);
  auto y = static_cast<int>(first / width % height);
  auto z = static_cast<int>(first / width / height);
  for (int begin = 0; begin < length; x = 0) {
    const int end = std::min(length, begin + width - x);
    for (int i = begin; i < end; ++i) {
      indices[0][i] = x + i - begin;
      indices[1][i] = y;
      indices[2][i] = z;
    }
    begin = end;
    if (++y < height) continue;
    y = 0;
    ++z;
  }
}

}  // namespace millrace::sample
