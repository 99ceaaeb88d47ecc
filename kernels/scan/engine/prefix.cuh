// Turns the totals of a tile's runs into their prefixes, looking back over earlier tiles.
//
// A team of 2^k lanes serves each line. The tiles of a line are the leaves of a fixed tree with a
// large radix. A tile posts its total, or if it is the last of a group of siblings, the group's,
// one level up. A tile's prefix is then, on each level, the siblings before its ancestor:
// a few entries for each lane. Unlike the usual decoupled look-back, which stops at whichever
// prefix happens to be ready, this always combines the same values in the same order, and no chain
// of waits is longer than the tree is deep.
#pragma once

#include "transfer.cuh"

namespace millrace::scan {

template <class Value>
struct Packets {
  static constexpr int kCount = packets_for(sizeof(Value));

  u32 parts[kCount]{};

  Packets() = default;
  MILLRACE_DEVICE explicit Packets(const Value& value) { memcpy(parts, &value, sizeof value); }

  [[nodiscard]] MILLRACE_DEVICE Value value() const {
    Value value;
    memcpy(&value, parts, sizeof value);
    return value;
  }
};

// Each packet carries its own flag, so no fence is needed.
inline constexpr uint64_t kPosted = uint64_t{1} << 32;

template <class Value>
MILLRACE_DEVICE void post(uint64_t* entry, const Value& value) {
  const Packets<Value> packets(value);
  MILLRACE_UNROLL
  for (int i = 0; i < Packets<Value>::kCount; ++i) {
    const uint64_t word = kPosted | packets.parts[i];
    asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(entry + i), "l"(word) : "memory");
  }
}

// Waits for `count` entries, `stride` words apart, all at once, and combines them.
template <class Op, class Value = typename Op::Value>
MILLRACE_DEVICE Value await(const Op& op, const uint64_t* first, int stride, int count) {
  constexpr int kEntries = most_awaited(sizeof(Value));
  constexpr int kPackets = Packets<Value>::kCount;
  uint64_t words[kEntries * kPackets];
  MILLRACE_UNROLL
  for (int i = 0; i < kEntries * kPackets; ++i) words[i] = i / kPackets < count ? 0 : kPosted;
  for (uint64_t all = 0; (all & kPosted) == 0;) {
    MILLRACE_UNROLL
    for (int i = 0; i < kEntries * kPackets; ++i) {
      if ((words[i] & kPosted) != 0) continue;
      const uint64_t* word = first + (i / kPackets * stride + i % kPackets);
      asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(words[i]) : "l"(word) : "memory");
    }
    all = kPosted;
    MILLRACE_UNROLL
    for (const uint64_t word : words) all &= word;
  }

  Value total = op.identity();
  MILLRACE_UNROLL
  for (int entry = 0; entry < kEntries; ++entry) {
    Packets<Value> packets;
    MILLRACE_UNROLL
    for (int i = 0; i < kPackets; ++i)
      packets.parts[i] = static_cast<u32>(words[entry * kPackets + i]);
    if (entry < count) total = entry == 0 ? packets.value() : op.combine(total, packets.value());
  }
  return total;
}

// Neighbouring lanes of a warp. All of the warp's teams must call these functions together.
struct Team {
  int bits;
  int size;
  int lane;

  MILLRACE_DEVICE explicit Team(int bits)
      : bits(bits), size(1 << bits), lane(thread_index() & (size - 1)) {}

  template <class Value>
  [[nodiscard]] MILLRACE_DEVICE Value from_lane(int source, const Value& value) const {
    Packets<Value> packets(value);
    MILLRACE_UNROLL
    for (u32& part : packets.parts) part = __shfl_sync(kFullWarp, part, source, size);
    return packets.value();
  }

  template <class Op, class Value>
  [[nodiscard]] MILLRACE_DEVICE Value inclusive_scan(const Op& op, Value value) const {
#pragma unroll 1
    for (int distance = 1; distance < size; distance *= 2) {
      const Value earlier = from_lane(lane - distance, value);
      if (lane >= distance) value = op.combine(earlier, value);
    }
    return value;
  }
};

// Shares the `total` of a line's tile number `link`, and returns the total of the tiles before it.
// `tree` holds the line's entries level by level, interleaved with those of the tile's other lines.
// It is null for a team without a line.
template <class Op, class Value>
MILLRACE_DEVICE Value look_back(const Op& op, const Tiling& tiling, const Team& team,
                                uint64_t* tree, int link, Value total) {
  const int stride = tiling.lines() * Packets<Value>::kCount;
  const int last_sibling = (1 << tiling.radix_bits) - 1;
  const int share = 1 << (tiling.radix_bits - team.bits);
  Value prefix = op.identity();
  bool ends_node = true;  // whether this is the last tile below `node`, and so has its total
  int node = link;
  // Nobody reads the last node of a group or of a level, so those have no entries.
  int64_t level = 0;
#pragma unroll 1
  for (int last = static_cast<int>(tiling.tiles.along.value) - 1; last > 0;) {
    const int siblings = node & last_sibling;
    const int64_t entry = level + node - (node >> tiling.radix_bits);
    if (tree != nullptr && ends_node && siblings != last_sibling && node < last && team.lane == 0)
      post(tree + entry * stride, total);
    ends_node = ends_node && siblings == last_sibling;
    level += last - (last >> tiling.radix_bits);
    last >>= tiling.radix_bits;
    node >>= tiling.radix_bits;
    if (siblings == 0) continue;

    const int first = team.lane * share;
    const Value mine = await(op, tree + (entry - siblings + first) * stride, stride,
                             tree == nullptr ? 0 : min(siblings - first, share));
    const Value earlier = team.from_lane(team.size - 1, team.inclusive_scan(op, mine));
    prefix = op.combine(earlier, prefix);
    total = op.combine(earlier, total);
  }
  return prefix;
}

// Two arrays at the start of shared memory. Each lane of a team takes a few consecutive runs, and a
// run's prefix is that of its lane combined with its own within the lane.
template <class Op, class Value = typename Op::Value>
class Prefixes {
 public:
  MILLRACE_DEVICE explicit Prefixes(const Tiling& tiling) : tiling_(tiling) {}

  MILLRACE_DEVICE void set_total(int line, int run, const Value& total) const {
    of_runs(line)[run] = total;
  }

  // The whole block calls this, once every total is set.
  MILLRACE_DEVICE void find(const Op& op, uint64_t* board, int64_t chain, int link) const {
    const Team team(tiling_.team_bits);
    if ((thread_index() & -kWarpSize) >> team.bits >= tiling_.lines()) return;
    const int line = thread_index() >> team.bits;
    const bool has_line = line < tiling_.lines();

    const int share = static_cast<int>(tiling_.runs_per_lane.value);
    const int first = team.lane * share;
    const int count =
        has_line ? min(static_cast<int>(tiling_.runs_per_line.value) - first, share) : 0;
    const Value through_lane = team.inclusive_scan(op, rake(op, of_runs(line) + first, count));
    Value prefix = team.from_lane(team.lane - 1, through_lane);
    if (team.lane == 0) prefix = op.identity();

    if (tiling_.is_chained()) {
      const int64_t entry = chain * tiling_.totals_per_line * tiling_.lines() + line;
      uint64_t* tree = has_line ? board + kTicketWords + entry * Packets<Value>::kCount : nullptr;
      const Value total = team.from_lane(team.size - 1, through_lane);
      prefix = op.combine(look_back(op, tiling_, team, tree, link, total), prefix);
    }
    of_lanes()[thread_index()] = prefix;
  }

  [[nodiscard]] MILLRACE_DEVICE Value before(const Op& op, int line, int run) const {
    const int lane = static_cast<int>(tiling_.runs_per_lane.divide(run));
    return op.combine(of_lanes()[(line << tiling_.team_bits) + lane], of_runs(line)[run]);
  }

 private:
  // Scans `values` exclusively, in place, and returns their total.
  MILLRACE_DEVICE static Value rake(const Op& op, Value* values, int count) {
    constexpr int kBatch = kIsCheap<Op> ? 3 : 1;
    Value total = op.identity();
#pragma unroll 1
    for (int first = 0; first < count; first += kBatch) {
      Value batch[kBatch];
      MILLRACE_UNROLL
      for (int i = 0; i < kBatch; ++i)
        batch[i] = first + i < count ? values[first + i] : op.identity();
      MILLRACE_UNROLL
      for (int i = 0; i < kBatch; ++i) {
        if (first + i < count) values[first + i] = total;
        total = op.combine(total, batch[i]);
      }
    }
    return total;
  }

  [[nodiscard]] MILLRACE_DEVICE static Value* of_lanes() { return dynamic_shared<Value>(); }

  [[nodiscard]] MILLRACE_DEVICE Value* of_runs(int line) const {
    return of_lanes() + block_threads() + line * static_cast<int>(tiling_.runs_per_line.value);
  }

  const Tiling& tiling_;
};

}  // namespace millrace::scan
