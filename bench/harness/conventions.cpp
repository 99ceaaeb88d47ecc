#include "conventions.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "error.h"

namespace millrace::bench {
namespace {

struct NamedPattern {
  std::string_view name;
  Pattern pattern;
};

constexpr NamedPattern kElementPatterns[] = {
    {"noise", Pattern::kNoise},
    {"uniform", Pattern::kUniform},
    {"normal", Pattern::kNormal},
    {"constant", Pattern::kConstant},
    {"zipf", Pattern::kZipf},
    {"range", Pattern::kRange},
    {"edges", Pattern::kEdges},
    {"four_values", Pattern::kFourValues},
    {"twelve_values", Pattern::kTwelveValues},
    {"sorted", Pattern::kSorted},
    {"octaves", Pattern::kOctaves},
};

// Those from the third on are affine.
constexpr NamedPattern kGridPatterns[] = {
    {"flow", Pattern::kFlow},         {"random", Pattern::kRandom},
    {"rotate", Pattern::kRotate},     {"identity", Pattern::kIdentity},
    {"zoom_in", Pattern::kZoomIn},    {"zoom_out", Pattern::kZoomOut},
    {"collapse", Pattern::kCollapse}, {"magnify", Pattern::kMagnify},
};

// What a tensor of each name holds, unless its workload says otherwise.
struct Role {
  std::string_view name;
  std::string_view data;
  Layout layout = Layout::kElements;
  bool spans_bins = false;
};

constexpr Role kRoles[] = {
    {"samples", "uniform", Layout::kElements, true},
    {"range", "range", Layout::kElements, true},
    {"edges", "edges", Layout::kElements, true},
    {"weights", "uniform"},
    {"grid", "flow", Layout::kGrid},
    {"theta", "rotate", Layout::kTransform},
};
constexpr Role kOtherRole = {"", "noise"};

bool is_batch(std::string_view symbol) {
  return symbol == "N" || symbol == "batch" || symbol == "outer";
}

Extents permuted(const Extents& source, const ByName<std::vector<double>>& options) {
  const auto perm = options.find("perm");
  if (perm == options.end()) return {source.rbegin(), source.rend()};
  const auto rank = static_cast<int64_t>(source.size());
  Extents target;
  for (const double item : perm->second) {
    const auto axis = static_cast<int64_t>(item);
    if (axis < -rank || axis >= rank) throw Error("perm names axis ", axis, " of ", rank);
    target.push_back(source[(axis + rank) % rank]);
  }
  return target;
}

// An odd size stays odd.
int64_t halved(int64_t size) { return std::max<int64_t>(1, size / 2 | (size & 1)); }

// Halves the largest of the chosen sizes, and the same axis of each run that shares its rank.
template <class Predicate>
bool halve_largest(Workload& workload, Predicate is_chosen) {
  int64_t largest = 1;
  for (const auto& [name, extents] : workload.sizes) {
    if (is_chosen(name) && !extents.empty()) largest = std::max(largest, std::ranges::max(extents));
  }
  if (largest == 1) return false;
  const ByName<Extents> before = workload.sizes;
  const auto owner = [&](std::string_view name) {
    return named(workload.op->symbols, name, "size").rank_owner;
  };
  for (auto& [name, extents] : workload.sizes) {
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      const bool is_tied = std::ranges::any_of(before, [&](const auto& other) {
        return is_chosen(other.first) && owner(other.first) == owner(name) &&
               axis < other.second.size() && other.second[axis] == largest;
      });
      if (is_tied) extents[axis] = halved(extents[axis]);
    }
  }
  return true;
}

// Floats are drawn on [0, 1]; integers on [0, bins), as far as their type reaches.
double sample_scale(const Problem& problem, const Operand& samples) {
  if (samples.dtype->is_float()) return 1;
  const int value_bits = samples.dtype->bits - (samples.dtype->code == kSignedCode ? 1 : 0);
  const auto bins = problem.workload.sizes.find("bins");
  const double wanted =
      bins == problem.workload.sizes.end() ? 0x1p31 : static_cast<double>(bins->second.front());
  return std::min(wanted, std::ldexp(1, value_bits));
}

// Bounds are stated on the samples' unit scale, and default to all of it.
void set_bounds(Problem& problem, double scale) {
  Workload& workload = problem.workload;
  if (find_named(workload.op->fields, "upper") == nullptr) return;
  if (find_named(problem.operands, "range") || find_named(problem.operands, "edges")) return;
  const size_t rank = workload.sizes.at("bins").size();
  for (const auto& [name, unit] : {std::pair{"lower", 0.0}, std::pair{"upper", 1.0}}) {
    for (double& bound : workload.options.try_emplace(name, rank, unit).first->second)
      bound *= scale;
  }
}

void describe_bins(const Problem& problem, Fill& fill) {
  const auto bins = problem.workload.sizes.find("bins");
  if (bins == problem.workload.sizes.end()) return;
  if (bins->second.size() > Fill::kMaxAxes)
    throw Error("'bins' has more than ", Fill::kMaxAxes, " axes");
  fill.rank = static_cast<int>(bins->second.size());
  fill.points = problem.workload.sizes.at("n").front();
  std::ranges::copy(bins->second, fill.extents);
}

void describe_grid(const Problem& problem, Fill& fill) {
  const ByName<Extents>& sizes = problem.workload.sizes;
  const Extents& points = sizes.at("target");
  const Extents& image = sizes.contains("source") ? sizes.at("source") : points;
  if (points.size() > std::size(fill.image)) throw Error("a grid has at most 3 axes");
  fill.rank = static_cast<int>(points.size());
  std::ranges::reverse_copy(points, fill.extents);
  std::ranges::reverse_copy(image, fill.image);
  fill.align_corners = problem.option("align_corners") != 0;
  fill.coordinates = static_cast<Coordinates>(problem.option("coordinates"));
}

std::span<const NamedPattern> patterns_for(Layout layout) {
  if (layout == Layout::kElements) return kElementPatterns;
  return std::span(kGridPatterns).subspan(layout == Layout::kTransform ? 2 : 0);
}

}  // namespace

void imply_sizes(Workload& workload) {
  const Op& op = *workload.op;
  ByName<Extents>& sizes = workload.sizes;
  for (const Symbol& symbol : op.symbols) {
    const std::string name(symbol.name);
    if (const auto owner = sizes.find(symbol.rank_owner);
        owner != sizes.end() && owner->first != name) {
      if (find_named(op.fields, "perm")) sizes[name] = permuted(owner->second, workload.options);
      if (sizes.try_emplace(name, owner->second).first->second.size() != owner->second.size()) {
        throw Error("'", name, "' must be as long as '", owner->first, "'");
      }
    } else if (symbol.may_be_empty) {
      sizes.try_emplace(name);
    } else if (sizes.contains(name) && sizes[name].empty()) {
      throw Error("'", name, "' must not be empty");
    }
    if (symbol.rank_is_axis) {
      const auto field = std::ranges::find(op.fields, OptionField::kAxis, &OptionField::kind);
      workload.options[std::string(field->name)] = {static_cast<double>(sizes[name].size())};
    }
  }
  if (sizes.contains("bins") && find_named(op.symbols, "E")) {
    const Extents& bins = sizes["bins"];
    sizes["E"] = {std::accumulate(bins.begin(), bins.end(), static_cast<int64_t>(bins.size()))};
  }
  if (sizes.contains("point")) sizes["D"] = {sizes["point"].empty() ? 1 : sizes["point"].front()};
}

bool shrink(Workload& workload) {
  return halve_largest(workload, is_batch) ||
         halve_largest(workload, [](std::string_view) { return true; });
}

void choose_data(Problem& problem) {
  const Operand* samples = find_named(problem.operands, "samples");
  const double scale = samples ? sample_scale(problem, *samples) : 1;
  set_bounds(problem, scale);
  for (Operand& operand : problem.operands) {
    if (!operand.is_read()) continue;
    const Role* special = find_named(kRoles, operand.name);
    const Role& role = special ? *special : kOtherRole;
    const auto given = problem.workload.data.find(operand.name);
    operand.data = given == problem.workload.data.end() ? role.data : given->second;
    operand.fill = {
        .pattern = named(patterns_for(role.layout), operand.data, "data pattern").pattern,
        .layout = role.layout,
        .code = operand.dtype->code,
        .bits = operand.dtype->bits,
        .seed = operand.position,
        .scale = role.spans_bins ? scale : sample_scale(problem, operand),
    };
    if (role.spans_bins) describe_bins(problem, operand.fill);
    if (role.layout != Layout::kElements) describe_grid(problem, operand.fill);
  }
}

bool is_image(const Parameter& parameter) {
  return parameter.shape.size() > 2 && parameter.shape[0].symbol == "N" &&
         parameter.shape[1].symbol == "C";
}

int64_t bytes_moved(const Problem& problem) {
  // An op that takes an index reads only what it writes.
  if (find_named(problem.workload.op->fields, "index")) return 2 * problem.operands.back().bytes();
  int64_t bytes = 0;
  for (const Operand& operand : problem.operands) {
    bytes += operand.bytes() * (operand.direction == Direction::kInout ? 2 : 1);
  }
  return bytes;
}

}  // namespace millrace::bench
