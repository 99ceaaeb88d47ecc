cmake_minimum_required(VERSION 3.25)
project(custom_scan LANGUAGES CXX CUDA)

if(NOT TARGET millrace::scan_engine)
  find_package(millrace REQUIRED)
endif()

add_executable(custom_scan main.cu)
target_link_libraries(custom_scan PRIVATE millrace::scan_engine)
