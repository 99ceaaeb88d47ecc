find_package(GTest REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

set(folders support ${MILLRACE_FAMILIES})
if(MILLRACE_IS_WHOLE)
  list(APPEND folders core)
endif()
if(TARGET millrace_baracuda)
  list(APPEND folders baracuda)
endif()
set(patterns)
foreach(folder ${folders})
  list(APPEND patterns ${folder}/*.cpp ${folder}/*.c)
  if(MILLRACE_CUDA)
    list(APPEND patterns ${folder}/*.cu)
  endif()
endforeach()
file(GLOB sources CONFIGURE_DEPENDS ${patterns})

add_executable(millrace_tests ${sources})
# sample/routes.cpp asks the planner, which the library does not export.
target_sources(millrace_tests PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:millrace_objects>,INCLUDE,kernels/(sample/(sparse/|links/)?plan|core/view)>")
target_include_directories(millrace_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(millrace_tests SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(millrace_tests PRIVATE
  millrace millrace_flags GTest::gtest GTest::gtest_main
  $<TARGET_NAME_IF_EXISTS:millrace_baracuda> $<$<BOOL:${MILLRACE_CUDA}>:CUDA::cudart_static>)
# Oracles are small, and optimising them further costs more time than it saves.
target_compile_options(millrace_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
target_compile_options(millrace_tests PRIVATE "$<$<COMPILE_LANGUAGE:C>:-std=c99;-pedantic-errors>")
add_test(NAME millrace_tests COMMAND millrace_tests)
