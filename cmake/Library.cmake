# libmillrace.so, libmillrace_baracuda.so, and libmillrace.a if it is asked for.

# Links a shared library so that it needs only glibc, and exports only what `version_script` lists.
function(millrace_seal target version_script)
  target_link_options(${target} PRIVATE
    -static-libstdc++ -static-libgcc
    LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:--version-script=${version_script})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX LINK_DEPENDS ${version_script}
                        INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:${target}>
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ResetRpath.cmake)
endfunction()

set(patterns)
foreach(folder core ${MILLRACE_FAMILIES})
  list(APPEND patterns kernels/${folder}/*.cpp generated/${folder}/*.cpp)
  if(MILLRACE_CUDA)
    list(APPEND patterns kernels/${folder}/*.cu generated/${folder}/*.cu)
  endif()
endforeach()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})

set(runtime Threads::Threads)
if(MILLRACE_CUDA)
  list(FILTER sources EXCLUDE REGEX "/cuda_absent\\.cpp$")
  list(APPEND runtime CUDA::cudart_static)
  set_source_files_properties(kernels/core/entry/cuda_device.cu PROPERTIES
    COMPILE_DEFINITIONS MILLRACE_PTX_ARCHITECTURE=${MILLRACE_PTX_ARCHITECTURE})
endif()

add_library(millrace_objects OBJECT ${sources})
target_link_libraries(millrace_objects PRIVATE millrace_flags millrace_instrumented)

function(millrace_add_library target kind)
  add_library(${target} ${kind} $<TARGET_OBJECTS:millrace_objects>)
  add_library(millrace::${target} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME millrace)
  target_link_libraries(${target} PRIVATE ${runtime})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/generated/include> $<INSTALL_INTERFACE:include>)
endfunction()

millrace_add_library(millrace SHARED)
if(NOT MILLRACE_SANITIZE)  # the runtime of a sanitizer is the program's to supply
  millrace_seal(millrace ${CMAKE_CURRENT_LIST_DIR}/millrace.map)
endif()
if(MILLRACE_STATIC)
  millrace_add_library(millrace_static STATIC)
endif()

if(MILLRACE_CUDA AND MILLRACE_IS_WHOLE)
  add_library(millrace_baracuda SHARED generated/baracuda/symbols.cpp compat/baracuda/request.cpp)
  add_library(millrace::millrace_baracuda ALIAS millrace_baracuda)
  target_link_libraries(millrace_baracuda PUBLIC millrace PRIVATE millrace_flags ${runtime})
  millrace_seal(millrace_baracuda ${CMAKE_CURRENT_LIST_DIR}/baracuda.map)
endif()
