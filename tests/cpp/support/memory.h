// Memory on either device, between fences that show a stray write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace millrace::testing {

enum class Where : std::uint8_t { kCpu, kCuda };

// Every byte starts as this, which makes a NaN of any float type.
inline constexpr std::byte kPoison{0xff};

// Fails the current test, when it is destroyed, if anything was written just outside it.
//
// Under MILLRACE_TEST_BARE=1 there is no poison and no fence after the end, so that
// compute-sanitizer and ASan see stray reads and reads of what was never written.
class Memory {
 public:
  // `skew` is how many bytes past a 256-byte boundary the memory starts.
  Memory(Where where, std::size_t bytes, std::size_t skew = 0);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  [[nodiscard]] Where where() const { return where_; }
  [[nodiscard]] std::byte* data() const { return base_ + front_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  // These wait for the device.
  void write(std::size_t offset, const void* from, std::size_t bytes) const;
  void read(std::size_t offset, void* to, std::size_t bytes) const;
  void fill(std::byte value) const;
  // Writes `pattern` again and again from start to end, on the device itself: for huge tensors.
  void repeat(const void* pattern, std::size_t bytes) const;
  // Whether it still holds nothing but poison.
  [[nodiscard]] bool untouched() const;

 private:
  void copy(void* to, const void* from, std::size_t bytes) const;
  void set(std::byte* to, std::byte value, std::size_t bytes) const;
  [[nodiscard]] bool is_poison(const std::byte* from, std::size_t bytes) const;

  Where where_;
  std::size_t size_;
  std::size_t front_;
  std::size_t back_;
  std::byte* base_ = nullptr;
};

// Waits for all work on the device, and fails the current test if any of it failed.
void synchronize(Where where);

}  // namespace millrace::testing
