#include "minmax_plan.h"

#include <algorithm>
#include <cstdlib>

namespace millrace::histogram {
namespace {

Status describe(const MinmaxArgs& args, Columns& columns) {
  const View& samples = args.samples;
  const View& range = args.range;
  const int batch_rank = range.rank - 2;
  const bool has_points = samples.rank == range.rank;
  const int64_t dims = has_points ? samples.sizes().back() : 1;
  if (range.shape[batch_rank] != dims) {
    return invalid("range must end in [", dims, ", 2] for samples of shape ", samples.sizes(),
                   ", got ", range.sizes());
  }
  for (int axis = 0; axis < batch_rank; ++axis) {
    columns.batch.push(range.shape[axis], {samples.strides[axis], range.strides[axis]});
  }
  columns.rows = range.count(0, batch_rank);
  columns.n = samples.shape[batch_rank];
  columns.dims = dims;
  columns.point_stride = samples.strides[batch_rank];
  columns.dim_stride = has_points ? samples.strides[batch_rank + 1] : 1;
  columns.range_dim_stride = range.strides[batch_rank];
  columns.range_end_stride = range.strides[batch_rank + 1];
  return {};
}

// `multiprocessors` is 0 where rows must stay whole.
Teams form_teams(const Columns& columns, int element_bytes, int64_t multiprocessors) {
  Teams teams;
  // A team takes several dimensions if they are what lies side by side in memory.
  const bool is_banded = std::abs(columns.dim_stride) < std::abs(columns.point_stride);
  teams.bands = is_banded ? ceil_div(columns.dims, kWidestBand) : columns.dims;
  const int64_t width = ceil_div(columns.dims, teams.bands);
  teams.width = Divisor(width);
  teams.count = columns.rows * teams.bands;

  const int64_t rounds =
      ceil_div(columns.n, columns.point_stride == 1 ? kMinmaxWords * 16 / element_bytes
                                                    : minmax_samples(element_bytes));
  // Where teams are few, deeper ones cost nothing, and may save cutting rows into parts.
  const bool has_room = teams.count <= multiprocessors * kResidentMinmaxBlocks;
  const int least_rounds =
      columns.point_stride == 1 || has_room ? kLeastRounds : kLeastStridedRounds;
  const int64_t depth = std::clamp<int64_t>(rounds / least_rounds, 1, kMinmaxThreads / width);
  teams.depth_bits = static_cast<int>(std::bit_width(static_cast<u64>(depth))) - 1;
  const int64_t threads = width << teams.depth_bits;
  teams.per_block = static_cast<int>(kMinmaxThreads / threads);

  const int64_t rounds_each = rounds >> teams.depth_bits;
  if (rounds_each > kRoundsOfALaunch) {
    const int64_t resident =
        kResidentMinmaxBlocks * kMinmaxThreads / round_up(teams.per_block * threads, kWarpSize);
    const int64_t one_wave = multiprocessors * resident * teams.per_block;
    teams.parts = std::clamp<int64_t>(one_wave / teams.count, 1, rounds_each / kLeastRounds);
  }
  teams.count *= teams.parts;
  return teams;
}

ShortColumns number_short_columns(const MinmaxArgs& args, const Columns& columns,
                                  const Device& device) {
  const int64_t count = columns.rows * columns.dims;
  if (columns.n > longest_short_column(args.samples.element_bytes) || columns.batch.rank > 1 ||
      !args.range.is_dense() ||
      count < int64_t{device.multiprocessors} * kShortColumns * kMinmaxThreads ||
      count > std::numeric_limits<i32>::max())
    return {};
  return {static_cast<u32>(count), Divisor(columns.dims)};
}

// The columns of a dense [*batch, dims, parts, 2] array.
Columns columns_of_parts(Columns columns, int64_t parts) {
  columns.n = columns.dim_stride = 2 * parts;
  columns.point_stride = 1;
  int64_t stride = columns.dims * columns.n;
  for (int axis = columns.batch.rank - 1; axis >= 0; --axis) {
    columns.batch.strides[axis][0] = stride;
    stride *= columns.batch.sizes[axis];
  }
  return columns;
}

}  // namespace

Status make_plan(const MinmaxArgs& args, const Device& device, MinmaxPlan& plan) {
  const Columns& columns = plan.columns;
  MILLRACE_TRY(describe(args, plan.columns));
  if (!device.is_cuda || args.range.empty()) return {};
  plan.teams = form_teams(columns, args.samples.element_bytes, device.multiprocessors);
  if (ceil_div(plan.teams.count, plan.teams.per_block) > std::numeric_limits<i32>::max()) {
    return unsupported("range is too large for one launch, got ", args.range.sizes());
  }
  plan.short_columns = number_short_columns(args, columns, device);
  if (plan.teams.parts > 1) {
    plan.partials = plan.workspace.reserve<f64>(args.range.count() * plan.teams.parts);
    plan.partial_columns = columns_of_parts(columns, plan.teams.parts);
    plan.partial_teams = form_teams(plan.partial_columns, sizeof(f64), 0);
  }
  return {};
}

}  // namespace millrace::histogram
