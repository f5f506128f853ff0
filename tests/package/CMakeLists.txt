# add_package_test(<label> <name> <way> [<program> <options for CMake>...])
function(add_package_test label name way)
  add_test(NAME ${label}.${name}
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/use.sh" ${way} "${TENSPAN_XSIMD_INCLUDES}" ${ARGN})
  set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endfunction()

foreach(way IN ITEMS add_subdirectory fetch_content find_package bare_include)
  add_package_test(package ${way} ${way})
endforeach()
add_package_test(package runtime find_package runtime)
add_package_test(package compiled fetch_content compiled)

# It is part of the suite that has built the C library.
if(TARGET tenspan_c_suite AND NOT TENSPAN_TEST_SANITIZERS)
  add_test(NAME c.pkg_config COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/use_pkg_config.sh" $<TARGET_FILE:tenspan_c>)
  set_tests_properties(c.pkg_config PROPERTIES LABELS c ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endif()

# Both ways get tenspan::cuda from one file, so each is tried with one kind of program.
if(TENSPAN_BUILD_CUDA_PROGRAMS)
  set(toolkit "-DCUDAToolkit_ROOT=${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}")
  add_package_test(nvcc package.kernels find_package kernels "-DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}"
    -DCMAKE_CUDA_ARCHITECTURES=90)
  add_package_test(nvcc package.plain add_subdirectory plain "${toolkit}")
  add_package_test(nvcc package.unused_toolkit add_subdirectory host "${toolkit}")
endif()
