# What nvcc builds. tenspan_gpu_suite, with the label gpu, is the suite for a real GPU. tenspan_nvcc_suite adds every
# other program for a GPU, and the tests with the label nvcc check all of them without one.

add_test_support(tenspan_gpu_support -DTENSPAN_NO_SIMD)
target_compile_definitions(tenspan_gpu_support PUBLIC TENSPAN_TEST_CUDA=1)
tenspan_optimization_flags(optimization)
target_compile_options(tenspan_gpu_support PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:${optimization}>")
target_link_libraries(tenspan_gpu_support PUBLIC tenspan::cuda)

add_custom_target(tenspan_gpu_suite)
add_test_program(tenspan_gpu_suite tenspan_gpu_ops_tests gpu tenspan_gpu_support FOLDERS ops fft BATCH NVCC)
add_test_program(tenspan_gpu_suite tenspan_gpu_sparse_tests gpu tenspan_gpu_support FOLDERS sparse random optim BATCH NVCC)
add_test_program(tenspan_gpu_suite tenspan_gpu_nn_tests gpu tenspan_gpu_support FOLDERS nn BATCH NVCC)
add_test_program(tenspan_gpu_suite tenspan_gpu_autodiff_tests gpu tenspan_gpu_support FOLDERS autodiff BATCH NVCC)
add_test_program(tenspan_gpu_suite tenspan_gpu_cuda_tests gpu tenspan_gpu_support FOLDERS cuda BATCH NVCC)
add_test_program(tenspan_gpu_suite tenspan_gpu_plain_tests gpu tenspan_gpu_support FOLDERS cuda/plain)

function(add_nvcc_test name)
  add_test(NAME nvcc.${name} COMMAND ${ARGN})
  set_tests_properties(nvcc.${name} PROPERTIES LABELS nvcc)
endfunction()

# It is built as a user would build it: optimised, and for this CPU.
function(add_every_header_program)
  add_executable(tenspan_every_header every_header.cu)
  target_include_directories(tenspan_every_header PRIVATE "${PROJECT_BINARY_DIR}/tests")
  target_compile_options(tenspan_every_header PRIVATE -O2)
  target_link_libraries(tenspan_every_header PRIVATE tenspan::native tenspan::io tenspan::interop GTest::gtest_main)
  tenspan_use_nvcc(tenspan_every_header)
  add_nvcc_test(every_header tenspan_every_header)
endfunction()

function(add_nvcc_error_tests)
  tenspan_nvcc_warning_flags(warnings)
  list(FILTER warnings EXCLUDE REGEX "^-Xcompiler")
  add_compile_error_tests(nvcc *.cu "${CMAKE_CUDA_COMPILER}" -std=c++20 -arch=sm_90 -c
    -o "${CMAKE_CURRENT_BINARY_DIR}/unexpected.o" "-I${PROJECT_SOURCE_DIR}/include" ${warnings})
endfunction()

# Configures the C library with CUDA as a user would, naming no GPU.
function(add_default_architectures_test)
  add_nvcc_test(default_architectures "${CMAKE_COMMAND}" -E env --unset=CUDAARCHS
    "${CMAKE_COMMAND}" -S "${PROJECT_SOURCE_DIR}" -B "${CMAKE_CURRENT_BINARY_DIR}/default_architectures"
    -G "${CMAKE_GENERATOR}" -L -UCMAKE_CUDA_ARCHITECTURES -DTENSPAN_C_CUDA=ON -DTENSPAN_BUILD_TESTS=OFF
    -DTENSPAN_BUILD_EXAMPLES=OFF "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}")
  set_tests_properties(nvcc.default_architectures PROPERTIES
    PASS_REGULAR_EXPRESSION "CMAKE_CUDA_ARCHITECTURES:STRING=75-real.80-real.90" FAIL_REGULAR_EXPRESSION "CMake Error")
endfunction()

function(add_stack_frame_tests)
  get_filename_component(tools "${CMAKE_CUDA_COMPILER}" DIRECTORY)
  find_program(TENSPAN_CUOBJDUMP cuobjdump HINTS "${tools}")
  set(check bash "${CMAKE_CURRENT_SOURCE_DIR}/check_stack_frames.sh" "${TENSPAN_CUOBJDUMP}")
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE files)
  add_nvcc_test(no_stack_frames ${check} ${files})

  add_library(tenspan_planted_stack_frame OBJECT planted_stack_frame.cu)
  add_nvcc_test(planted_stack_frame ${check} $<TARGET_OBJECTS:tenspan_planted_stack_frame>)
  set_tests_properties(nvcc.planted_stack_frame PROPERTIES PASS_REGULAR_EXPRESSION "2 hot kernels keep a stack frame")
endfunction()

get_property(skipping GLOBAL PROPERTY TENSPAN_GPU_PROGRAMS)
list(REMOVE_ITEM skipping tenspan_cuda_benchmarks)
foreach(program IN LISTS skipping ITEMS tenspan_gpu_plain_tests)
  if(TARGET ${program})
    add_nvcc_test(skips.${program} bash "${CMAKE_CURRENT_SOURCE_DIR}/expect_skip.sh" $<TARGET_FILE:${program}>)
  endif()
endforeach()
add_every_header_program()
add_nvcc_error_tests()
add_default_architectures_test()
get_property(programs GLOBAL PROPERTY TENSPAN_GPU_PROGRAMS)
add_stack_frame_tests(${programs})

add_custom_target(tenspan_nvcc_suite)
add_dependencies(tenspan_nvcc_suite tenspan_gpu_suite tenspan_planted_stack_frame ${programs})
