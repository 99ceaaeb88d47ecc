#include "flags.h"

#include <getopt.h>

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

}  // namespace

Flags parse_flags(int argc, char** argv) {
  std::vector<option> options;
  for (const Flag& flag : kFlags) {
    options.push_back({flag.name, flag.argument ? required_argument : no_argument, nullptr, 0});
  }
  options.push_back({});

  Flags flags;
  int index = 0;
  for (int found = 0; (found = getopt_long(argc, argv, "", options.data(), &index)) != -1;) {
    if (found != 0) throw Error("--help lists the options");  // getopt has said what is wrong
    try {
      kFlags[index].set(flags, optarg);
    } catch (const Error& error) {
      throw Error("--", kFlags[index].name, ": ", error.what());
    }
  }
  flags.filters.insert(flags.filters.end(), argv + optind, argv + argc);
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
