# The module that report/cuda loads. It needs none of the CPU benchmarks' peers.
add_library(tenspan_cuda_benchmarks MODULE bare.cpp interface.cpp ops.cu)
tenspan_use_nvcc(tenspan_cuda_benchmarks)
tenspan_warning_flags(warnings)
target_compile_options(tenspan_cuda_benchmarks PRIVATE -O2 "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

# For the stage `onnx` of scripts/gpu-check. Few element types keep nvcc's time down.
_tenspan_add_runtime(tenspan_cuda_onnx_runtime "${PROJECT_SOURCE_DIR}/src/runtime" tenspan::compiled
  TYPES bool int32 int64 float32 float64 CUDA tenspan::cuda cu)
add_executable(tenspan_cuda_onnx_models EXCLUDE_FROM_ALL onnx_models.cpp)
target_link_libraries(tenspan_cuda_onnx_models PRIVATE tenspan_cuda_onnx_runtime)
target_compile_options(tenspan_cuda_onnx_models PRIVATE ${warnings})
