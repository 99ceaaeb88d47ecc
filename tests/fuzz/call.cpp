#include "call.h"

#include <algorithm>
#include <cmath>

namespace millrace::fuzz {

int Tensor::element_bytes() const { return descriptor.dtype.bits * descriptor.dtype.lanes / 8; }

double Tensor::count() const {
  if (std::ranges::count(shape, 0) > 0) return 0;
  double product = 1;
  for (const int64_t size : shape) product *= std::abs(static_cast<double>(size));
  return product;
}

double Tensor::stride(size_t axis) const {
  if (!strides.empty()) return strides[axis];
  double product = 1;
  while (++axis < shape.size()) product *= shape[axis];
  return product;
}

double Tensor::bytes_below() const {
  double elements = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    elements -= std::min(stride(axis), 0.0) * (shape[axis] - 1.0);
  return elements * element_bytes();
}

double Tensor::span() const {
  if (count() == 0) return 0;
  double elements = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    elements += std::abs(stride(axis) * (shape[axis] - 1.0));
  return elements * element_bytes();
}

std::vector<size_t> Tensor::offsets() const {
  if (memory == nullptr) return {};
  std::vector<size_t> result{skew + static_cast<size_t>(bytes_below())};
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    const auto step = static_cast<int64_t>(stride(axis) * element_bytes());
    const size_t inner = result.size();
    result.resize(inner * shape[axis]);
    for (size_t i = inner; i < result.size(); ++i) result[i] = result[i - inner] + step;
  }
  return result;
}

Bytes Growing::given() const {
  if (!size) return {};
  // A size that no struct has comes from a field that was never set.
  const size_t length = *size < sizeof *size || *size > 4096 ? known.size() : *size;
  Bytes bytes(length);
  std::memcpy(bytes.data(), known.data(), std::min(length, known.size()));
  std::memcpy(bytes.data(), &*size, sizeof *size);
  if (length > known.size()) bytes.back() = excess;
  return bytes;
}

const Tensor* Call::find(std::string_view name) const {
  for (const Tensor& tensor : tensors) {
    if (tensor.parameter->name == name) return &tensor;
  }
  return nullptr;
}

bool Call::is_on_card() const {
  for (const Tensor& tensor : tensors) {
    const int32_t type = tensor.descriptor.device.type;
    if (type == MILLRACE_DEVICE_CPU || type == MILLRACE_DEVICE_CUDA)
      return type == MILLRACE_DEVICE_CUDA;
  }
  return exec.get<millrace_device>(offsetof(millrace_exec, device)).type == MILLRACE_DEVICE_CUDA;
}

std::ostream& operator<<(std::ostream& out, const Call& call) {
  const auto list = [&out](const char* name, const Sizes& sizes) {
    out << ", " << name << " [";
    for (const int64_t& size : sizes) out << (&size == sizes.data() ? "" : ", ") << size;
    out << "]";
  };
  out << call.op->name << "\n";
  for (const Tensor& tensor : call.tensors) {
    const millrace_tensor& given = tensor.descriptor;
    out << "  " << tensor.parameter->name << ": dtype {" << +given.dtype.code << ", "
        << +given.dtype.bits << ", " << given.dtype.lanes << "}, device {" << given.device.type
        << ", " << given.device.id << "}, ndim " << given.ndim;
    list("shape", tensor.shape);
    list("strides", tensor.strides);
    out << ", data " << given.data << " + " << given.byte_offset << "\n";
  }
  for (const OptionField& field : call.op->fields) {
    const size_t count =
        field.kind == OptionField::kList ? call.options.get<uint32_t>(field.count_offset) : 1;
    out << "  " << field.name << ":";
    for (size_t i = 0; i < std::min(count, field.capacity); ++i) {
      if (field.scalar == "f64") {
        out << " " << std::hexfloat << call.options.get<double>(field.offset + 8 * i);
      } else if (field.scalar == "i64") {
        out << " " << call.options.get<int64_t>(field.offset + 8 * i);
      } else {
        out << " " << call.options.get<int32_t>(field.offset + 4 * i);
      }
    }
    out << "\n";
  }
  return out << "  struct sizes: " << call.options.size.value_or(0) << " and "
             << call.exec.size.value_or(0) << "\n";
}

}  // namespace millrace::fuzz
