# Instruments the CPU path (millrace_instrumented) as MILLRACE_SANITIZE says. ci/sanitize uses it.

add_library(millrace_instrumented INTERFACE)
if(NOT MILLRACE_SANITIZE)
  return()
endif()
if(MILLRACE_CUDA OR NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "MILLRACE_SANITIZE needs clang and MILLRACE_CUDA=OFF")
endif()

if(MILLRACE_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined,implicit-signed-integer-truncation)
  target_compile_definitions(millrace_instrumented INTERFACE _GLIBCXX_ASSERTIONS)
elseif(MILLRACE_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
else()
  message(FATAL_ERROR "MILLRACE_SANITIZE must be address or thread, got ${MILLRACE_SANITIZE}")
endif()
# The counters guide the fuzzer. Comparisons are not traced, which would slow the tests.
target_compile_options(millrace_instrumented INTERFACE
  -fsanitize-coverage=inline-8bit-counters,pc-table ${sanitizers} -O1 -gline-tables-only)
add_link_options(${sanitizers})
