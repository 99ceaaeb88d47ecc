cmake_minimum_required(VERSION 3.25)
project(multi_gpu_transpose LANGUAGES CXX)

if(NOT TARGET millrace::millrace)
  find_package(millrace REQUIRED)
endif()
find_package(CUDAToolkit REQUIRED)

add_executable(multi_gpu_transpose main.cpp)
target_compile_features(multi_gpu_transpose PRIVATE cxx_std_20)
target_link_libraries(multi_gpu_transpose PRIVATE millrace::millrace CUDA::cudart_static)
