cmake_minimum_required(VERSION 3.25)
project(running_sum LANGUAGES C)

if(NOT TARGET millrace::millrace)
  find_package(millrace REQUIRED)
endif()

add_executable(running_sum main.c)
target_link_libraries(running_sum PRIVATE millrace::millrace)
