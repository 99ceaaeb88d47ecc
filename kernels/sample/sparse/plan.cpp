// Planning a sparse gradient.
#include "../plan.h"

#include <algorithm>
#include <bit>

namespace millrace::sample {

using namespace tuning;

namespace {

constexpr i64 kMostImageBytes = i64{1} << 31;
constexpr int kLineBytes = 128;
constexpr int kStaticBytes = 2048;  // of an owner's shared memory, and the system's

// That an owner keeps in registers, and that all of an image's can.
constexpr i64 held_terms(int element_bytes) {
  return i64{kSummingThreads} * terms_per_thread(element_bytes);
}
constexpr i64 most_terms(int element_bytes) {
  return held_terms(element_bytes) * (kOwnerCounters - 1);
}
static_assert(most_terms(2) <= 1 << 22, "a fixed-point sum of more could overflow");

bool has_few_terms(const Problem& problem, i64 terms, i64 elements) {
  const i64 allowance = problem.channels == 1 ? kExtraPlaneTerms / problem.batch : 0;
  const bool is_gatherable = problem.mode == SampleMode::kNearest && problem.channels > kChunk &&
                             volume(problem.target) >= kLeastImageParcels;
  const int percent =
      is_gatherable ? kMostGatherableTermsPercent : most_terms_percent(taps_of(problem.mode));
  return terms <= std::min(elements / 100 * percent + allowance, elements / 4);
}

i64 owners_at_once(const Device& device) { return i64{device.multiprocessors} * kResidentOwners; }

bool has_waves_of_owners(const Problem& problem, const Device& device, const SparsePlan& plan) {
  return i64{problem.batch} * plan.owners.value > owners_at_once(device);
}

// Batches reach every multiprocessor, and a second block on each too unless owners want that room.
// They are whole warps, so that those hold the same quads on any card.
void cut_batches(const Problem& problem, int element_bytes, const Device& device,
                 SparsePlan& plan) {
  const i64 quad = quad_terms(taps_of(problem.mode));
  const i64 fewest = ceil_div(plan.terms, kTermSortingThreads * terms_per_thread(element_bytes));
  const i64 blocks = has_waves_of_owners(problem, device, plan)
                         ? std::max<i64>(fewest * problem.batch, device.multiprocessors)
                         : round_up(fewest * problem.batch, device.multiprocessors);
  const i64 even = blocks / problem.batch;
  const i64 terms =
      std::max(round_up(ceil_div(plan.terms, even), quad * kWarpSize), quad * kTermSortingThreads);
  plan.batch_terms = static_cast<u32>(terms);
  plan.batches = Divisor(ceil_div(plan.terms, terms));
}

void deal_stripes(const Problem& problem, int element_bytes, const Device& device,
                  SparsePlan& plan) {
  const i64 stripes = ceil_div(i64{plan.image_bytes} + kLineBytes - element_bytes, kStripeBytes);
  const i64 held = held_terms(element_bytes);
  i64 wanted = std::max({ceil_div(stripes, kOwnerStripes),
                         ceil_div(i64{plan.terms} * 100, held * kHeldTermsPercent),
                         ceil_div(i64{device.multiprocessors} * kLeastOwners, problem.batch)});
  // An owner takes about as long whatever its share, so a last wave might as well be full.
  if (const i64 wave = owners_at_once(device); wanted * problem.batch > wave)
    wanted = std::max(wanted, round_up(wanted * problem.batch, wave) / problem.batch - 1);
  // With an odd count, a column of a wide image does not fall to a few of them.
  const i64 owners = std::min<i64>(std::min(wanted, stripes) | 1, kOwnerCounters - 1);
  plan.owners = Divisor(owners);
  plan.counter_bits =
      std::bit_width(static_cast<u32>(std::min<i64>((kOwnerCounters - 1) / owners, kWarpSize))) - 1;
  plan.turns = static_cast<u32>(ceil_div(stripes, owners));
  plan.stripes_in_flight = plan.turns <= kMostEarlyStripes ? kStripesInFlight : 0;
}

void lay_out_owner(int element_bytes, SparsePlan& plan) {
  const u32 cell_words = 1 + sum_words(element_bytes == 8 ? DType::kF64 : DType::kF32);
  plan.marks = plan.turns * (kStripeBytes / element_bytes / 32) + 1;
  plan.cells = static_cast<u32>(held_terms(element_bytes) * kCellsPercent / 100);
  plan.cells_offset =
      round_up(plan.marks * sizeof(Marks) + plan.batches.value * sizeof(Segment), 16);
  plan.shared_bytes = plan.cells_offset + round_up(plan.cells * cell_words * sizeof(u32), 16);
}

}  // namespace

std::optional<SparsePlan> plan_sparse(const Problem& problem, const View& grad_input,
                                      const Device& device, Workspace& workspace) {
  const int bytes = grad_input.element_bytes;
  const i64 points = volume(problem.target);
  const i64 elements = grad_input.count() / problem.batch;
  if (!grad_input.is_dense() && !grad_input.is_channels_last()) return std::nullopt;
  if (points > most_terms(bytes) || elements > kMostImageBytes / bytes) return std::nullopt;
  const i64 terms = points * problem.channels * tap_count(problem.rank, taps_of(problem.mode));
  if (terms > most_terms(bytes) || !has_few_terms(problem, terms, elements)) return std::nullopt;

  SparsePlan plan;
  plan.image_bytes = static_cast<u32>(elements * bytes);
  plan.points = Divisor(points);
  plan.terms = static_cast<u32>(terms);
  deal_stripes(problem, bytes, device, plan);
  cut_batches(problem, bytes, device, plan);
  lay_out_owner(bytes, plan);
  const i64 batches = i64{problem.batch} * plan.batches.value;
  if (plan.turns * (kStripeBytes / bytes) > 1U << kPlaceBits ||
      i64{plan.shared_bytes} + kStaticBytes > device.shared_bytes_per_block ||
      std::max(batches, i64{problem.batch} * plan.owners.value) > kMaxGrid)
    return std::nullopt;

  if (has_waves_of_owners(problem, device, plan))
    plan.room_bytes = kResidentOwners * (static_cast<int>(plan.shared_bytes) + kStaticBytes);
  plan.sorted = workspace.reserve(problem.batch * terms * 2 * std::max(bytes, 4));
  plan.starts = workspace.reserve<u16>(batches * (plan.owners.value + 1));
  return plan;
}

}  // namespace millrace::sample
