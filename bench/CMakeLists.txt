# millrace_bench. It opens the library at run time, so one program can measure any build of it.

find_package(benchmark 1.9 REQUIRED)
find_package(nlohmann_json 3.12 REQUIRED)

# The suites are compiled in, so that the program can be copied to a GPU machine by itself.
file(GLOB suite_files CONFIGURE_DEPENDS workloads/*.json)
list(APPEND suite_files ${PROJECT_SOURCE_DIR}/generated/bench/dtypes.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${suite_files})
set(SUITES "")
foreach(file ${suite_files})
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND SUITES "{\"${name}\", R\"json(${text})json\"},\n")
endforeach()
configure_file(harness/suites.cpp.in suites.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp)
add_executable(millrace_bench
  ${sources} ${PROJECT_SOURCE_DIR}/generated/bench/ops.cpp ${CMAKE_CURRENT_BINARY_DIR}/suites.cpp)
target_link_libraries(millrace_bench PRIVATE
  millrace_flags benchmark::benchmark nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
if(MILLRACE_CUDA)
  target_sources(millrace_bench PRIVATE harness/cuda_machine.cu)
  target_link_libraries(millrace_bench PRIVATE CUDA::cudart_static)
endif()
set_target_properties(millrace_bench PROPERTIES BUILD_RPATH "$ORIGIN;$ORIGIN/.." LINKER_LANGUAGE CXX)
add_dependencies(millrace_bench millrace)

# These units do nothing that is timed, and optimising them would double the build's time.
list(FILTER sources INCLUDE REGEX "/(conventions|flags|problem|record|selection|workload)\\.cpp$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")

# CUB as a peer, which only ./run peers needs.
add_custom_target(millrace_peers DEPENDS millrace_bench)
if(MILLRACE_CUDA)
  add_library(millrace_cub_peer MODULE EXCLUDE_FROM_ALL peers/cub.cu)
  add_dependencies(millrace_peers millrace_cub_peer)
endif()
