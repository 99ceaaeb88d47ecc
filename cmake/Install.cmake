# Installs the libraries and headers, with a relocatable CMake package and pkg-config files.

include(CMakePackageConfigHelpers)

set(libraries millrace)
foreach(optional millrace_static millrace_baracuda)
  if(TARGET ${optional})
    list(APPEND libraries ${optional})
  endif()
endforeach()
install(TARGETS ${libraries} EXPORT millrace LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY generated/include/ DESTINATION include)
install(FILES LICENSE DESTINATION share/doc/millrace)

# The scan engine is headers alone. They keep their places, since they include each other by path.
# docs/ops/scan.md lists their stable names; the rest is internal.
add_library(scan_engine INTERFACE)
add_library(millrace::scan_engine ALIAS scan_engine)
target_include_directories(scan_engine INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(scan_engine INTERFACE cuda_std_20)
target_compile_options(scan_engine INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-diag-suppress=2810>")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/millrace)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_BINARY_DIR}/include/millrace/kernels SYMBOLIC)
install(TARGETS scan_engine EXPORT millrace)
install(DIRECTORY kernels/core DESTINATION include/millrace/kernels
        FILES_MATCHING PATTERN *.h PATTERN *.cuh PATTERN entry EXCLUDE)
install(DIRECTORY kernels/scan/engine DESTINATION include/millrace/kernels/scan OPTIONAL)
install(FILES generated/core/codes.h DESTINATION include/millrace/generated/core)

install(EXPORT millrace NAMESPACE millrace:: FILE millraceTargets.cmake DESTINATION lib/cmake/millrace)
configure_file(cmake/millraceConfig.cmake.in millraceConfig.cmake @ONLY)
write_basic_package_version_file(millraceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/millraceConfig.cmake ${PROJECT_BINARY_DIR}/millraceConfigVersion.cmake
        DESTINATION lib/cmake/millrace)

list(REMOVE_ITEM libraries millrace_static)
foreach(library ${libraries})
  configure_file(cmake/millrace.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION lib/pkgconfig)
endforeach()

# `cpack` puts all of this, stripped, in one archive.
if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME millrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CHECKSUM SHA256)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
