// The line that a generated unit is made of.
#pragma once

#include "context.h"
#include "element.h"
#include "status.h"

// Compiles `run` (run_cpu or run_cuda) of an op for one list of element types.
#define MILLRACE_INSTANTIATE(run, Op, ...) \
  template Status run<__VA_ARGS__>(const Op##Args&, const Op##Plan&, const Context&)
