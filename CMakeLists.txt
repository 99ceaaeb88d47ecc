cmake_minimum_required(VERSION 3.25)

include(generated/spec.cmake)
project(millrace VERSION ${MILLRACE_SPEC_VERSION} LANGUAGES C CXX
        DESCRIPTION "Memory-bound tensor ops for CUDA and the CPU")

option(MILLRACE_CUDA "Build the CUDA path, which needs the CUDA Toolkit" ON)
option(MILLRACE_STATIC "Also build libmillrace.a" OFF)
option(MILLRACE_RELEASE "Build for every release architecture, not just this machine's" OFF)
option(MILLRACE_TESTS "Build the tests, which need GoogleTest and DLPack" OFF)
option(MILLRACE_BENCH "Build the benchmark, which needs Google Benchmark and nlohmann/json" OFF)
option(MILLRACE_WERROR "Treat warnings as errors" OFF)
set(MILLRACE_FAMILIES "" CACHE STRING "Build only these op families, to work on them quickly")

if(NOT MILLRACE_FAMILIES)
  set(MILLRACE_FAMILIES ${MILLRACE_SPEC_FAMILIES})
  set(MILLRACE_IS_WHOLE TRUE)
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Compilers.cmake)
include(cmake/Library.cmake)
include(cmake/Install.cmake)

if(MILLRACE_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(MILLRACE_BENCH)
  add_subdirectory(bench)
endif()
