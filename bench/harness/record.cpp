#include "record.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <system_error>

#include "error.h"

namespace millrace::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

// To five significant digits, which is more than any timer here resolves.
double rounded(double value) {
  char text[32];
  std::snprintf(text, sizeof text, "%.5g", value);
  return std::strtod(text, nullptr);
}

Json rounded(const std::vector<double>& values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(rounded(value));
  return list;
}

// What is not known is left out.
template <class Value>
void put_known(Json& object, const char* key, const Value& value) {
  if (value != Value{}) object[key] = value;
}

Json option_item(const OptionField& field, double item) {
  if (field.kind == OptionField::kBool) return item != 0;
  if (field.kind == OptionField::kEnum) {
    return std::ranges::find(field.constants, static_cast<int32_t>(item), &Constant::value)->name;
  }
  return field.scalar == "f64" ? Json(item) : Json(static_cast<int64_t>(item));
}

Json options_json(const Workload& workload) {
  Json options = Json::object();
  for (const auto& [name, items] : workload.options) {
    const OptionField& field = named(workload.op->fields, name, "option");
    Json list = Json::array();
    for (const double item : items) list.push_back(option_item(field, item));
    options[name] = field.kind == OptionField::kList ? list : list.front();
  }
  return options;
}

Json problem_json(const Problem& problem) {
  const Workload& workload = problem.workload;
  Json tensors = Json::object();
  for (const Operand& operand : problem.operands) {
    Json& tensor = tensors[std::string(operand.name)];
    tensor = {{"dtype", operand.dtype->name}, {"shape", operand.shape}};
    if (!std::ranges::is_sorted(operand.strides, std::greater{}))
      tensor["strides"] = operand.strides;
    put_known(tensor, "offset", operand.offset);
    put_known(tensor, "data", operand.data);
  }
  Json json = {{"name", workload.name},   {"suite", workload.suite},
               {"op", workload.op->name}, {"dtype", problem.dtype},
               {"tensors", tensors},      {"options", options_json(workload)}};
  put_known(json, "in_place", workload.in_place);
  json["bytes"] = problem.bytes;
  return json;
}

Json case_json(const Result& result) {
  Json json = problem_json(*result.problem);
  if (!result.error.empty()) {
    json["error"] = result.error;
    return json;
  }
  json["workspace_bytes"] = result.workspace_bytes;
  json["checked"] = result.checked;
  json["timing"] = result.as_graph ? "graph" : "calls";
  json["calls_per_sample"] = result.calls_per_sample;
  json["samples_us"] = rounded(result.samples_us);
  json["time_us"] = rounded(result.time_us);
  json["floor_us"] = rounded(result.floor_us);
  json["floors"] = rounded(result.floors());
  json["gb_per_s"] = rounded(result.gb_per_s());
  put_known(json, "sm_mhz", result.sm_mhz);
  put_known(json, "launches", result.launches);
  put_known(json, "host_us", rounded(result.host_us));
  put_known(json, "empty_launch_us", rounded(result.empty_launch_us));
  if (const auto& standing = result.standing) {
    json["goal"] = {{"ratio", standing->goal.ratio},
                    {"tolerance", standing->goal.tolerance},
                    {"measured", rounded(standing->measured)},
                    {"met", standing->is_met()}};
    put_known(json["goal"], "versus", standing->goal.versus);
  }
  return json;
}

Json header_json(const Record& record) {
  char started[32];
  std::tm fields{};
  std::strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&record.started, &fields));

  Json source = {{"version", record.library_version}};
  put_known(source, "commit", record.source.commit);
  put_known(source, "subject", record.source.subject);
  put_known(source, "hash", record.source.hash);

  const Hardware& hardware = record.hardware;
  Json device = {{"kind", record.is_gpu ? "cuda" : "cpu"},
                 {"name", hardware.name},
                 {"processors", hardware.processors}};
  put_known(device, "memory_bytes", hardware.memory_bytes);
  put_known(device, "l2_bytes", hardware.l2_bytes);
  put_known(device, "compute_capability", hardware.compute_capability);
  put_known(device, "driver", record.driver);
  put_known(device, "toolkit", hardware.toolkit);
  put_known(device, "max_sm_mhz", hardware.max_sm_mhz);
  put_known(device, "max_memory_mhz", hardware.max_memory_mhz);

  const Json copy = {{"bytes", record.copy.bytes},
                     {"samples_us", rounded(record.copy.samples_us)},
                     {"gb_per_s", rounded(record.copy.gb_per_s)}};
  return {{"format", "millrace-bench"},
          {"format_version", kFormatVersion},
          {"started", started},
          {"seconds", rounded(record.seconds)},
          {"source", source},
          {"device", device},
          {"copy", copy}};
}

// Text from the command line need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// One item to a line, so that the file can be read, searched and compared as text.
template <class Items, class ToJson>
std::string list_text(const Items& items, ToJson to_json) {
  std::string text = "[";
  for (const auto& item : items)
    text += (text.size() == 1 ? "\n  " : ",\n  ") + dump(to_json(item));
  return text + "\n ]";
}

std::string record_text(const Record& record) {
  const Json header = header_json(record);
  std::string text = "{\n";
  for (const auto& [key, value] : header.items())
    text += " " + dump(key) + ": " + dump(value) + ",\n";
  return text + " \"cases\": " + list_text(record.results, case_json) + "\n}\n";
}

Error cannot_write(const std::string& path, int cause) {
  return Error(path, ": cannot be written: ", std::generic_category().message(cause));
}

}  // namespace

void expect_writable(const std::string& path) {
  const std::filesystem::file_status status = std::filesystem::status(path);
  if (exists(status) && !is_regular_file(status)) throw Error(path, ": is not a regular file");
  if (access(std::filesystem::absolute(path).parent_path().c_str(), W_OK) != 0)
    throw cannot_write(path, errno);
}

void write_record(const Record& record, const std::string& path) {
  const std::string text = record_text(record);
  const std::string partial = path + "." + std::to_string(getpid()) + ".partial";
  std::FILE* file = std::fopen(partial.c_str(), "w");
  if (file == nullptr) throw cannot_write(path, errno);
  const bool is_whole =
      std::fputs(text.c_str(), file) >= 0 && std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  if (std::fclose(file) == 0 && is_whole && std::rename(partial.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  std::remove(partial.c_str());
  throw cannot_write(path, cause);
}

std::string describe(const std::vector<Problem>& problems) {
  return list_text(problems, problem_json);
}

}  // namespace millrace::bench
