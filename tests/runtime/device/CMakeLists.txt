# The same tests for a real GPU, as part of tenspan_gpu_suite: a small build of the registry, and the example library.
tenspan_nvcc_warning_flags(nvcc_warnings)

_tenspan_add_runtime(tenspan_gpu_runtime "${PROJECT_SOURCE_DIR}/src/runtime" ${kernels} TYPES ${small_types}
  NO_HOST_KERNELS CUDA tenspan::cuda cu)
compile_runtime_with(tenspan_gpu_runtime ${small_flags})

set_source_files_properties("${examples}/library.cpp" PROPERTIES LANGUAGE CUDA)
tenspan_add_operator_library(tenspan_gpu_library_example "${examples}/library.cpp")
set_target_properties(tenspan_gpu_library_example PROPERTIES PREFIX "" OUTPUT_NAME example)
target_link_libraries(tenspan_gpu_library_example PRIVATE tenspan::cuda)
foreach(target IN ITEMS tenspan_gpu_runtime_cuda tenspan_gpu_library_example)
  target_compile_options(${target} PRIVATE ${nvcc_warnings})
endforeach()

add_test_program(tenspan_gpu_suite tenspan_gpu_runtime_tests gpu tenspan_gpu_support FOLDERS runtime runtime/device BATCH)
if(TARGET tenspan_gpu_runtime_tests)
  add_dependencies(tenspan_gpu_runtime_tests tenspan_gpu_library_example)
  target_link_libraries(tenspan_gpu_runtime_tests PRIVATE tenspan_gpu_runtime)
  target_compile_definitions(tenspan_gpu_runtime_tests PRIVATE "TENSPAN_TEST_LIBRARIES=\"${CMAKE_CURRENT_BINARY_DIR}\""
    "TENSPAN_TEST_SUFFIX=\"${CMAKE_SHARED_MODULE_SUFFIX}\"")
endif()
