# A group of rows is a folder, named as in include/tenspan but for the sweep. It holds rows.cpp and one file for each library that takes
# part, such as eigen.cpp; they are found by those names. libraries/ has what a library's files share between groups.

include(Peers.cmake)
find_package(Threads REQUIRED)

set(TENSPAN_BENCHMARK_INSTRUCTIONS native CACHE STRING "Instruction set of the benchmarks: native, avx2 or default")
option(TENSPAN_BENCHMARK_REGISTRY "Build the registry and the ONNX runner into the benchmarks" ON)
set(flags_native -march=native)
set(flags_avx2 -march=x86-64-v3)
set(flags_default "")
if(NOT DEFINED flags_${TENSPAN_BENCHMARK_INSTRUCTIONS})
  message(FATAL_ERROR "TENSPAN_BENCHMARK_INSTRUCTIONS must be native, avx2 or default")
endif()
set(instruction_flags ${flags_${TENSPAN_BENCHMARK_INSTRUCTIONS}})

add_library(benchmark_options INTERFACE)
target_compile_features(benchmark_options INTERFACE cxx_std_20)
target_compile_options(benchmark_options INTERFACE -O3 ${instruction_flags} -Wall -Wextra)
target_compile_definitions(benchmark_options INTERFACE NDEBUG)
target_include_directories(benchmark_options INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")

file(GLOB harness_sources CONFIGURE_DEPENDS support/*.cpp */rows.cpp onnx/transformer_rows.cpp)
add_library(benchmark_harness OBJECT ${harness_sources})
target_link_libraries(benchmark_harness PRIVATE benchmark_options peer_benchmark tenspan::io Threads::Threads)

# The limits are the machine's, even where the contenders are built with default flags.
set_property(SOURCE support/limits.cpp PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
if(NOT instruction_flags)
  set_property(SOURCE support/limits.cpp APPEND PROPERTY COMPILE_OPTIONS ${flags_native})
endif()

# Each library is a target of its own, so that it sees no other's headers and rebuilds alone.
function(add_contender name dependency)
  file(GLOB sources CONFIGURE_DEPENDS */${name}.cpp)
  add_library(contender_${name} OBJECT ${sources} ${ARGN})
  target_link_libraries(contender_${name} PRIVATE benchmark_options ${dependency})
  set(contenders ${contenders} contender_${name} PARENT_SCOPE)
endfunction()

add_contender(numpy peer_numpy)
add_contender(torch peer_torch)
add_contender(eigen peer_eigen)
add_contender(xtensor peer_xtensor)
add_contender(mkl peer_mkl)
add_contender(openblas peer_openblas)
add_contender(onnxruntime peer_onnxruntime libraries/onnx_model.cpp onnx/transformer_onnxruntime.cpp)
# Renamed so that the linker cannot merge it with Tenspan's xsimd, which may be another version.
target_compile_definitions(contender_xtensor PRIVATE xsimd=xsimd_of_xtensor)
# GCC 12 warns falsely about code inlined from their headers.
target_compile_options(contender_xtensor PRIVATE -Wno-array-bounds)
target_compile_options(contender_eigen PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# What the report needs to know about this build, one CMake list a line.
function(usage_flags out target)
  set(includes "$<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},INTERFACE_COMPILE_DEFINITIONS>")
  set(${out} "-I$<JOIN:${includes},;-I>;$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>" PARENT_SCOPE)
endfunction()

# add_race(<program> <folder for its settings> <kernels> <optimization> [<flags for instructions>...])
#
# Races one build of Tenspan against the peers. Its files are linked first, so that it runs its own inline functions.
function(add_race program folder kernels optimization)
  add_executable(${program} EXCLUDE_FROM_ALL ${tenspan_sources})
  target_include_directories(${program} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(${program} PRIVATE ${optimization} ${ARGN} -Wall -Wextra)
  target_link_libraries(${program} PRIVATE ${kernels} tenspan::io tenspan::interop benchmark_harness ${contenders})
  # The peers need their own, newer C++ runtime. MKL's parts find each other only if all are loaded.
  target_link_options(${program} PRIVATE "-L${peers}/lib" LINKER:--no-as-needed LINKER:--allow-shlib-undefined)
  usage_flags(tenspan_flags ${kernels})
  usage_flags(xtensor_flags peer_xtensor)
  set(archive "")
  if(kernels STREQUAL tenspan::compiled)
    set(archive $<TARGET_FILE:tenspan_compiled>)
  endif()
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/${folder}/benchmark-settings.txt" CONTENT "\
python=${peers}/bin/python
program=$<TARGET_FILE:${program}>
compiler=${CMAKE_CXX_COMPILER}
compiler_name=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}
optimization=${optimization}
instruction_flags=${ARGN}
tenspan_flags=${tenspan_flags};${archive}
xtensor_flags=${xtensor_flags}
")
endfunction()

file(GLOB tenspan_sources CONFIGURE_DEPENDS */tenspan.cpp)
if(instruction_flags)
  list(APPEND instruction_flags -DTENSPAN_NO_DISPATCH)
endif()
add_race(tenspan_benchmarks . tenspan::tenspan "-O3;-DNDEBUG" ${instruction_flags})
add_race(tenspan_benchmarks_headers headers tenspan::tenspan "-O3;-DNDEBUG")
add_race(tenspan_benchmarks_compiled compiled tenspan::compiled "-O3;-DNDEBUG")
add_race(tenspan_benchmarks_debug debug tenspan::compiled "-O0;-g;-UNDEBUG")
set_target_properties(tenspan_benchmarks PROPERTIES EXCLUDE_FROM_ALL OFF)

if(TENSPAN_BENCHMARK_REGISTRY)
  # The registry and its caller get no -m flag. Few element types keep its build short.
  _tenspan_add_runtime(benchmark_runtime "${PROJECT_SOURCE_DIR}/src/runtime" tenspan::compiled
    TYPES bool int8 uint8 int32 int64 float32)
  add_library(contender_registry OBJECT runtime/registry.cpp onnx/registry.cpp onnx/transformer_registry.cpp)
  target_include_directories(contender_registry PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(contender_registry PRIVATE benchmark_runtime)
  # Linked privately, so that the other files go on using the headers alone.
  target_link_libraries(tenspan_benchmarks PRIVATE contender_registry)

  set(tenspan_sources onnx/alone.cpp)
  set(contenders contender_onnxruntime contender_registry)
  add_race(tenspan_benchmarks_onnx onnx tenspan::compiled "-O2;-DNDEBUG")
endif()
