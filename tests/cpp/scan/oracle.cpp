#include "scan/oracle.h"

#include <cmath>
#include <limits>
#include <optional>

namespace millrace::testing::scan {
namespace {

using Numbers = std::vector<Number>;

constexpr Number kInfinity = std::numeric_limits<Number>::infinity();

uint64_t as_bits(Number x) { return static_cast<uint64_t>(static_cast<int64_t>(x)); }

template <class T>
Element element(const char* name) {
  using Wide = decltype(widen(T{}));
  return {.name = name,
          .dtype = dtype_of<T>(),
          .is_float = kIsFloat<T>,
          .rounding = rounding_of<T>(),
          .lowest = kIsFloat<T> ? -kInfinity : std::numeric_limits<Wide>::lowest(),
          .highest = kIsFloat<T> ? kInfinity : std::numeric_limits<Wide>::max(),
          .encode =
              [](Number x, void* to) {
                if constexpr (kIsFloat<T>) {
                  *static_cast<T*>(to) = narrow<T>(static_cast<Wide>(x));
                } else {
                  *static_cast<T*>(to) = static_cast<T>(as_bits(x));
                }
              },
          .decode = [](const void* from) -> Number { return widen(*static_cast<const T*>(from)); }};
}

Number rounded(const Element& type, Number x) {
  uint64_t storage = 0;
  type.encode(x, &storage);
  return type.decode(&storage);
}

Numbers read(const Element& type, const AnyTensor& tensor) {
  const int bytes = type.dtype.bits / 8;
  std::vector<std::byte> raw(tensor.count() * bytes);
  tensor.read_elements(raw.data());
  Numbers numbers(tensor.count());
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = type.decode(&raw[i * bytes]);
  return numbers;
}

// Fills the tensor at random, and returns what it then holds. Sums and products of floats stay
// exact, those of integers wrap, and extremes keep changing, with ties.
Numbers fill(const Element& type, const AnyTensor& tensor, const Case& scan, uint64_t seed) {
  std::mt19937_64 engine(seed);
  const auto draw = [&](int64_t i) -> Number {
    const auto bits = static_cast<int64_t>(engine());
    const int64_t small = (bits & 0xff) % 7 - 3;
    if (scan.combine == MILLRACE_COMBINE_SUM) return type.is_float ? small : bits;
    if (scan.combine == MILLRACE_COMBINE_PROD) return type.is_float ? (bits & 2) - 1 : bits | 1;
    const bool rises = (scan.combine != MILLRACE_COMBINE_MIN) != scan.reverse;
    const int64_t trend = 100 * i / tensor.count() - 50;
    return small + (rises ? trend : -trend);
  };
  const int bytes = type.dtype.bits / 8;
  std::vector<std::byte> raw(tensor.count() * bytes);
  for (int64_t i = 0; i < tensor.count(); ++i) type.encode(draw(i), &raw[i * bytes]);
  tensor.write_elements(raw.data());
  return read(type, tensor);
}

Number identity(const Case& scan) {
  if (scan.combine == MILLRACE_COMBINE_SUM) return 0;
  if (scan.combine == MILLRACE_COMBINE_PROD) return 1;
  return scan.combine == MILLRACE_COMBINE_MIN ? scan.types.total.highest : scan.types.total.lowest;
}

Number combine(const Case& scan, Number a, Number b) {
  const Element& total = scan.types.total;
  const auto wrapped = [&](uint64_t bits) { return rounded(total, static_cast<int64_t>(bits)); };
  switch (scan.combine) {
    case MILLRACE_COMBINE_SUM:
      return total.is_float ? a + b : wrapped(as_bits(a) + as_bits(b));
    case MILLRACE_COMBINE_PROD:
      return total.is_float ? a * b : wrapped(as_bits(a) * as_bits(b));
    case MILLRACE_COMBINE_MIN:
      return std::min(a, b);
    case MILLRACE_COMBINE_MAX:
      return std::max(a, b);
    default:
      return std::max(a, b) + std::log1p(std::exp(-static_cast<double>(std::abs(a - b))));
  }
}

struct Expected {
  Numbers output;
  Numbers indices;
  Numbers final;
};

Expected plain_loop(const Case& scan, const Numbers& input, const Numbers& initial, int64_t lines) {
  const int64_t length = scan.shape[scan.axis];
  const int64_t inner = count_of({scan.shape.begin() + scan.axis + 1, scan.shape.end()});
  Expected expected{Numbers(input.size()), Numbers(input.size()), Numbers(lines)};
  for (int64_t line = 0; line < lines; ++line) {
    Number value = scan.initial ? initial[line] : identity(scan);
    int64_t index = -1;
    for (int64_t visited = 0; visited < length; ++visited) {
      const int64_t position = scan.reverse ? length - 1 - visited : visited;
      const int64_t i = (line / inner * length + position) * inner + line % inner;
      const Number next = combine(scan, value, input[i]);
      const int64_t next_index = next == input[i] ? position : index;
      expected.output[i] = scan.exclusive ? value : next;
      expected.indices[i] = scan.exclusive ? index : next_index;
      value = next;
      index = next_index;
    }
    expected.final[line] = value;
  }
  return expected;
}

// The first difference, or nothing.
std::string compare(const char* what, const Case& scan, const Element& type,
                    const AnyTensor& tensor, const Numbers& wanted) {
  const Numbers got = read(type, tensor);
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i] == rounded(type, wanted[i])) continue;
    // The sum of exponentials gathers a few hundred roundings, which the logarithm makes absolute.
    const Number slack = 256 * scan.types.total.rounding + 2 * type.rounding * std::abs(wanted[i]);
    if (scan.combine == MILLRACE_COMBINE_LOGSUMEXP && std::isfinite(wanted[i]) &&
        std::abs(got[i] - wanted[i]) <= slack) {
      continue;
    }
    return (::testing::Message() << what << "[" << i << "] is " << got[i] << ", not " << wanted[i]
                                 << ". ")
        .GetString();
  }
  return {};
}

}  // namespace

const std::vector<Types>& all_types() {
  static const std::vector<Types> kTypes = [] {
    const Element single = element<f32>("f32");
    const Element word = element<i32>("i32");
    const Element wide = element<i64>("i64");
    std::vector<Types> types;
    for (const Element& same : {single, element<f64>("f64"), word, wide, element<u32>("u32")}) {
      types.push_back({same, same, same});
    }
    for (const Element& half : {element<f16>("f16"), element<bf16>("bf16")}) {
      types.push_back({half, half, single});
      types.push_back({half, single, single});
    }
    for (const Element& byte : {element<boolean>("bool"), element<u8>("u8")}) {
      types.push_back({byte, word, word});
      types.push_back({byte, wide, wide});
    }
    types.push_back({word, wide, wide});
    return types;
  }();
  return kTypes;
}

Case Case::with_switches(uint64_t bits) const {
  Case result = *this;
  for (bool* flag : {&result.exclusive, &result.reverse, &result.initial, &result.final,
                     &result.in_place, &result.indices}) {
    *flag = (bits & 1) != 0;
    bits >>= 1;
  }
  return result;
}

bool Case::is_offered() const {
  return combine != MILLRACE_COMBINE_LOGSUMEXP || types.input.is_float;
}

::testing::AssertionResult matches_oracle(const Case& scan, Where where) {
  const Types& types = scan.types;
  const bool in_place = scan.in_place && types.input.dtype.bits == types.output.dtype.bits;
  const bool has_indices = scan.indices && (scan.combine == MILLRACE_COMBINE_MIN ||
                                            scan.combine == MILLRACE_COMBINE_MAX);
  Sizes lines = scan.shape;
  lines.erase(lines.begin() + scan.axis);
  const Layout totals{scan.awkward_totals ? awkward_strides(lines) : Sizes{}};

  const AnyTensor input(where, types.input.dtype, scan.shape, scan.input_layout);
  std::optional<AnyTensor> initial;
  std::optional<AnyTensor> output;
  std::optional<AnyTensor> indices;
  std::optional<AnyTensor> final;
  if (scan.initial) initial.emplace(where, types.total.dtype, lines, totals);
  if (!in_place) output.emplace(where, types.output.dtype, scan.shape, scan.output_layout);
  if (has_indices) indices.emplace(where, dtype_of<i64>(), scan.shape, scan.output_layout);
  if (scan.final) final.emplace(where, types.total.dtype, lines, totals);
  const Expected expected =
      plain_loop(scan, fill(types.input, input, scan, 1),
                 initial ? fill(types.total, *initial, scan, 2) : Numbers{}, count_of(lines));

  const auto pointer = [](const std::optional<AnyTensor>& tensor) {
    return tensor ? tensor->get() : kAbsent;
  };
  const AnyTensor& result = output ? *output : input;
  const Outcome outcome =
      run(MILLRACE_OP(scan), {0, scan.axis, scan.combine, scan.exclusive, scan.reverse}, input,
          pointer(initial), result, pointer(indices), pointer(final));
  std::string faults = outcome.message;
  if (outcome.status == 0) {
    faults = compare("output", scan, types.output, result, expected.output);
    if (indices)
      faults += compare("indices", scan, element<i64>("i64"), *indices, expected.indices);
    if (final) faults += compare("final", scan, types.total, *final, expected.final);
    if (faults.empty()) return ::testing::AssertionSuccess();
  }
  using ::testing::PrintToString;
  return ::testing::AssertionFailure()
         << faults << types.input.name << " to " << types.output.name << ", shape "
         << PrintToString(scan.shape) << ", axis " << scan.axis << ", combine " << scan.combine
         << (scan.exclusive ? ", exclusive" : "") << (scan.reverse ? ", reverse" : "")
         << (initial ? ", initial" : "") << (in_place ? ", in place" : "")
         << (indices ? ", indices" : "") << ", from " << PrintToString(scan.input_layout.strides)
         << " + " << scan.input_layout.offset << " to " << PrintToString(scan.output_layout.strides)
         << " + " << scan.output_layout.offset;
}

}  // namespace millrace::testing::scan
