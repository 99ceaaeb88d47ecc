# The library's own objects, but for two: cards.cpp makes up CUDA devices, and threads start sooner.
add_library(millrace_eager_threads OBJECT ${PROJECT_SOURCE_DIR}/kernels/core/threads.cpp)
target_link_libraries(millrace_eager_threads PRIVATE millrace_flags millrace_instrumented)
target_compile_definitions(millrace_eager_threads PRIVATE MILLRACE_FUZZING)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(millrace_fuzz ${sources} ${PROJECT_SOURCE_DIR}/generated/bench/ops.cpp
  "$<FILTER:$<TARGET_OBJECTS:millrace_objects>,EXCLUDE,/(cuda_absent|threads)\\.cpp>")
target_link_libraries(millrace_fuzz PRIVATE
  millrace_eager_threads millrace_flags Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(millrace_fuzz PRIVATE -O1)
target_link_options(millrace_fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(millrace_fuzz PROPERTIES ENABLE_EXPORTS ON)  # ops are found by their names
