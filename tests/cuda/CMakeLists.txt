# The CUDA tests on the simulated device, which need no toolkit: the target tenspan_cuda_suite and the label cuda.

# These programs use no SIMD, so any CPU runs them.
set(TENSPAN_TEST_EMULATOR "")

add_subdirectory(../simulation "${CMAKE_CURRENT_BINARY_DIR}/simulation")
tenspan_warning_flags(warnings)
tenspan_optimization_flags(optimization)
tenspan_sanitizer_flags(sanitizers)
# Every simulated thread passes through this library, so it is optimised however the tests are built.
target_compile_options(tenspan_simulation PRIVATE ${warnings} ${sanitizers} -O2)

add_test_support(tenspan_simulated_support -DTENSPAN_NO_SIMD -DTENSPAN_TEST_CUDA=1 -DTENSPAN_TEST_SIMULATED=1)
target_link_libraries(tenspan_simulated_support PUBLIC tenspan_simulation)

add_custom_target(tenspan_cuda_suite)

function(add_simulated_program name)
  add_test_program(tenspan_cuda_suite tenspan_simulated_${name}_tests cuda tenspan_simulated_support ${ARGN})
endfunction()

add_simulated_program(ops BATCH FOLDERS ops fft DEFINE TENSPAN_CUDA_KERNELS=1)
add_simulated_program(sparse BATCH FOLDERS sparse random optim DEFINE TENSPAN_CUDA_KERNELS=1)
add_simulated_program(nn BATCH FOLDERS nn DEFINE TENSPAN_CUDA_KERNELS=1)
add_simulated_program(autodiff BATCH FOLDERS autodiff DEFINE TENSPAN_CUDA_KERNELS=1)
add_simulated_program(cuda BATCH FOLDERS cuda cuda/simulated DEFINE TENSPAN_CUDA_KERNELS=1)
add_simulated_program(plain FOLDERS cuda/plain)
foreach(name IN ITEMS ops sparse nn autodiff)
  set(program tenspan_simulated_${name}_tests)
  if(TARGET ${program})
    # Editors and clang-tidy read those files once, as the host's.
    set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()

# The simulation's own tests stand apart from Tenspan and from tests/support.
test_sources(sources simulation)
if(sources)
  tenspan_batch_sources(sources tenspan_simulation_tests ${sources})
  add_executable(tenspan_simulation_tests ${sources})
  add_dependencies(tenspan_cuda_suite tenspan_simulation_tests)
  target_compile_features(tenspan_simulation_tests PRIVATE cxx_std_20)
  target_include_directories(tenspan_simulation_tests PRIVATE "${tests_directory}")
  target_compile_options(tenspan_simulation_tests PRIVATE ${warnings} ${optimization} ${sanitizers})
  target_link_options(tenspan_simulation_tests PRIVATE ${sanitizers})
  target_link_libraries(tenspan_simulation_tests PRIVATE tenspan_simulation GTest::gtest_main)
  register_tests(tenspan_simulation_tests cuda)
endif()

# Gives a program that is written for nvcc the simulated device instead.
function(simulate target)
  get_target_property(sources ${target} SOURCES)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  target_compile_definitions(${target} PRIVATE TENSPAN_CUDA_KERNELS=1 TENSPAN_NO_SIMD)
  target_compile_options(${target} PRIVATE ${warnings} ${optimization} ${sanitizers})
  target_link_options(${target} PRIVATE ${sanitizers})
  target_link_libraries(${target} PRIVATE ${kernels} tenspan_simulation)
endfunction()

file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/examples/*.cu")
if(TENSPAN_TEST_FILES)
  set(examples "")
endif()
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  add_executable(tenspan_simulated_${name} "${example}")
  simulate(tenspan_simulated_${name})
  add_dependencies(tenspan_cuda_suite tenspan_simulated_${name})
  add_test(NAME cuda.examples.${name} COMMAND tenspan_simulated_${name})
  set_tests_properties(cuda.examples.${name} PROPERTIES LABELS cuda)
endforeach()

# For scripts/gpu-check --rehearse.
set(benchmarks "${PROJECT_SOURCE_DIR}/benchmarks/cuda")
add_library(tenspan_simulated_benchmarks MODULE EXCLUDE_FROM_ALL
  "${benchmarks}/bare.cpp" "${benchmarks}/interface.cpp" "${benchmarks}/ops.cu")
simulate(tenspan_simulated_benchmarks)
set_target_properties(tenspan_simulation PROPERTIES POSITION_INDEPENDENT_CODE ON)

if(TENSPAN_BUILD_CUDA_PROGRAMS)
  add_subdirectory(nvcc)
endif()
