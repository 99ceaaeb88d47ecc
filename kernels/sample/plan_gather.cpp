// Planning the kernels that read images: patches of points, and planes held in shared memory.
#include <algorithm>
#include <bit>

#include "planners.h"

namespace millrace::sample {

using namespace tuning;

namespace {

int ceil_log2(i64 n) {
  return static_cast<int>(std::bit_width(static_cast<u64>(std::max<i64>(n, 1) - 1)));
}

bool has_adjacent_channels(const View& images) {
  return images.shape[1] > 1 && images.strides[1] == 1;
}

i64 chunks_of(const Problem& problem) { return std::max(ceil_div(problem.channels, kChunk), 1); }

int warp_row_bits_for(const View& images) {
  return images.element_bytes == 8 ? kShortWarpRowBits : kWarpRowBits;
}

// Up to `most` bits for an axis, but fewer while the last patch would waste over an eighth of it.
int fitting_bits(int size, int least, int most) {
  int bits = std::min(most, ceil_log2(size));
  while (bits > least && round_up(i64{size}, 1 << bits) > size + size / 8) --bits;
  return bits;
}

// What sets one gathering kernel's patches apart from another's.
struct PatchRules {
  int lane_bits;
  int flat_row_bits;
  int warp_row_bits;
  int most_steps;
  bool may_split_channels;
};

// Spends the bits of a thread's index that the lanes leave.
void shape_patch(const Problem& problem, const PatchRules& rules, Patches& patches) {
  int left = kPatchBits - patches.lane_bits;
  const bool has_long_rows = problem.rank == 2 && patches.lane_bits == 0;
  const int row_bits =
      has_long_rows ? rules.flat_row_bits : kVolumeRowBits - patches.lane_bits / 2 * 2;
  patches.bits[0] = fitting_bits(problem.target[0], 3, std::min(row_bits, left));
  left -= patches.bits[0];
  patches.bits[1] = std::min(left, ceil_log2(problem.target[1]));
  left -= patches.bits[1];
  for (const int a : {2, 0}) {
    const int more = std::min(left, ceil_log2(problem.target[a]) - patches.bits[a]);
    patches.bits[a] += more;
    left -= more;
  }
  patches.image_bits = left;
  patches.low_x_bits = std::min(patches.bits[0], rules.warp_row_bits);
}

Status plan_patches(const Problem& problem, const Device& device, const PatchRules& rules,
                    Patches& patches) {
  const int lane_bits = patches.lane_bits = rules.lane_bits;
  shape_patch(problem, rules, patches);
  std::array<i64, 3> counts{};
  for (int a = 0; a < 3; ++a) counts[a] = ceil_div(i64{problem.target[a]}, 1 << patches.bits[a]);
  const i64 images = ceil_div(problem.batch, 1 << patches.image_bits);
  const i64 count = images * counts[0] * counts[1] * counts[2];
  const i64 wanted = i64{device.multiprocessors} * kBlocksToFill;

  // Steps come first, as they reuse rows in the cache; then channels are split to make up the
  // blocks.
  const i64 rounds = ceil_div(chunks_of(problem), 1 << lane_bits);
  const bool is_tiny = count * rounds < wanted;
  const i64 most_splits =
      !rules.may_split_channels ? 1 : std::max<i64>(rounds / (is_tiny ? 1 : kLeastRounds), 1);
  i64& outermost = counts[problem.rank - 1];
  // A thread with several rounds has less need of steps to spread its start.
  const i64 least_blocks = rounds > 1 ? wanted : i64{device.multiprocessors} * kBlocksToStep;
  const i64 affordable = count * most_splits / least_blocks;
  patches.steps =
      static_cast<int>(std::clamp<i64>(std::min(affordable, outermost), 1, rules.most_steps));
  outermost = ceil_div(outermost, patches.steps);
  patches.step = 1 << patches.bits[problem.rank - 1];
  patches.round_channels = kChunk << lane_bits;

  const i64 patch_count = images * counts[0] * counts[1] * counts[2];
  const i64 splits = std::clamp<i64>(ceil_div(wanted, patch_count), 1, most_splits);
  patches.group_channels = static_cast<int>(ceil_div(rounds, splits) * kChunk << lane_bits);
  const i64 groups = std::max<i64>(ceil_div(i64{problem.channels}, patches.group_channels), 1);
  patches.blocks = patch_count * groups;
  MILLRACE_TRY(check_blocks(patches.blocks));
  patches.groups = Divisor(groups);
  for (int a = 0; a < 3; ++a) patches.counts[a] = Divisor(counts[a]);
  return {};
}

}  // namespace

int lane_bits_for(const Problem& problem, const View& images) {
  if (!has_adjacent_channels(images)) return 0;
  const i64 lanes = kLaneGroupBytes / (kChunk * images.element_bytes);
  return ceil_log2(std::min(chunks_of(problem), lanes));
}

bool is_oversampled(const Problem& problem, const View& images) {
  return problem.rank == 2 && !has_adjacent_channels(images) &&
         volume(problem.target) >= kResidentDensity * volume(problem.source);
}

Status plan_forward_patches(const Problem& problem, const View& input, bool is_affine,
                            const Device& device, Patches& patches) {
  PatchRules rules{.lane_bits = lane_bits_for(problem, input),
                   .flat_row_bits = problem.channels <= kChunk ? kThinRowBits : kFlatRowBits,
                   .warp_row_bits = warp_row_bits_for(input),
                   .most_steps = kMaxSteps,
                   .may_split_channels = true};
  if (is_affine) {
    rules.flat_row_bits = kFlatRowBits;
    rules.warp_row_bits = kShortWarpRowBits;
    rules.most_steps = kMaxAffineSteps;
  }
  return plan_patches(problem, device, rules, patches);
}

Status plan_backward_patches(const Problem& problem, const View& input, const Device& device,
                             Patches& patches) {
  // A point's channels are summed within a warp, so few points are spread over more lanes.
  const i64 points = problem.batch * volume(problem.target);
  const i64 resident_threads = i64{device.multiprocessors} * device.threads_per_multiprocessor;
  const i64 spread = std::min({resident_threads / (4 * points), chunks_of(problem), i64{32}});
  const PatchRules rules{.lane_bits = std::max(lane_bits_for(problem, input), ceil_log2(spread)),
                         .flat_row_bits = kFlatRowBits,
                         .warp_row_bits = warp_row_bits_for(input),
                         .most_steps = kMaxSteps,
                         .may_split_channels = false};
  return plan_patches(problem, device, rules, patches);
}

Residence plan_residence(const Problem& problem, const View& input, const Device& device,
                         bool blocks_per_group) {
  const i64 pixels = volume(problem.source);
  const i64 points = volume(problem.target);
  if (problem.mode != SampleMode::kLinear || !is_oversampled(problem, input) ||
      problem.channels == 0 || points > kMaxPoints) {
    return {};
  }
  const i64 fitting = device.shared_bytes_per_block / (pixels * input.element_bytes);
  const i64 channels = std::min<i64>({fitting, problem.channels, kChunk});
  if (channels == 0) return {};

  const i64 groups = ceil_div(problem.channels, channels);
  const i64 units = problem.batch * (blocks_per_group ? groups : 1);
  const i64 wanted = i64{device.multiprocessors} * (blocks_per_group ? 4 : 1);
  const i64 parts = std::max<i64>(wanted / units, 1);
  const i64 part_points = ceil_div(points, parts);
  const bool pays = 2 * part_points >= pixels && part_points >= 4 * i64{kResidentThreads};
  if (!pays || units * parts > kMaxGrid) return {};
  return {static_cast<int>(channels), static_cast<int>(groups), static_cast<int>(parts),
          static_cast<int>(part_points)};
}

}  // namespace millrace::sample
