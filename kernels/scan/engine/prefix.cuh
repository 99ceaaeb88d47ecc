// Turns the totals of a tile's runs into their prefixes, looking back over earlier tiles.
//
// A team of 2^k lanes serves each line. The tiles of a line are the leaves of a fixed tree of that
// radix. Every tile posts its total; the last tile of a group of siblings also posts the group's,
// one level up. A tile's prefix is then, on each level, the siblings before its ancestor: one entry
// for each lane. Unlike the usual decoupled look-back, which stops at whichever prefix happens to
// be ready, this always combines the same values in the same order, and no chain of waits is longer
// than the tree is deep.
#pragma once

#include "../../core/launch.cuh"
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
template <class Value>
MILLRACE_DEVICE void post(uint64_t* entry, const Value& value) {
  const Packets<Value> packets(value);
  MILLRACE_UNROLL
  for (int i = 0; i < Packets<Value>::kCount; ++i) {
    const uint64_t word = uint64_t{1} << 32 | packets.parts[i];
    asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(entry + i), "l"(word) : "memory");
  }
}

template <class Value>
MILLRACE_DEVICE Value await(const uint64_t* entry) {
  Packets<Value> packets;
  for (u32 posted = 0; posted == 0;) {
    posted = 1;
    MILLRACE_UNROLL
    for (int i = 0; i < Packets<Value>::kCount; ++i) {
      uint64_t word;
      asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(word) : "l"(entry + i) : "memory");
      packets.parts[i] = static_cast<u32>(word);
      posted &= static_cast<u32>(word >> 32);
    }
  }
  return packets.value();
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

// Posts the `total` of a line's tile number `link`, and returns the total of the tiles before it.
// `tree` holds the line's entries level by level, and is null for a team without a line.
template <class Op, class Value>
MILLRACE_DEVICE Value look_back(const Op& op, const Team& team, uint64_t* tree, int link, int links,
                                Value total) {
  constexpr int64_t kPackets = Packets<Value>::kCount;
  Value prefix = op.identity();
  bool is_last = true;  // whether this tile ends the subtree `node`, whose total it then has
  int node = link;
  int64_t level = 0;
  // Nobody reads the last node of a level, so it has no entry.
#pragma unroll 1
  for (int entries = links - 1; entries > 0; entries >>= team.bits) {
    const int siblings = node & (team.size - 1);
    if (tree != nullptr && is_last && node < entries && team.lane == 0) {
      post(tree + (level + node) * kPackets, total);
    }
    is_last = is_last && siblings == team.size - 1;
    if (siblings > 0) {
      Value sibling = op.identity();
      if (tree != nullptr && team.lane < siblings) {
        sibling = await<Value>(tree + (level + node - siblings + team.lane) * kPackets);
      }
      const Value earlier = team.from_lane(siblings - 1, team.inclusive_scan(op, sibling));
      prefix = op.combine(earlier, prefix);
      total = op.combine(earlier, total);
    }
    level += entries;
    node >>= team.bits;
  }
  return prefix;
}

// Replaces each run's total, at totals[line * runs_per_line + run], by the total of all before it.
template <class Op, class Value>
MILLRACE_DEVICE void find_prefixes(const Op& op, const Tiling& tiling, uint64_t* board,
                                   int64_t chain, int link, Value* totals) {
  const Team team(tiling.team_bits);
  if ((thread_index() & -kWarpSize) >> team.bits >= tiling.lines()) return;
  const int line = thread_index() >> team.bits;
  const bool has_line = line < tiling.lines();

  // Each lane folds a few consecutive runs.
  const int runs = has_line ? static_cast<int>(tiling.runs_per_line.value) : 0;
  const int share = (runs + team.size - 1) >> team.bits;
  Value* const begin = totals + line * runs + min(team.lane * share, runs);
  Value* const end = totals + line * runs + min((team.lane + 1) * share, runs);
  Value folded = op.identity();
#pragma unroll 1
  for (Value* run = begin; run < end; ++run) folded = op.combine(folded, *run);
  folded = team.inclusive_scan(op, folded);

  Value prefix = team.from_lane(team.lane - 1, folded);
  if (team.lane == 0) prefix = op.identity();
  if (tiling.is_chained()) {
    const int64_t first = (chain * tiling.lines() + line) * tiling.totals_per_line;
    uint64_t* tree = has_line ? board + kTicketWords + first * Packets<Value>::kCount : nullptr;
    const Value total = team.from_lane(team.size - 1, folded);
    const int links = static_cast<int>(tiling.tiles.along.value);
    prefix = op.combine(look_back(op, team, tree, link, links, total), prefix);
  }

#pragma unroll 1
  for (Value* run = begin; run < end; ++run) {
    const Value total = *run;
    *run = prefix;
    prefix = op.combine(prefix, total);
  }
}

}  // namespace millrace::scan
