#include "problem.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "conventions.h"
#include "error.h"

namespace millrace::bench {
namespace {

constexpr int64_t kAlignment = 512;  // what PyTorch's allocator gives a tensor
constexpr int64_t kMaxElements = int64_t{1} << 40;

bool is_present(const Workload& workload, const Parameter& parameter) {
  if (!parameter.optional) return true;
  if (workload.with) return std::ranges::count(*workload.with, parameter.name) > 0;
  // An op whose outputs are all optional computes them all.
  return parameter.direction != Direction::kIn &&
         std::ranges::all_of(workload.op->parameters, [](const Parameter& other) {
           return other.optional || other.direction == Direction::kIn;
         });
}

// The parameter's dtype where the op offers `offered`, or null if the workload wants another.
const DType* chosen_dtype(const Workload& workload, const Parameter& parameter,
                          std::string_view offered) {
  const DType* dtype = find_named(all_dtypes(), offered);
  const auto wanted_name = workload.dtypes.find(parameter.dtype);
  if (dtype == nullptr || wanted_name == workload.dtypes.end()) return dtype;
  const DType* wanted = find_named(all_dtypes(), wanted_name->second);
  return wanted == dtype || (dtype->code == kAnyCode && dtype->bits == wanted->bits) ? wanted
                                                                                     : nullptr;
}

// The operands of the op's first combination of dtypes that suits the workload.
std::vector<Operand> choose_operands(const Workload& workload) {
  const Op& op = *workload.op;
  for (const Combination& combination : op.combinations) {
    std::vector<Operand> operands;
    bool suits = true;
    for (size_t position = 0; position < op.parameters.size(); ++position) {
      const Parameter& parameter = op.parameters[position];
      if (!is_present(workload, parameter)) {
        if (workload.dtypes.contains(parameter.dtype) && combination[position].empty())
          suits = false;
        continue;
      }
      Operand& operand = operands.emplace_back();
      operand.name = parameter.name;
      operand.position = position;
      operand.direction = parameter.direction;
      operand.dtype = chosen_dtype(workload, parameter, combination[position]);
      suits = suits && operand.dtype != nullptr;
    }
    if (suits) return operands;
  }
  throw Error(op.name, " does not offer these dtypes with these tensors");
}

Extents shape_of(const Workload& workload, const Parameter& parameter) {
  Extents shape;
  for (const ShapeItem& item : parameter.shape) {
    if (item.kind == ShapeItem::kLiteral) {
      shape.push_back(item.value);
      continue;
    }
    const auto sizes = workload.sizes.find(item.symbol);
    if (sizes == workload.sizes.end()) throw Error("the size '", item.symbol, "' is missing");
    if (item.kind == ShapeItem::kRankOf) {
      shape.push_back(static_cast<int64_t>(sizes->second.size()) + item.value);
    } else {
      shape.insert(shape.end(), sizes->second.begin(), sizes->second.end());
    }
  }
  return shape;
}

void set_layout(const Workload& workload, Operand& operand) {
  const Parameter& parameter = workload.op->parameters[operand.position];
  operand.shape = shape_of(workload, parameter);
  std::vector<size_t> order(operand.shape.size());  // the axes, from the innermost out
  std::iota(order.rbegin(), order.rend(), 0);
  if (workload.channels_last && is_image(parameter)) {
    std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  }
  operand.strides.resize(order.size());
  operand.count = 1;
  for (const size_t axis : order) {
    if (operand.shape[axis] > kMaxElements / operand.count) {
      throw Error("'", operand.name, "' has more than 2^40 elements");
    }
    operand.strides[axis] = operand.count;
    operand.count *= operand.shape[axis];
  }
}

void place_operands(Problem& problem) {
  const Workload& workload = problem.workload;
  bool shares = false;
  for (Operand& operand : problem.operands) {
    const Operand* input =
        find_named(problem.operands, workload.op->parameters[operand.position].in_place);
    if (workload.in_place && input != nullptr) {
      if (input->dtype != operand.dtype) throw Error("'in_place' needs one dtype in and out");
      operand.offset = input->offset;
      operand.place = input->place;
      shares = true;
      continue;
    }
    if (const auto offset = workload.offsets.find(operand.name); offset != workload.offsets.end()) {
      operand.offset = offset->second;
    }
    operand.place = problem.footprint + operand.offset * operand.dtype->bytes();
    problem.footprint = round_up(operand.place + operand.bytes(), kAlignment);
  }
  if (workload.in_place && !shares) throw Error(workload.op->name, " has no in-place form");
}

std::vector<std::byte> pack_options(const Workload& workload) {
  std::vector<std::byte> bytes(workload.op->options_bytes);
  const auto put = [&](size_t offset, size_t index, auto value) {
    std::memcpy(&bytes[offset + index * sizeof value], &value, sizeof value);
  };
  put(0, 0, static_cast<uint32_t>(bytes.size()));
  for (const auto& [name, items] : workload.options) {
    const OptionField& field = named(workload.op->fields, name, "option");
    if (items.size() > field.capacity) throw Error("'", name, "' has too many items");
    if (field.kind == OptionField::kList)
      put(field.count_offset, 0, static_cast<int32_t>(items.size()));
    for (size_t index = 0; index < items.size(); ++index) {
      if (field.scalar == "f64") {
        put(field.offset, index, items[index]);
      } else if (field.scalar == "i64") {
        put(field.offset, index, static_cast<int64_t>(items[index]));
      } else {
        put(field.offset, index, static_cast<int32_t>(items[index]));
      }
    }
  }
  return bytes;
}

std::string dtype_label(const Problem& problem) {
  std::vector<std::string_view> names;
  std::string label;
  for (const Operand& operand : problem.operands) {
    const Parameter& parameter = problem.workload.op->parameters[operand.position];
    if (!problem.workload.dtypes.contains(parameter.dtype)) continue;
    if (std::ranges::count(names, operand.dtype->name) > 0) continue;
    names.push_back(operand.dtype->name);
    label.append(label.empty() ? "" : "_").append(operand.dtype->name);
  }
  return label;
}

}  // namespace

double Problem::option(std::string_view name) const {
  const auto found = workload.options.find(name);
  return found == workload.options.end() ? 0 : found->second.front();
}

Problem resolve(const Workload& workload, int64_t max_bytes) {
  if (workload.channels_last && std::ranges::none_of(workload.op->parameters, is_image)) {
    throw Error(workload.op->name, " has no channels");
  }
  Problem problem;
  problem.operands = choose_operands(workload);
  Workload stated = workload;
  do {
    problem.workload = stated;
    imply_sizes(problem.workload);
    for (Operand& operand : problem.operands) set_layout(problem.workload, operand);
    problem.bytes = bytes_moved(problem);
  } while (problem.bytes > std::min(max_bytes, workload.max_bytes) && shrink(stated));
  problem.dtype = dtype_label(problem);
  place_operands(problem);
  choose_data(problem);
  problem.options = pack_options(problem.workload);
  return problem;
}

}  // namespace millrace::bench
