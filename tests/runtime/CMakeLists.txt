# The registry's tests: the target tenspan_runtime_suite and the label runtime.
#
# They run on tenspan::runtime as a user gets it, and on a small build, with four element types, for the simulated device.
# Under a sanitizer they run only on a small build for the host.
enable_language(C)

set(TENSPAN_TEST_EMULATOR "")
set(examples "${PROJECT_SOURCE_DIR}/examples/operators")
set(small_types bool int32 int64 float32)
# A build with few kernels leaves some of their helpers unused.
set(small_flags -O0 -Wno-unused-function -Wno-unneeded-internal-declaration)
tenspan_warning_flags(warnings)
tenspan_sanitizer_flags(sanitizers)
add_custom_target(tenspan_runtime_suite)

function(compile_runtime_with runtime)
  get_target_property(parts ${runtime} TENSPAN_PARTS)
  foreach(target IN LISTS runtime parts)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings};${ARGN}>")
  endforeach()
endfunction()

function(add_small_runtime)
  _tenspan_add_runtime(tenspan_small_runtime "${PROJECT_SOURCE_DIR}/src/runtime" ${kernels} TYPES ${small_types} ${ARGN})
  compile_runtime_with(tenspan_small_runtime ${small_flags} ${sanitizers})
  # Editors and clang-tidy read those files once, as tenspan::runtime's.
  set_target_properties(tenspan_small_runtime PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# add_test_library(<folder> <name> <source> [<definitions>...])
function(add_test_library folder name source)
  set(target tenspan_${folder}_library_${name})
  tenspan_add_operator_library(${target} "${source}")
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "$<1:${folder}>")
  target_compile_definitions(${target} PRIVATE ${ARGN})
  target_compile_options(${target} PRIVATE ${warnings} ${sanitizers})
  add_dependencies(tenspan_runtime_suite ${target})
endfunction()

function(add_host_libraries)
  add_test_library(host example "${examples}/library.cpp")
  add_test_library(host moving_average "${examples}/moving_average.c")
  add_test_library(host affine "${examples}/../onnx/affine_library.cpp")
  add_test_library(host conveniences libraries/conveniences.cpp)
  add_test_library(host probes libraries/probes.c)
  add_test_library(host foreign libraries/probes.c ENTRY=something_else)
  add_test_library(host next_major libraries/probes.c MAJOR=2)
  add_test_library(host next_minor libraries/probes.c MINOR=1)
  add_test_library(host duplicate libraries/probes.c [[LAST="Last"]])
  add_test_library(host malformed libraries/probes.c [[LAST="Last\050"]])
endfunction()

# It is built by hand, with none of the flags that tenspan_add_operator_library gives.
function(add_library_by_clang)
  find_program(TENSPAN_TEST_CLANG NAMES clang++-19 clang++)
  if(NOT TENSPAN_TEST_CLANG OR TENSPAN_TEST_SANITIZERS OR NOT on_linux)
    return()
  endif()
  tenspan_include_flags(includes)
  set(library "${CMAKE_CURRENT_BINARY_DIR}/host/example_by_clang.so")
  add_custom_command(OUTPUT "${library}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E make_directory host
    COMMAND "${TENSPAN_TEST_CLANG}" -std=c++20 -O1 -fPIC -shared ${includes} -Wall -Wextra -Werror -MD -MF by_clang.d
      "${examples}/library.cpp" -o "${library}"
    DEPFILE by_clang.d)
  add_custom_target(tenspan_library_by_clang DEPENDS "${library}")
  add_dependencies(tenspan_runtime_suite tenspan_library_by_clang)
endfunction()

# add_runtime_program(<program> <support> <runtime> <folder of libraries> <arguments of add_test_program>...)
function(add_runtime_program program support runtime folder)
  add_test_program(tenspan_runtime_suite ${program} runtime ${support} BATCH ${ARGN})
  if(TARGET ${program})
    target_link_libraries(${program} PRIVATE ${runtime} ${CMAKE_DL_LIBS})
    target_compile_definitions(${program} PRIVATE "TENSPAN_TEST_LIBRARIES=\"${CMAKE_CURRENT_BINARY_DIR}/${folder}\""
      "TENSPAN_TEST_SUFFIX=\"${CMAKE_SHARED_MODULE_SUFFIX}\"")
  endif()
endfunction()

# The program is built with no -m flag, so any processor must run it, and each with its own kernels.
function(add_emulated_test processor instruction_set)
  add_test(NAME runtime.on_${processor} COMMAND "${TENSPAN_TEST_QEMU}" -cpu ${processor}
    $<TARGET_FILE:tenspan_runtime_tests> --gtest_brief=1 --gtest_filter=-Seeding.*:OnnxSession.Allocates*)
  set_tests_properties(runtime.on_${processor} PROPERTIES LABELS runtime TIMEOUT 600
    ENVIRONMENT "TENSPAN_TEST_EMULATED=1;TENSPAN_TEST_INSTRUCTION_SET=${instruction_set}")
endfunction()

function(add_tests_of_the_whole_build)
  compile_runtime_with(tenspan_runtime)
  add_executable(tenspan_operator_table operator_table.cpp)
  target_link_libraries(tenspan_operator_table PRIVATE tenspan::runtime)
  add_dependencies(tenspan_runtime_suite tenspan_operator_table)
  add_test(NAME runtime.operator_table COMMAND tenspan_operator_table "${PROJECT_SOURCE_DIR}/docs/operator-table.md")
  set_tests_properties(runtime.operator_table PROPERTIES LABELS runtime)
  find_program(TENSPAN_TEST_QEMU qemu-x86_64)
  if(on_linux AND TENSPAN_TEST_QEMU AND TARGET tenspan_runtime_tests AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_emulated_test(qemu64 SSE2)
    add_emulated_test(Haswell AVX2)
  endif()
endfunction()

# The simulation's state is the program's, so the program exports it to the library.
function(add_simulated_tests)
  add_small_runtime(HOST_KERNELS_OF tenspan_runtime CUDA tenspan_simulation cpp)
  target_compile_definitions(tenspan_small_runtime_cuda PRIVATE TENSPAN_CUDA_KERNELS=1 TENSPAN_NO_SIMD)
  add_runtime_program(tenspan_simulated_runtime_tests tenspan_simulated_support tenspan_small_runtime simulated
    FOLDERS runtime runtime/device onnx/simulated)
  if(TARGET tenspan_simulated_runtime_tests)
    set_target_properties(tenspan_simulated_runtime_tests PROPERTIES ENABLE_EXPORTS ON)
  endif()
  # For scripts/gpu-check --rehearse.
  add_executable(tenspan_simulated_onnx_models EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/benchmarks/cuda/onnx_models.cpp")
  target_link_libraries(tenspan_simulated_onnx_models PRIVATE tenspan_small_runtime)
  add_test_library(simulated example "${examples}/library.cpp" TENSPAN_CUDA_KERNELS=1 TENSPAN_NO_SIMD)
  target_include_directories(tenspan_simulated_library_example PRIVATE ../simulation/include)
endfunction()

add_host_libraries()
add_library_by_clang()
add_test_support(tenspan_runtime_support)
if(TENSPAN_TEST_SANITIZERS)
  add_small_runtime()
  add_runtime_program(tenspan_runtime_tests tenspan_runtime_support tenspan_small_runtime host
    FOLDERS runtime runtime/host onnx)
else()
  add_runtime_program(tenspan_runtime_tests tenspan_runtime_support tenspan::runtime host
    FOLDERS runtime runtime/host onnx)
  add_tests_of_the_whole_build()
  if(on_linux)
    add_simulated_tests()
  endif()
endif()
if(TARGET tenspan_gpu_suite)
  add_subdirectory(device)
endif()
