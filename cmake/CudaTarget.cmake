# tenspan::cuda. This file is installed too, so the toolkit is looked for where Tenspan is used, not where it was built.

# Defines the toolkit's targets, if one is at hand. Nothing is downloaded, and no language is enabled.
function(_tenspan_find_cuda_toolkit)
  # For a project that asks for 3.25, CMake 3.25.1 fails on a library that CUDA 12 no longer has.
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.21)
  # A project that enables CUDA later must not get one toolkit's compiler and another's libraries.
  if(IS_ABSOLUTE "${CMAKE_CUDA_COMPILER}" AND NOT CMAKE_CUDA_COMPILER_LOADED AND NOT CUDAToolkit_ROOT)
    cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH CUDAToolkit_ROOT)
  endif()
  find_package(CUDAToolkit 12 QUIET)
  set(CUDAToolkit_FOUND "${CUDAToolkit_FOUND}" PARENT_SCOPE)
endfunction()

function(_tenspan_require_cuda_20 target)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    # These versions do not know nvcc's flag for C++20.
    target_compile_options(${target} INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20>")
  else()
    target_compile_features(${target} INTERFACE "$<$<CUDA_COMPILER_ID:NVIDIA>:cuda_std_20>")
  endif()
endfunction()

# CMake leaves nvcc's own toolkit out of the run path of a program made only of .cu files, although the loader knows
# only a toolkit that was installed system-wide.
function(_tenspan_add_cuda_run_path target)
  get_target_property(library CUDA::cudart IMPORTED_LOCATION)
  cmake_path(GET library PARENT_PATH directory)
  if(UNIX AND NOT directory IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    target_link_options(${target} INTERFACE "$<HOST_LINK:$<$<LINK_LANGUAGE:CUDA>:LINKER:-rpath=${directory}>>")
  endif()
endfunction()

# tenspan_add_cuda_target([GLOBAL])
#
# Adds tenspan::cuda where there is a CUDA toolkit, version 12 or later, with cuBLAS and cuSPARSE. Only linear algebra
# needs cuSOLVER too, and only the FFT cuFFT.
function(tenspan_add_cuda_target)
  if(TARGET tenspan::cuda)
    return()
  endif()
  _tenspan_find_cuda_toolkit()
  if(NOT CUDAToolkit_FOUND OR NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cusparse)
    return()
  endif()
  add_library(tenspan::cuda INTERFACE IMPORTED ${ARGN})
  target_link_libraries(tenspan::cuda INTERFACE tenspan::tenspan CUDA::cudart CUDA::cublas CUDA::cusparse
    $<TARGET_NAME_IF_EXISTS:CUDA::cusolver> $<TARGET_NAME_IF_EXISTS:CUDA::cufft>)
  _tenspan_require_cuda_20(tenspan::cuda)
  _tenspan_add_cuda_run_path(tenspan::cuda)
  # Otherwise a kernel that calls a host-only function compiles, with a warning, to one that does nothing.
  target_compile_options(tenspan::cuda INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--Werror=cross-execution-space-call>")
endfunction()
