# The library's own objects, for the GPU gate. The linker's --wrap puts this folder's functions
# between them and their static CUDA runtime, so the library itself has no hooks for tests.
add_library(millrace_shimmed SHARED
  $<TARGET_OBJECTS:millrace_objects> launches.cpp smaller_card.cpp)
set_target_properties(millrace_shimmed PROPERTIES OUTPUT_NAME millrace)
target_link_libraries(millrace_shimmed PRIVATE millrace_flags Threads::Threads CUDA::cudart_static)
target_link_options(millrace_shimmed PRIVATE
  LINKER:--wrap=cudaLaunchKernel,--wrap=cudaLaunchKernelExC,--wrap=cudaGetDeviceProperties)
millrace_seal(millrace_shimmed ${PROJECT_SOURCE_DIR}/cmake/millrace.map)
