#include "library.h"

#include <dlfcn.h>

#include <cstdlib>

#include "error.h"

namespace millrace::bench {

Library::Library(std::string path) {
  const char* from_environment = std::getenv("MILLRACE_LIBRARY");
  if (path.empty() && from_environment) path = from_environment;
  if (path.empty()) {
    path = "libmillrace.so";
  } else if (path.find('/') == std::string::npos) {
    path = "./" + path;  // or dlopen would search for it, and might find another build
  }
  handle_ = dlopen(path.c_str(), RTLD_NOW);
  if (handle_ == nullptr) throw Error(dlerror(), "; name the library with --library");
  if (dlsym(handle_, "millrace_version") == nullptr)
    throw Error(path, " is not a Millrace library");
}

std::string Library::version() const {
  return reinterpret_cast<decltype(&millrace_version)>(dlsym(handle_, "millrace_version"))();
}

std::string Library::gpu_obstacle() const {
  const auto count = reinterpret_cast<decltype(&millrace_cuda_device_count)>(
      dlsym(handle_, "millrace_cuda_device_count"));
  char reason[256] = "there is no CUDA device";
  return count(reason, sizeof reason) > 0 ? "" : reason;
}

void* Library::function(const Op& op, std::string_view suffix) const {
  return dlsym(handle_, std::string("millrace_").append(op.name).append(suffix).c_str());
}

}  // namespace millrace::bench
