#include "workload.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>

#include "error.h"

namespace millrace::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMaxFileBytes = size_t{1} << 20;
constexpr int kMaxDepth = 8;
constexpr int64_t kMaxSize = int64_t{1} << 40;
constexpr double kTargetTolerance = 0.03;

void expect(bool holds, std::string_view key, std::string_view what) {
  if (!holds) throw Error("'", key, "' must be ", what);
}

std::string text_of(const Json& value, std::string_view key) {
  expect(value.is_string(), key, "a string");
  return value.get<std::string>();
}

bool flag_of(const Json& value, std::string_view key) {
  expect(value.is_boolean(), key, "true or false");
  return value.get<bool>();
}

int64_t count_of(const Json& value, std::string_view key, int64_t least) {
  expect(value.is_number_integer() && value >= least && value <= kMaxSize, key,
         "a whole number from " + std::to_string(least) + " to 2^40");
  return value.get<int64_t>();
}

double ratio_of(const Json& value, std::string_view key) {
  expect(value.is_number() && value > 0, key, "a positive number");
  return value.get<double>();
}

auto entries_of(const Json& value, std::string_view key) {
  expect(value.is_object(), key, "an object");
  return value.items();
}

Json items_of(const Json& value, std::string_view key, bool is_list) {
  expect(value.is_array() == is_list, key, is_list ? "a list" : "a single value");
  return is_list ? value : Json::array({value});
}

double option_item(const OptionField& field, const Json& value) {
  if (field.kind == OptionField::kBool) return flag_of(value, field.name) ? 1 : 0;
  if (field.kind == OptionField::kEnum) {
    return named(field.constants, text_of(value, field.name), field.name).value;
  }
  expect(value.is_number(), field.name, "a number");
  const auto number = value.get<double>();
  const double limit = field.scalar == "i64" ? 0x1p53 : 0x1p31;
  expect(field.scalar == "f64" || (value.is_number_integer() && std::abs(number) < limit),
         field.name, "a whole number that fits its field");
  return number;
}

void read_dtypes(const Json& value, Workload& workload) {
  const Op& op = *workload.op;
  const Json dtypes = value.is_string() ? Json{{op.main_variable, value}} : value;
  for (const auto& [variable, dtype] : entries_of(dtypes, "dtype")) {
    if (std::ranges::count(op.parameters, variable, &Parameter::dtype) == 0) {
      throw Error(op.name, " has no type variable '", variable, "'");
    }
    workload.dtypes[variable] = named(all_dtypes(), text_of(dtype, variable), "dtype").name;
  }
}

void read_sizes(const Json& value, Workload& workload) {
  for (const auto& [name, sizes] : entries_of(value, "sizes")) {
    const Symbol& symbol = named(workload.op->symbols, name, "size");
    Extents& extents = workload.sizes[name];
    for (const Json& size : items_of(sizes, name, symbol.is_run)) {
      extents.push_back(count_of(size, name, 1));
    }
  }
}

void read_options(const Json& value, Workload& workload) {
  for (const auto& [name, option] : entries_of(value, "options")) {
    const OptionField& field = named(workload.op->fields, name, "option");
    const Json items = items_of(option, name, field.kind == OptionField::kList);
    expect(items.size() <= field.capacity, name,
           "at most " + std::to_string(field.capacity) + " long");
    for (const Json& item : items) workload.options[name].push_back(option_item(field, item));
  }
}

std::string tensor_name(const Workload& workload, std::string_view name) {
  return std::string(named(workload.op->parameters, name, "tensor").name);
}

void read_offsets(const Json& value, Workload& workload) {
  if (value.is_object()) {
    for (const auto& [name, offset] : value.items()) {
      workload.offsets[tensor_name(workload, name)] = count_of(offset, "offset", 0);
    }
    return;
  }
  for (const Parameter& parameter : workload.op->parameters) {
    workload.offsets[std::string(parameter.name)] = count_of(value, "offset", 0);
  }
}

void read_data(const Json& value, Workload& workload) {
  for (const auto& [name, pattern] : entries_of(value, "data")) {
    workload.data[tensor_name(workload, name)] = text_of(pattern, name);
  }
}

void read_with(const Json& value, Workload& workload) {
  auto& with = workload.with.emplace();
  for (const Json& name : items_of(value, "with", true)) {
    with.push_back(tensor_name(workload, text_of(name, "with")));
  }
}

Goal& goal_of(Workload& workload) {
  return workload.goal ? *workload.goal : workload.goal.emplace();
}

void read_target(const Json& value, Workload& workload) {
  goal_of(workload).ratio = ratio_of(value, "target");
  goal_of(workload).tolerance = kTargetTolerance;
}

struct Key {
  std::string_view name;
  void (*read)(const Json& value, Workload& workload);
};

constexpr Key kKeys[] = {
    {"name", [](const Json& v, Workload& w) { w.name = text_of(v, "name"); }},
    {"op", [](const Json& v, Workload& w) { w.op = &named(all_ops(), text_of(v, "op"), "op"); }},
    {"dtype", read_dtypes},
    {"sizes", read_sizes},
    {"options", read_options},
    {"data", read_data},
    {"with", read_with},
    {"offset", read_offsets},
    {"channels_last",
     [](const Json& v, Workload& w) { w.channels_last = flag_of(v, "channels_last"); }},
    {"in_place", [](const Json& v, Workload& w) { w.in_place = flag_of(v, "in_place"); }},
    {"graph", [](const Json& v, Workload& w) { w.graph = flag_of(v, "graph"); }},
    {"max_bytes", [](const Json& v, Workload& w) { w.max_bytes = count_of(v, "max_bytes", 1); }},
    {"target", read_target},
    {"limit", [](const Json& v, Workload& w) { goal_of(w).ratio = ratio_of(v, "limit"); }},
    {"versus", [](const Json& v, Workload& w) { goal_of(w).versus = text_of(v, "versus"); }},
};

void read_workload(const Json& entry, Workload& workload) {
  if (!entry.is_object()) throw Error("a workload must be an object");
  // These come first: the other keys are read against the op, and errors quote the name.
  for (const char* key : {"name", "op", "dtype"}) {
    if (!entry.contains(key)) throw Error("'", key, "' is missing");
    named(kKeys, key, "key").read(entry[key], workload);
  }
  for (const auto& [key, value] : entry.items()) named(kKeys, key, "key").read(value, workload);
  expect(!workload.name.empty(), "name", "at least one character long");
  if (entry.contains("target") && entry.contains("limit")) {
    throw Error("give 'target' or 'limit', not both");
  }
  if (workload.goal && workload.goal->ratio == 0) throw Error("'versus' needs a 'limit'");
}

Json parse_json(std::string_view text, const std::string& origin) {
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth)
      throw Error(origin, ": values are nested more than ", kMaxDepth, " deep");
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // begins with the exception's id, in brackets
    throw Error(origin, ": ", message.substr(message.find("] ") + 2));
  }
}

}  // namespace

std::vector<Workload> parse_workloads(std::string_view text, const std::string& origin) {
  const Json document = parse_json(text, origin);
  const Json& entries = document.contains("workloads") ? document["workloads"] : document;
  if (!entries.is_array()) throw Error(origin, ": expected a list of workloads");
  std::vector<Workload> workloads;
  for (const Json& entry : entries) {
    Workload& workload = workloads.emplace_back();
    workload.suite = std::filesystem::path(origin).stem();
    workload.name = "workload " + std::to_string(workloads.size());
    try {
      read_workload(entry, workload);
    } catch (const Error& error) {
      throw Error(origin, ": ", workload.name, ": ", error.what());
    }
  }
  return workloads;
}

std::vector<Workload> read_workloads(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kMaxFileBytes + 1, '\0');
  if (!file.read(text.data(), static_cast<std::streamsize>(text.size())) && !file.eof()) {
    throw Error(path, ": cannot be read: ", std::generic_category().message(errno));
  }
  text.resize(file.gcount());
  if (text.size() > kMaxFileBytes) throw Error(path, ": the file is larger than 1 MiB");
  return parse_workloads(text, path);
}

}  // namespace millrace::bench
