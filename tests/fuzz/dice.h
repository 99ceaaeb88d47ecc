// The choices that make up a call.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <string_view>

namespace millrace::fuzz {

// Reads the fuzzer's bytes, then goes on at random, so that a short input is a whole call too.
class Dice {
 public:
  explicit Dice(std::string_view bytes)
      : bytes_(bytes), state_(std::hash<std::string_view>{}(bytes)) {}

  uint64_t below(uint64_t limit) {
    uint64_t value = 0;
    for (uint64_t rest = limit - 1; rest > 0; rest >>= 8) value = value << 8 | byte();
    return value % limit;
  }

  int64_t between(int64_t least, int64_t most) { return least + below(most - least + 1); }
  bool one_in(int odds) { return between(1, odds) == odds; }
  uint64_t bits() { return below(UINT64_MAX); }

  template <class Range>
  auto& among(Range& range) {
    return range[below(std::size(range))];
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  // For bulk data, which should not use up the fuzzer's bytes.
  Dice fork() { return Dice(bits()); }

 private:
  explicit Dice(uint64_t seed) : state_(seed) {}

  uint8_t byte() {
    if (used_ < bytes_.size()) return bytes_[used_++];
    state_ = state_ * 6364136223846793005 + 1442695040888963407;  // Knuth's generator
    return state_ >> 56;
  }

  std::string_view bytes_;
  size_t used_ = 0;
  uint64_t state_;
};

}  // namespace millrace::fuzz
