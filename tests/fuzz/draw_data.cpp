// Draws where a call's tensors lie, and what they hold.
#include <algorithm>
#include <cmath>

#include "call.h"
#include "kernels/core/element.h"

namespace millrace::fuzz {
namespace {

// They keep a run to about a millisecond.
constexpr double kMostElements = 1 << 12;
constexpr double kMostBytes = 1 << 17;

bool is_small(const Tensor& tensor) {
  return std::ranges::all_of(tensor.shape, [](int64_t size) { return size > 0; }) &&
         tensor.count() <= kMostElements && tensor.span() > 0 && tensor.span() <= kMostBytes;
}

void store(std::byte* to, const Tensor& tensor, double value) {
  const auto copy = [&](auto typed) {
    std::memcpy(to, &typed, std::min<size_t>(sizeof typed, tensor.element_bytes()));
  };
  const millrace_dtype dtype = tensor.descriptor.dtype;
  if (dtype.code == bench::kBfloatCode) return copy(narrow<bf16>(static_cast<f32>(value)));
  if (dtype.code != bench::kFloatCode) return copy(std::llround(value * 4));
  if (dtype.bits == 16) return copy(narrow<f16>(static_cast<f32>(value)));
  return dtype.bits == 32 ? copy(static_cast<f32>(value)) : copy(value);
}

// Any bits at all; a ramp, as edges and ranges need; or values that fall in and around an image.
void fill(Dice dice, const Tensor& tensor) {
  const int kind = dice.between(0, 5);
  double ramp = -1;
  for (const size_t offset : tensor.offsets()) {
    std::byte* element = &(*tensor.memory)[offset];
    if (kind == 0) {
      std::generate_n(element, tensor.element_bytes(), [&] { return std::byte(dice.below(256)); });
    } else if (kind < 4) {
      store(element, tensor, ramp += 0.125);
    } else if (kind == 4 || !dice.one_in(4)) {
      store(element, tensor, dice.between(-96, 96) / 64.0);
    } else {
      const double extreme =
          dice.pick<double>({NAN, INFINITY, 0x1p31, 0x1p63, 3e38, 1e308, 5e-324});
      store(element, tensor, dice.one_in(2) ? extreme : -extreme);
    }
  }
}

void allocate(Dice& dice, Call& call, Tensor& tensor) {
  tensor.memory = std::make_shared<Bytes>();
  if (dice.one_in(4)) tensor.skew = tensor.element_bytes();
  if (dice.one_in(64)) tensor.skew = dice.below(16);

  const Tensor* other = dice.one_in(48) ? &dice.among(call.tensors) : nullptr;
  if (!tensor.parameter->in_place.empty() && dice.one_in(4))
    other = call.find(tensor.parameter->in_place);
  if (other != nullptr && other->memory != nullptr) {
    tensor.memory = other->memory;
    tensor.skew = other->skew;
  }
  const size_t bytes = tensor.skew + static_cast<size_t>(tensor.span());
  *tensor.memory = Bytes(std::max(bytes, tensor.memory->size()), std::byte{0xa5});
}

void point(Dice& dice, size_t index, Tensor& tensor) {
  uintptr_t address = kNowhere + (index << 52);
  uint64_t offset = dice.pick<uint64_t>({0, 0, 0, 3, 1 << 20});
  if (tensor.memory != nullptr) {
    address = reinterpret_cast<uintptr_t>(tensor.memory->data()) + tensor.skew +
              static_cast<size_t>(tensor.bytes_below());
  } else if (dice.one_in(tensor.count() == 0 ? 2 : 16)) {
    address = offset + dice.pick<uintptr_t>({0, 0, 16, kNowhere * 2 - 16, -uintptr_t{16}});
    if (dice.one_in(4)) offset = dice.pick<uint64_t>({1ULL << 48, (1ULL << 48) + 16, -16ULL});
  }
  tensor.descriptor.data = std::bit_cast<void*>(address - offset);
  tensor.descriptor.byte_offset = offset;
}

}  // namespace

void draw_data(Dice& dice, Call& call) {
  for (Tensor& tensor : call.tensors) {
    if (is_small(tensor) && !dice.one_in(64)) allocate(dice, call, tensor);
  }
  for (size_t i = 0; i < call.tensors.size(); ++i) {
    point(dice, i, call.tensors[i]);
    if (!call.is_on_card()) fill(dice.fork(), call.tensors[i]);
  }
}

}  // namespace millrace::fuzz
