# Languages, architectures, and the flags that every target shares (millrace_flags).

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${MILLRACE_WERROR})

find_package(Threads REQUIRED)

add_library(millrace_flags INTERFACE)
target_include_directories(millrace_flags INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/generated/include)
target_compile_definitions(millrace_flags INTERFACE MILLRACE_CUDA=$<BOOL:${MILLRACE_CUDA}>)
# A fused multiply-add would move bin edges and coordinates on CPUs that have one.
target_compile_options(millrace_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra,-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all;--compress-mode=size>")
# nvcc takes `status = other;` for a discarded [[nodiscard]] value. The host compiler finds real ones.
target_compile_options(millrace_flags INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-diag-suppress=2810>)

if(NOT MILLRACE_CUDA)
  return()
endif()

set(MILLRACE_RELEASE_ARCHITECTURES 75-real 80-real 86-real 89-real 90-real 100-real 120)
if(MILLRACE_RELEASE)
  set(CMAKE_CUDA_ARCHITECTURES ${MILLRACE_RELEASE_ARCHITECTURES})
elseif(NOT CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE cards ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
  list(TRANSFORM cards REPLACE "([0-9]+)\\.([0-9])" "\\1\\2-real")
  list(FILTER cards INCLUDE REGEX "^(75|[89][0-9]|1[0-9][0-9])-")  # CUDA 13 starts at sm_75
  list(REMOVE_DUPLICATES cards)
  if(NOT cards)
    set(cards 90-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${cards} CACHE STRING "The GPUs to build for")
endif()

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit 13 REQUIRED)

# The oldest architecture that is embedded as PTX, or 0. It tells a card with no kernel image early.
set(MILLRACE_PTX_ARCHITECTURE ${CMAKE_CUDA_ARCHITECTURES})
list(FILTER MILLRACE_PTX_ARCHITECTURE INCLUDE REGEX "^[0-9]+(-virtual)?$")
list(TRANSFORM MILLRACE_PTX_ARCHITECTURE REPLACE "-virtual" "")
list(SORT MILLRACE_PTX_ARCHITECTURE COMPARE NATURAL)
list(APPEND MILLRACE_PTX_ARCHITECTURE 0)
list(GET MILLRACE_PTX_ARCHITECTURE 0 MILLRACE_PTX_ARCHITECTURE)
