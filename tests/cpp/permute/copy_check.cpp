#include "copy_check.h"

#include <algorithm>

namespace millrace::testing {
namespace {

// The elements that `strides` reach from `origin`, in row-major order.
Bytes gather(const std::byte* origin, const Sizes& shape, const Sizes& strides, int64_t width) {
  Bytes result(count_of(shape) * width);
  Sizes index(shape.size());
  for (size_t to = 0; to < result.size(); to += width) {
    std::copy_n(origin, width, &result[to]);
    for (size_t axis = shape.size(); axis-- > 0;) {
      origin += strides[axis] * width;
      if (++index[axis] < shape[axis]) break;
      origin -= shape[axis] * strides[axis] * width;
      index[axis] = 0;
    }
  }
  return result;
}

}  // namespace

millrace_dtype dtype_of_width(int bytes) {
  return bytes == 16 ? dtype_of<any128>() : millrace_dtype{1, static_cast<uint8_t>(8 * bytes), 1};
}

int width_of(millrace_dtype dtype) { return dtype.bits * dtype.lanes / 8; }

Bytes random_bytes(int64_t count, uint64_t seed) {
  std::mt19937_64 engine(seed);
  Bytes bytes(round_up(count, sizeof(uint64_t)));
  for (int64_t i = 0; i < count; i += sizeof(uint64_t)) {
    const uint64_t word = engine();
    std::memcpy(&bytes[i], &word, sizeof word);
  }
  bytes.resize(count);
  return bytes;
}

Bytes fill_randomly(const AnyTensor& tensor) {
  if (tensor.count() == 0) return {};
  const millrace_tensor& descriptor = *tensor.get();
  const Bytes image = random_bytes(static_cast<int64_t>(tensor.memory().size()));
  tensor.memory().write(0, image.data(), image.size());
  const int64_t origin = static_cast<std::byte*>(descriptor.data) - tensor.memory().data();
  return gather(&image[origin], tensor.shape(),
                Sizes(descriptor.strides, descriptor.strides + descriptor.ndim),
                width_of(descriptor.dtype));
}

Bytes elements_of(const AnyTensor& tensor) {
  Bytes bytes(tensor.count() * width_of(tensor.get()->dtype));
  tensor.read_elements(bytes.data());
  return bytes;
}

Sizes reordered(const Sizes& shape, const Order& perm) {
  Sizes result;
  for (const int axis : perm) result.push_back(shape[axis < 0 ? axis + shape.size() : axis]);
  return result;
}

Bytes permuted(const Bytes& elements, const Sizes& shape, const Order& perm) {
  if (elements.empty()) return {};
  return gather(elements.data(), reordered(shape, perm), reordered(dense_strides(shape), perm),
                std::ssize(elements) / count_of(shape));
}

millrace_permute_options options_of(const Order& perm) {
  millrace_permute_options options = MILLRACE_PERMUTE_OPTIONS_INIT;
  options.perm_count = static_cast<int32_t>(perm.size());
  std::ranges::copy(perm, std::begin(options.perm));
  return options;
}

::testing::AssertionResult permutes(Where where, const PermuteCase& problem) {
  using ::testing::PrintToString;
  const AnyTensor input(where, problem.dtype, problem.shape, problem.input);
  const AnyTensor output(where, problem.dtype, reordered(problem.shape, problem.perm),
                         problem.output);
  const Bytes wanted = permuted(fill_randomly(input), problem.shape, problem.perm);
  const Outcome outcome = run(MILLRACE_OP(permute).on_threads(problem.threads),
                              options_of(problem.perm), input, output);
  if (outcome.status != 0) return succeeded(outcome);
  if (outcome.workspace_bytes != 0) return ::testing::AssertionFailure() << "it wants a workspace";

  const Bytes got = elements_of(output);
  if (same_bits(got, wanted)) return ::testing::AssertionSuccess();
  const int width = width_of(problem.dtype);
  return ::testing::AssertionFailure()
         << "element " << (std::ranges::mismatch(got, wanted).in1 - got.begin()) / width
         << " is wrong: width " << width << ", shape " << PrintToString(problem.shape) << ", perm "
         << PrintToString(problem.perm) << ", from " << PrintToString(problem.input.strides)
         << " + " << problem.input.offset << " to " << PrintToString(problem.output.strides)
         << " + " << problem.output.offset;
}

}  // namespace millrace::testing
