include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# A conda prefix has no licence files; they stay in the unpacked package, which the prefix's record names.
function(_tenspan_licences out name copy)
  set(folder "${copy}")
  file(GLOB record "${copy}/conda-meta/${name}-*.json")
  if(record)
    file(READ "${record}" json)
    string(JSON package ERROR_VARIABLE ignored GET "${json}" extracted_package_dir)
    set(folder "${package}/info/licenses")
  endif()
  file(GLOB licences LIST_DIRECTORIES OFF "${folder}/LICENSE*")
  set(${out} "${licences}" PARENT_SCOPE)
endfunction()

# A library that we obtained goes with the package, in a folder where it shadows no other copy.
function(_tenspan_install_copy target name copy)
  if(NOT copy)
    return()
  endif()
  set(destination "${CMAKE_INSTALL_INCLUDEDIR}/tenspan-${name}")
  _tenspan_licences(licences ${name} "${copy}")
  install(DIRECTORY "${copy}/include/" DESTINATION "${destination}")
  install(FILES ${licences} DESTINATION "${destination}")
  target_include_directories(${target} INTERFACE "$<INSTALL_INTERFACE:${destination}>")
endfunction()

# The file finds the prefix from its own place, so the package can be moved, unless its folders are absolute.
function(_tenspan_install_pkg_config)
  set(destination "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
  set(pkg_config_prefix "${CMAKE_INSTALL_PREFIX}")
  if(NOT IS_ABSOLUTE "${destination}")
    cmake_path(NORMAL_PATH destination)
    string(REGEX REPLACE "[^/]+" ".." way_up "${destination}")
    set(pkg_config_prefix "\${pcfiledir}/${way_up}")
  endif()
  set(base "\${prefix}")
  cmake_path(APPEND base "${CMAKE_INSTALL_INCLUDEDIR}" OUTPUT_VARIABLE pkg_config_includedir)
  cmake_path(APPEND base "${CMAKE_INSTALL_LIBDIR}" OUTPUT_VARIABLE pkg_config_libdir)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tenspan_c.pc.in" tenspan_c.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/tenspan_c.pc" DESTINATION "${destination}")
endfunction()

_tenspan_install_copy(tenspan_tenspan xsimd "${TENSPAN_XSIMD_COPY}")
_tenspan_install_copy(tenspan_io nlohmann_json "${TENSPAN_NLOHMANN_JSON_COPY}")
_tenspan_install_copy(tenspan_interop dlpack "${TENSPAN_DLPACK_COPY}")

set(TENSPAN_NEEDS_INSTALLED_XSIMD ON)
if(TENSPAN_XSIMD_COPY)
  set(TENSPAN_NEEDS_INSTALLED_XSIMD OFF)
endif()

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/tenspan" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS ${TENSPAN_LIBRARIES} EXPORT tenspanTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

set(package_directory "${CMAKE_INSTALL_DATADIR}/cmake/tenspan")
install(EXPORT tenspanTargets NAMESPACE tenspan:: DESTINATION "${package_directory}")
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/tenspanConfig.cmake.in" tenspanConfig.cmake
  INSTALL_DESTINATION "${package_directory}")
write_basic_package_version_file(tenspanConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/tenspanConfig.cmake" "${PROJECT_BINARY_DIR}/tenspanConfigVersion.cmake"
  "${CMAKE_CURRENT_LIST_DIR}/CudaTarget.cmake" "${CMAKE_CURRENT_LIST_DIR}/RuntimeTarget.cmake"
  "${CMAKE_CURRENT_LIST_DIR}/CompiledTarget.cmake" "${CMAKE_CURRENT_LIST_DIR}/operator_library.map"
  "${CMAKE_CURRENT_LIST_DIR}/Compression.cmake" DESTINATION "${package_directory}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/src/compiled" "${PROJECT_SOURCE_DIR}/src/runtime" DESTINATION "${package_directory}")
install(FILES "${PROJECT_SOURCE_DIR}/tools/tenspan_gdb.py" DESTINATION "${CMAKE_INSTALL_DATADIR}/tenspan")

if(TENSPAN_BUILD_C)
  install(FILES "${PROJECT_SOURCE_DIR}/bindings/c/include/tenspan/tenspan.h"
    DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/tenspan")
  install(TARGETS tenspan_c EXPORT tenspanCTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(EXPORT tenspanCTargets NAMESPACE tenspan:: DESTINATION "${package_directory}")
  _tenspan_install_pkg_config()
endif()
