#include "flags.h"

#include <algorithm>
#include <charconv>
#include <cstdio>

#include "error.h"

namespace millrace::bench {
namespace {

template <class Number>
Number number(std::string_view text, Number least, Number most) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && value >= least && value <= most) return value;
  throw Error("'", text, "' is not a number from ", static_cast<int64_t>(least), " to ",
              static_cast<int64_t>(most));
}

std::string device_kind(std::string_view text) {
  if (text != "cpu" && text != "cuda") throw Error("'", text, "' is neither cpu nor cuda");
  return std::string(text);
}

struct Flag {
  const char* name;
  const char* argument;  // null for a switch
  const char* help;
  void (*set)(Flags& flags, const char* value);
};

constexpr Flag kFlags[] = {
    {"filter", "REGEX", "only cases whose name matches; may be repeated",
     [](Flags& f, const char* v) { f.filters.emplace_back(v); }},
    {"suite", "NAME", "only this built-in suite; may be repeated",
     [](Flags& f, const char* v) { f.suites.emplace_back(v); }},
    {"workloads", "FILE", "this file's workloads, not the built-in ones; may be repeated",
     [](Flags& f, const char* v) { f.workload_files.emplace_back(v); }},
    {"out", "FILE", "write the record there", [](Flags& f, const char* v) { f.out = v; }},
    {"device", "cpu|cuda", "default: cuda if there is a usable GPU",
     [](Flags& f, const char* v) { f.device = device_kind(v); }},
    {"library", "FILE", "the libmillrace.so to measure",
     [](Flags& f, const char* v) { f.library = v; }},
    {"samples", "N", "batches per case (9)",
     [](Flags& f, const char* v) { f.samples = number(v, 1, 1000); }},
    {"batch-ms", "MS", "the length of a batch (3)",
     [](Flags& f, const char* v) { f.batch_ms = number(v, 0.0, 1e4); }},
    {"max-bytes", "N", "shrink larger cases to this (8 MiB on the CPU, no limit on a GPU)",
     [](Flags& f, const char* v) { f.max_bytes = number<int64_t>(v, 1, int64_t{1} << 50); }},
    {"no-check", nullptr, "do not compare outputs with the CPU path's",
     [](Flags& f, const char*) { f.check = false; }},
    {"once", nullptr, "call each case once and time nothing, for profilers and sanitizers",
     [](Flags& f, const char*) { f.once = true; }},
    {"list", nullptr, "print the cases' names, and stop",
     [](Flags& f, const char*) { f.list = true; }},
    {"describe", nullptr, "print the cases' tensors and options as JSON, and stop",
     [](Flags& f, const char*) { f.describe = true; }},
    {"commit", "ID", "for the record: the commit",
     [](Flags& f, const char* v) { f.source.commit = v; }},
    {"subject", "TEXT", "for the record: its subject",
     [](Flags& f, const char* v) { f.source.subject = v; }},
    {"source-hash", "HASH", "for the record: the hash of the sources",
     [](Flags& f, const char* v) { f.source.hash = v; }},
    {"help", nullptr, "print this, and stop", [](Flags& f, const char*) { f.help = true; }},
};

// Only a whole name matches. getopt_long also takes a prefix, which a new flag could make
// ambiguous.
const Flag& find_flag(std::string_view name) {
  const Flag* found = std::ranges::find_if(
      kFlags, [&](const Flag& flag) { return name == std::string("--") + flag.name; });
  if (found == std::end(kFlags)) throw Error("'", name, "' is unknown; --help lists the options");
  return *found;
}

}  // namespace

Flags parse_flags(int argc, char** argv) {
  Flags flags;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word == "--") {
      flags.filters.insert(flags.filters.end(), argv + i + 1, argv + argc);
      break;
    }
    if (!word.starts_with('-')) {
      flags.filters.emplace_back(word);
      continue;
    }
    const size_t equals = word.find('=');
    const Flag& flag = find_flag(word.substr(0, equals));
    const char* value = equals == std::string_view::npos ? nullptr : argv[i] + equals + 1;
    if (flag.argument == nullptr && value != nullptr)
      throw Error("--", flag.name, " takes no value");
    if (flag.argument != nullptr && value == nullptr) {
      if (++i == argc) throw Error("--", flag.name, " needs a value: ", flag.argument);
      value = argv[i];
    }
    try {
      flag.set(flags, value);
    } catch (const Error& error) {
      throw Error("--", flag.name, ": ", error.what());
    }
  }
  if (flags.once && !flags.out.empty())
    throw Error("--once times nothing, so --out has nothing to write");
  return flags;
}

void print_usage() {
  std::puts(
      "Usage: millrace_bench [OPTION]... [REGEX]...\nTimes Millrace's ops through the C ABI.\n");
  for (const Flag& flag : kFlags) {
    const std::string usage = std::string(flag.name) + " " + (flag.argument ? flag.argument : "");
    std::printf("  --%-18s %s\n", usage.c_str(), flag.help);
  }
  std::puts("\nExits with 1 if a case fails, and 2 on bad input. A missed target is no failure.");
}

}  // namespace millrace::bench
