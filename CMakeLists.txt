cmake_minimum_required(VERSION 3.21...3.31)
project(tenspan VERSION 0.1.0 DESCRIPTION "A header-only C++20 tensor library" LANGUAGES CXX)

option(TENSPAN_BUILD_TESTS "Build Tenspan's tests" ${PROJECT_IS_TOP_LEVEL})
option(TENSPAN_BUILD_EXAMPLES "Build Tenspan's examples" ${PROJECT_IS_TOP_LEVEL})
option(TENSPAN_BUILD_BENCHMARKS "Build Tenspan's benchmarks" OFF)
option(TENSPAN_BUILD_CUDA_PROGRAMS "Build Tenspan's tests, examples and benchmarks for a GPU, with nvcc" OFF)
option(TENSPAN_BUILD_C "Build and install the C library, which is otherwise built only if something links it" OFF)
option(TENSPAN_C_CUDA "Give the C library CUDA, with nvcc" OFF)
option(TENSPAN_INSTALL "Install Tenspan's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})

include(cmake/CudaLanguage.cmake)
if(TENSPAN_BUILD_CUDA_PROGRAMS)
  include(cmake/CudaPrograms.cmake)
elseif(TENSPAN_C_CUDA)
  # The library may run on another machine: this serves every GPU from Turing on, with CUDA 12 or 13.
  tenspan_enable_cuda(75-real 80-real 90)
endif()
include(cmake/CudaTarget.cmake)
include(cmake/Dependencies.cmake)
include(cmake/OptionalDependencies.cmake)
include(cmake/RuntimeTarget.cmake)
find_package(Threads REQUIRED)
tenspan_find_xsimd()

# Adds the interface library tenspan_<name>, known to users as tenspan::<name>.
function(tenspan_add_library name)
  add_library(tenspan_${name} INTERFACE)
  add_library(tenspan::${name} ALIAS tenspan_${name})
  set_target_properties(tenspan_${name} PROPERTIES EXPORT_NAME ${name})
  set(TENSPAN_LIBRARIES ${TENSPAN_LIBRARIES} tenspan_${name} PARENT_SCOPE)
endfunction()

tenspan_add_library(tenspan)
target_compile_features(tenspan_tenspan INTERFACE cxx_std_20)
target_include_directories(tenspan_tenspan INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_include_directories(tenspan_tenspan SYSTEM INTERFACE "$<BUILD_INTERFACE:${TENSPAN_XSIMD_INCLUDES}>")
target_link_libraries(tenspan_tenspan INTERFACE Threads::Threads)
# Windows's object files hold too few sections by default, and MSVC needs asking for the standard's preprocessor.
# math/simd.hpp says why MinGW's moves are unaligned; its own remedy does not outlast link-time optimisation.
target_compile_options(tenspan_tenspan INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/bigobj;/Zc:preprocessor;/utf-8;/wd5030>"
  "$<$<AND:$<PLATFORM_ID:Windows>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-Wa$<COMMA>-mbig-obj$<COMMA>-muse-unaligned-vector-move>")

tenspan_add_library(io)
target_link_libraries(tenspan_io INTERFACE tenspan::tenspan)
tenspan_add_compression(tenspan_io)
tenspan_add_optional_headers(tenspan_io nlohmann_json 3.12.0 nlohmann/json.hpp "version 3\\.")

tenspan_add_library(interop)
target_link_libraries(tenspan_interop INTERFACE tenspan::tenspan)
tenspan_add_optional_headers(tenspan_interop dlpack 1.3 dlpack/dlpack.h "define DLPACK_MAJOR_VERSION 1$")

tenspan_add_library(native)
target_link_libraries(tenspan_native INTERFACE tenspan::tenspan)
target_compile_options(tenspan_native INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-march=native>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-march=native>")
target_compile_definitions(tenspan_native INTERFACE TENSPAN_NO_DISPATCH)

tenspan_add_cuda_target(GLOBAL)
if((TENSPAN_BUILD_CUDA_PROGRAMS OR TENSPAN_C_CUDA) AND NOT TARGET tenspan::cuda)
  message(FATAL_ERROR "The toolkit of ${CMAKE_CUDA_COMPILER} is older than CUDA 12, or lacks cuBLAS or cuSPARSE")
endif()
tenspan_add_compiled_target("${PROJECT_SOURCE_DIR}/src/compiled")
tenspan_add_runtime_target("${PROJECT_SOURCE_DIR}/src/runtime")
add_subdirectory(bindings/c)

if(TENSPAN_INSTALL)
  include(cmake/Install.cmake)
endif()
if(TENSPAN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TENSPAN_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(TENSPAN_BUILD_CUDA_PROGRAMS)
  add_subdirectory(benchmarks/cuda)
endif()
# Last, because they check the other programs too.
if(TENSPAN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
