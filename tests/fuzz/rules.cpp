#include "rules.h"

#include <algorithm>
#include <numeric>

namespace millrace::fuzz {
namespace {

double product(std::span<const int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<double>{});
}

bool is_sample_op(const Call& call) {
  return call.op->name.find("grid") != std::string_view::npos || call.op->name == "warp_affine";
}

const char* broken_by(const Call& call, const Tensor& tensor) {
  const millrace_tensor& given = tensor.descriptor;
  if (given.ndim < 0 || given.ndim > (call.op->name == "permute" ? 32 : 8)) return "the rank";
  if (given.ndim > 0 && given.shape == nullptr) return "a NULL shape";
  for (const int64_t size : tensor.shape) {
    if (size < 0) return "a negative size";
    if (size > 1 << 30 && is_sample_op(call)) return "an axis of over 2^30 elements";
  }
  if (tensor.count() > 0x1p48) return "over 2^48 elements";
  if (tensor.span() > 0x1p48) return "a span of over 2^48 bytes";
  if (tensor.memory == nullptr) return nullptr;
  if (tensor.skew %
          std::max(given.dtype.bits / (given.dtype.code == bench::kComplexCode ? 16 : 8), 1) !=
      0)
    return "alignment";
  for (const Tensor& other : call.tensors) {
    if (&other == &tensor || other.memory != tensor.memory || !tensor.is_written()) continue;
    const bool is_in_place =
        tensor.parameter->in_place == other.parameter->name && tensor.offsets() == other.offsets();
    if (!is_in_place) return "overlap";
  }
  return nullptr;
}

const char* broken_by(const Growing& options, const OptionField& field) {
  if (field.kind == OptionField::kList)
    return options.get<uint32_t>(field.count_offset) > field.capacity ? "a list's length" : nullptr;
  const auto value = options.get<int32_t>(field.offset);
  if (field.kind == OptionField::kBool && value != 0 && value != 1) return "a bool's value";
  if (field.kind == OptionField::kEnum &&
      std::ranges::count(field.constants, value, &bench::Constant::value) == 0) {
    return "an enum's value";
  }
  return nullptr;
}

const char* broken_by_counts(const Call& call, const Tensor& samples, const Tensor& counts) {
  const size_t last_axes = call.op->name == "histogramdd" ? 2 : 1;
  if (samples.shape.size() < last_axes) return "the rank of samples";
  const size_t batch_rank = samples.shape.size() - last_axes;
  if (counts.shape.size() <= batch_rank) return "the rank of counts";
  if (product(std::span(counts.shape).subspan(batch_rank)) > 0x1p28) return "over 2^28 bins";
  const millrace_dtype dtype = counts.descriptor.dtype;
  const bool is_i32 = dtype.code == bench::kSignedCode && dtype.bits == 32;
  return is_i32 && samples.shape[batch_rank] > INT32_MAX ? "i32 counts of 2^31 samples" : nullptr;
}

double bytes_of(const Tensor* tensor) { return tensor != nullptr ? tensor->bytes() : 0; }

double resize_limit(const Tensor& source) {
  const std::span sides = std::span(source.shape).subspan(2);
  return 4 *
         (sides.size() == 3 ? source.count() : std::accumulate(sides.begin(), sides.end(), 0.0));
}

}  // namespace

bool is_unreadable(const Growing& growing) {
  if (!growing.size) return false;
  const uint32_t size = *growing.size;
  if (size > growing.known.size()) return size > 4096 || growing.excess != std::byte{};
  return size == 0 || size % 4 != 0;
}

const char* broken_rule(const Call& call) {
  if (is_unreadable(call.options) || is_unreadable(call.exec)) return "a struct's size";
  if (call.exec.get<int32_t>(offsetof(millrace_exec, threads)) < 0) return "negative threads";
  for (const bench::Parameter& parameter : call.op->parameters) {
    if (!parameter.optional && call.find(parameter.name) == nullptr) return "a NULL tensor";
  }
  for (const Tensor& tensor : call.tensors) {
    if (const char* rule = broken_by(call, tensor)) return rule;
  }
  for (const OptionField& field : call.op->fields) {
    if (const char* rule = broken_by(call.options, field)) return rule;
  }
  const Tensor* counts = call.find("counts");
  return counts != nullptr ? broken_by_counts(call, *call.find("samples"), *counts) : nullptr;
}

double workspace_limit(const Call& call) {
  const std::string_view op = call.op->name;
  if (op == "transpose_in_place") return call.find("matrix")->bytes() + 256;
  if (!call.is_on_card()) return 0;
  if (const Tensor* samples = call.find("samples")) {
    const Tensor* counts = call.find("counts");
    return samples->bytes() + bytes_of(call.find("weights")) +
           (counts != nullptr ? 32 * counts->count() : 0) + 64e6;
  }
  if (op == "resize") return resize_limit(*call.find("input"));
  if (op == "resize_backward") return resize_limit(*call.find("grad_output"));
  if (op == "scan") return 0.02 * call.find("input")->bytes() + 1e6;
  if (op != "grid_sample_backward" && op != "affine_grid_backward") return 0;
  const Tensor& grid = *call.find(op == "affine_grid_backward" ? "grad_grid" : "grid");
  const double points = grid.count() / grid.shape.back();
  if (op == "affine_grid_backward") return 2 * 96 * points / 8192 + 256;
  return 16 * call.find("input")->count() + 64 * points + 16e6;
}

bool depends_on_values(const Call& call) {
  return !call.is_on_card() && call.find("counts") != nullptr &&
         (call.find("range") != nullptr || call.find("edges") != nullptr);
}

bool reads_its_outputs(const Call& call) {
  const auto accumulates = [&](const OptionField& field) {
    return field.name == "accumulate" && call.options.get<int32_t>(field.offset) != 0;
  };
  const auto is_read = [&](const Tensor& tensor) {
    return tensor.parameter->direction == bench::Direction::kInout ||
           (tensor.is_written() && tensor.memory.use_count() > 1);
  };
  return std::ranges::any_of(call.op->fields, accumulates) ||
         std::ranges::any_of(call.tensors, is_read);
}

}  // namespace millrace::fuzz
