// Draws a call's descriptors and structs from the spec's tables.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "call.h"
#include "cards.h"

namespace millrace::fuzz {
namespace {

using bench::ShapeItem;

// Next to a power of two, where counters overflow and limits lie, or anywhere below one.
int64_t large(Dice& dice, int most_bits) {
  const uint64_t power = uint64_t{1} << dice.between(1, most_bits);
  return static_cast<int64_t>(dice.one_in(2) ? power + dice.between(-1, 1) : dice.below(power) + 1);
}

int64_t wild(Dice& dice) {
  const uint64_t magnitude = dice.one_in(2) ? dice.below(40) : large(dice, 63);
  return static_cast<int64_t>(dice.one_in(3) ? -magnitude : magnitude);
}

int32_t wild32(Dice& dice) {
  if (dice.one_in(4)) return dice.pick({INT32_MIN, INT32_MAX});
  return static_cast<int32_t>(wild(dice));
}

double real(Dice& dice) {
  using Limits = std::numeric_limits<double>;
  if (!dice.one_in(4)) return dice.between(1, 48) / dice.pick({8.0, 3.0, 50.0});
  const double magnitude = dice.one_in(2)
                               ? std::ldexp(dice.between(1, 9), dice.between(-130, 130))
                               : dice.pick({0.0, Limits::denorm_min(), Limits::min(), Limits::max(),
                                            Limits::infinity(), 0.0 + NAN});
  return dice.one_in(4) ? -magnitude : magnitude;
}

std::vector<int> shuffled(Dice& dice, size_t count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = count; i > 1; --i) std::swap(order[i - 1], order[dice.below(i)]);
  return order;
}

class Drawer {
 public:
  Drawer(Dice& dice, const Op& op) : dice_(dice), op_(op) {}

  Call draw(bool for_card) {
    call_.op = &op_;
    draw_exec(for_card);
    draw_symbols();
    draw_options();
    relate();
    draw_tensors();
    while (dice_.one_in(4)) spoil();
    return std::move(call_);
  }

 private:
  void draw_exec(bool for_card) {
    millrace_exec exec = MILLRACE_EXEC_INIT;
    exec.threads = dice_.pick({1, 1, 1, 2, 3, 7});
    if (for_card) device_ = {MILLRACE_DEVICE_CUDA, static_cast<int>(dice_.below(kCards.size()))};
    if (dice_.one_in(2)) exec.device = device_;
    call_.exec = {Bytes(sizeof exec), sizeof exec};
    call_.exec.set(0, exec);
  }

  // A card's planner changes its mind at sizes that are too large to run.
  void draw_symbols() {
    int bits = device_.type == MILLRACE_DEVICE_CUDA || dice_.one_in(6) ? dice_.between(8, 52) : 9;
    std::vector<int64_t*> sizes;
    for (const bench::Symbol& symbol : op_.symbols) {
      size_t rank =
          symbol.may_be_empty ? dice_.pick({0, 0, 1, 1, 2}) : dice_.pick({1, 2, 2, 2, 3, 3});
      if (dice_.one_in(12)) rank = dice_.below(dice_.pick({9, 9, 34}));
      if (symbol.rank_owner != symbol.name) rank = symbols_.at(symbol.rank_owner).size();
      Sizes& run = symbols_[symbol.name] = Sizes(symbol.is_run ? rank : 1);
      for (int64_t& size : run) sizes.push_back(&size);
      if (symbol.is_run) last_rank_ = rank;
      if (symbol.rank_is_axis) axis_ = rank;
    }
    int64_t before = 1;
    for (const int index : shuffled(dice_, sizes.size())) {
      int64_t size = dice_.between(1, sizes.size() > 10 ? 2 : 5);
      if (bits > 0 && dice_.one_in(2)) size = large(dice_, bits);
      if (dice_.one_in(8)) size = before * dice_.between(1, 2);
      if (dice_.one_in(32)) size = 0;
      bits -= std::bit_width<uint64_t>(size / 2);
      before = *sizes[index] = size;
    }
  }

  void draw_options() {
    Growing& options = call_.options = {Bytes(op_.options_bytes), op_.options_bytes};
    const size_t items = dice_.one_in(3) ? 0 : last_rank_;
    for (const OptionField& field : op_.fields) {
      if (field.kind == OptionField::kBool) {
        options.set<int32_t>(field.offset, dice_.one_in(3));
      } else if (field.kind == OptionField::kEnum) {
        options.set(field.offset, dice_.among(field.constants).value);
      } else if (field.kind == OptionField::kAxis) {
        options.set<int32_t>(field.offset, dice_.one_in(3) ? -1 - last_rank_ : axis_);
      } else {
        const size_t count = field.kind == OptionField::kList ? std::min(items, field.capacity) : 1;
        if (field.kind == OptionField::kList) options.set<int32_t>(field.count_offset, count);
        for (size_t i = 0; i < count; ++i) draw_number(field, i);
      }
    }
  }

  void draw_number(const OptionField& field, size_t index) {
    const int64_t integer = dice_.one_in(4) ? wild(dice_) : dice_.between(-2, 2);
    if (field.scalar == "f64") {
      const double sign = field.name == "lower" && !dice_.one_in(8) ? -1 : 1;
      call_.options.set(field.offset + 8 * index, sign * real(dice_));
    } else if (field.scalar == "i64") {
      call_.options.set(field.offset + 8 * index, integer);
    } else {
      call_.options.set(field.offset + 4 * index, static_cast<int32_t>(integer));
    }
  }

  // The rules that the spec's shapes cannot state, and that chance would seldom meet.
  void relate() {
    if (dice_.one_in(8)) return;
    if (op_.name == "permute") relate_permutation();
    if (symbols_.contains("E")) relate_bins();
    if (op_.name == "minmax")
      symbols_["D"][0] = symbols_["point"].empty() ? 1 : symbols_["point"][0];
    if (op_.name == "transpose_in_place" && dice_.one_in(3)) symbols_["rows"] = symbols_["cols"];
  }

  void relate_permutation() {
    const OptionField& perm = op_.fields[0];
    const Sizes& source = symbols_["source"];
    const std::vector<int> order = shuffled(dice_, std::min(source.size(), perm.capacity));
    call_.options.set<int32_t>(perm.count_offset, order.size());
    for (size_t axis = 0; axis < order.size(); ++axis) {
      call_.options.set<int32_t>(perm.offset + 4 * axis, order[axis]);
      symbols_["target"][axis] = source[order[axis]];
    }
  }

  void relate_bins() {
    const Sizes& bins = symbols_["bins"];
    symbols_["E"] = {std::accumulate(bins.begin(), bins.end(), std::ssize(bins))};
    const std::string_view source = dice_.pick({"bounds", "range", "edges"});
    is_given_["range"] = source == "range";
    is_given_["edges"] = source == "edges";
    // The bounds are all that follows struct_size and accumulate.
    if (source != "bounds")
      std::ranges::fill(std::span(call_.options.known).subspan(8), std::byte{});
  }

  void draw_tensors() {
    const bench::Combination& dtypes = dice_.among(op_.combinations);
    const auto lane_bits = dice_.pick({8, 16, 32, 64, 128});
    for (size_t i = 0; i < op_.parameters.size(); ++i) {
      const bench::Parameter& parameter = op_.parameters[i];
      const bool is_given = is_given_.try_emplace(parameter.name, dice_.one_in(2)).first->second;
      if (parameter.optional && (dtypes[i].empty() || !is_given)) continue;
      Tensor& tensor = call_.tensors.emplace_back(&parameter);
      for (const ShapeItem& item : parameter.shape) append(item, tensor.shape);
      tensor.descriptor.ndim = tensor.shape.size();
      tensor.descriptor.dtype = dtype_named(dtypes[i], lane_bits);
      tensor.descriptor.device = device_;
      if (dice_.one_in(12))
        tensor.descriptor.device.type =
            dice_.pick({MILLRACE_DEVICE_CUDA_HOST, MILLRACE_DEVICE_CUDA_MANAGED});
      if (dice_.one_in(2)) draw_strides(tensor);
    }
  }

  void append(const ShapeItem& item, Sizes& shape) {
    if (item.kind == ShapeItem::kSymbol) {
      std::ranges::copy(symbols_.at(item.symbol), std::back_inserter(shape));
    } else {
      shape.push_back(item.value + (item.symbol.empty() ? 0 : symbols_.at(item.symbol).size()));
    }
  }

  static millrace_dtype dtype_named(std::string_view name, int lane_bits) {
    const bench::DType& dtype = *std::ranges::find(bench::all_dtypes(), name, &bench::DType::name);
    const bool is_any = dtype.code == bench::kAnyCode;
    const int bits = is_any ? std::min(lane_bits, dtype.bits) : dtype.bits;
    return {static_cast<uint8_t>(is_any ? bench::kUnsignedCode : dtype.code),
            static_cast<uint8_t>(bits), static_cast<uint16_t>(dtype.bits / bits)};
  }

  // Channels-last or any order of the axes, perhaps with gaps, reversals and repeats.
  void draw_strides(Tensor& tensor) {
    const size_t rank = tensor.shape.size();
    std::vector<int> order = shuffled(dice_, rank);  // innermost first
    if (!dice_.one_in(3)) std::ranges::sort(order, std::greater{});
    if (rank > 2 && dice_.one_in(2)) std::rotate(order.begin(), order.end() - 2, order.end() - 1);
    const bool is_plain = dice_.one_in(2);
    tensor.strides = Sizes(rank);
    uint64_t stride = 1;
    for (const int axis : order) {
      const int kind = is_plain ? 0 : dice_.between(0, 11);
      if (kind == 6) stride *= 2;
      if (kind == 7) stride += dice_.one_in(4) ? large(dice_, 47) : 1;
      tensor.strides[axis] = static_cast<int64_t>(kind == 8 || kind == 9 ? -stride : stride);
      if (kind == 10 && !tensor.is_written()) {
        tensor.strides[axis] = dice_.between(0, 1);
      } else {
        stride *= tensor.shape[axis];
      }
    }
  }

  void spoil() {
    switch (dice_.below(8)) {
      case 0:
        return spoil(dice_.one_in(2) ? call_.options : call_.exec);
      case 1: {  // any field, reserved ones and the counts of lists included
        Growing& options = call_.options;
        return options.set(4 * dice_.below(options.known.size() / 4), wild32(dice_));
      }
      case 2:
        if (dice_.one_in(2))
          return call_.exec.set(offsetof(millrace_exec, threads), dice_.pick({0, -1, INT32_MIN}));
        return call_.exec.set(offsetof(millrace_exec, device), wild_device());
      default:
        if (call_.tensors.empty()) return;
        if (!dice_.one_in(10)) return spoil(dice_.among(call_.tensors));
        call_.tensors.erase(call_.tensors.begin() + dice_.below(call_.tensors.size()));
    }
  }

  void spoil(Growing& growing) {
    const auto shorter = static_cast<uint32_t>(4 * dice_.below(growing.known.size() / 4 + 1));
    const auto longer = static_cast<uint32_t>(growing.known.size() + large(dice_, 12));
    growing.size = dice_.pick<std::optional<uint32_t>>({{}, shorter, longer, wild32(dice_)});
    growing.excess = std::byte{dice_.one_in(2)};
  }

  void spoil(Tensor& tensor) {
    millrace_tensor& descriptor = tensor.descriptor;
    const int kind = dice_.between(0, 7);
    if (kind == 0) {
      descriptor.device = wild_device();
    } else if (kind == 1) {
      descriptor.dtype = {dice_.pick<uint8_t>({0, 1, 2, 4, 5, 6, 255}),
                          dice_.pick<uint8_t>({0, 1, 4, 8, 16, 32, 64, 128, 255}),
                          dice_.pick<uint16_t>({1, 1, 1, 0, 2, 8, 65535})};
    } else if (kind == 2) {
      descriptor.ndim = dice_.pick({-1, 33, INT32_MIN, INT32_MAX});
    } else if (kind == 3 || tensor.shape.empty()) {
      tensor.shape.resize(dice_.below(dice_.pick({9, 34})), 1);
      tensor.shape.shrink_to_fit();
      tensor.strides = Sizes();
      descriptor.ndim = tensor.shape.size();
    } else if (kind < 6) {
      dice_.among(tensor.shape) = wild(dice_);
    } else {
      if (tensor.strides.empty()) draw_strides(tensor);
      for (int64_t& stride : tensor.strides) stride = dice_.one_in(2) ? wild(dice_) : stride;
    }
  }

  millrace_device wild_device() { return {dice_.pick({0, 1, 2, 2, 8, -1}), wild32(dice_)}; }

  Dice& dice_;
  const Op& op_;
  Call call_;
  millrace_device device_{MILLRACE_DEVICE_CPU, 0};
  std::map<std::string_view, Sizes> symbols_;
  std::map<std::string_view, bool> is_given_;  // of the optional tensors
  int axis_ = 0;
  int last_rank_ = 0;  // of the last run, which a list's length and a negative axis follow
};

}  // namespace

Call draw_call(Dice& dice, const Op& op, bool for_card) {
  Call call = Drawer(dice, op).draw(for_card);
  for (Tensor& tensor : call.tensors) {
    tensor.descriptor.shape = dice.one_in(200) ? nullptr : tensor.shape.data();
    tensor.descriptor.strides = tensor.strides.empty() ? nullptr : tensor.strides.data();
  }
  draw_data(dice, call);
  return call;
}

}  // namespace millrace::fuzz
