// Matching the tensors' shapes against the spec's symbolic ones.
#include <algorithm>
#include <vector>

#include "checks.h"

namespace millrace::entry {
namespace {

// Such as "2 or 3 source axes" and "at most 7 batch axes".
std::string describe_ranks(const Symbol& symbol) {
  const int spread = symbol.max_rank - symbol.min_rank;
  std::string from;
  if (spread > 0)
    from =
        symbol.min_rank == 0 ? "at most " : concat(symbol.min_rank, spread == 1 ? " or " : " to ");
  return concat(from, symbol.max_rank, " ", symbol.name, symbol.max_rank == 1 ? " axis" : " axes");
}

// What the tensors matched so far say about each symbol.
class Bindings {
 public:
  Bindings(std::span<const Symbol> symbols, int axis) : symbols_(symbols) {
    for (size_t i = 0; i < symbols.size(); ++i) {
      const int unless_axis = symbols[i].is_run ? kNoIndex : 1;
      ranks_[i] = symbols[i].rank_is_axis ? axis : unless_axis;
    }
  }

  bool match(std::span<const ShapeItem> pattern, std::span<const int64_t> shape) {
    if (!fit_rank(pattern, static_cast<int>(shape.size()))) return false;
    const int64_t* size = shape.data();
    for (const ShapeItem& item : pattern) {
      if (!match_item(item, size)) return false;
      size += width(item);
    }
    return true;
  }

  // The pattern with all that is known filled in, such as [4, H, W, 2].
  [[nodiscard]] std::string describe(std::span<const ShapeItem> pattern) const {
    std::vector<std::string> items;
    std::string limits;
    for (const ShapeItem& item : pattern) {
      if (item.kind == ShapeItem::kLiteral) {
        items.push_back(concat(item.value));
      } else if (rank(item.symbol) == kNoIndex) {
        describe_unranked(item, items, limits);
      } else if (item.kind == ShapeItem::kRankOf) {
        items.push_back(concat(rank(item.symbol) + item.value));
      } else {
        for (int i = 0; i < rank(item.symbol); ++i) items.push_back(describe_size(item.symbol, i));
      }
    }
    return concat(items, limits);
  }

 private:
  [[nodiscard]] int rank(int symbol) const { return ranks_[symbols_[symbol].rank_owner]; }
  [[nodiscard]] int width(const ShapeItem& item) const {
    return item.kind == ShapeItem::kSymbol ? rank(item.symbol) : 1;
  }

  bool bind_rank(int symbol, int64_t value) {
    if (rank(symbol) != kNoIndex) return rank(symbol) == value;
    if (value < symbols_[symbol].min_rank || value > symbols_[symbol].max_rank) return false;
    ranks_[symbols_[symbol].rank_owner] = static_cast<int>(value);
    return true;
  }

  // Gives the run of unknown rank, if there is one, the axes that the other items leave.
  bool fit_rank(std::span<const ShapeItem> pattern, int axes) {
    int open = kNoIndex;
    for (const ShapeItem& item : pattern) {
      if (width(item) == kNoIndex) {
        open = item.symbol;
      } else {
        axes -= width(item);
      }
    }
    return open == kNoIndex ? axes == 0 : bind_rank(open, axes);
  }

  bool match_item(const ShapeItem& item, const int64_t* sizes) {
    if (item.kind == ShapeItem::kLiteral) return *sizes == item.value;
    if (item.kind == ShapeItem::kRankOf) return bind_rank(item.symbol, *sizes - item.value);
    const int64_t*& known = sizes_[item.symbol];
    if (known == nullptr) known = sizes;
    return std::equal(sizes, sizes + rank(item.symbol), known);
  }

  void describe_unranked(const ShapeItem& item, std::vector<std::string>& items,
                         std::string& limits) const {
    const Symbol& symbol = symbols_[item.symbol];
    if (item.kind == ShapeItem::kSymbol) {
      items.push_back(concat("*", symbol.name));
    } else {
      items.push_back(
          concat("rank(", symbol.name, ")", item.value > 0 ? concat("+", item.value) : ""));
    }
    const std::string limit = describe_ranks(symbol);
    if (!limits.ends_with(limit)) limits += concat(limits.empty() ? " with " : " and ", limit);
  }

  [[nodiscard]] std::string describe_size(int index, int position) const {
    const Symbol& symbol = symbols_[index];
    if (sizes_[index] != nullptr) return concat(sizes_[index][position]);
    if (!symbol.is_run) return symbol.name;
    const auto from_end = static_cast<size_t>(rank(index) - 1 - position);
    if (from_end < symbol.labels.size() && symbol.labels[from_end] != nullptr)
      return symbol.labels[from_end];
    return concat(symbol.name, position);
  }

  std::span<const Symbol> symbols_;
  std::array<int, kMaxSymbols> ranks_{};
  std::array<const int64_t*, kMaxSymbols> sizes_{};
};

}  // namespace

Status match_shapes(const Signature& signature, Operands operands, int axis) {
  Bindings bindings(signature.symbols, axis);
  for (const int index : signature.shape_order) {
    const Operand& operand = operands[index];
    if (!operand.present()) continue;
    const Bindings before = bindings;
    if (!bindings.match(operand.parameter->shape, operand.view->sizes())) {
      return invalid(operand.name(), " must be ", before.describe(operand.parameter->shape),
                     ", got ", operand.view->sizes());
    }
  }
  return {};
}

}  // namespace millrace::entry
