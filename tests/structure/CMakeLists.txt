set(headers_directory "${PROJECT_SOURCE_DIR}/include/tenspan")

add_test(NAME structure.includes
  COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${headers_directory}" -P "${CMAKE_CURRENT_SOURCE_DIR}/CheckIncludes.cmake")
add_test(NAME structure.planted_faults
  COMMAND "${CMAKE_COMMAND}" "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/planted"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/PlantFaults.cmake")
set_tests_properties(structure.includes structure.planted_faults PROPERTIES LABELS structure)

tenspan_syntax_check_command(check)
tenspan_warning_flags(warnings)
set(with_kernels -DTENSPAN_CUDA_KERNELS=1 -DTENSPAN_NO_SIMD)

# Writes <name>.hpp, which includes the headers, and <name>.cpp, whose target only gives clang-tidy a command.
function(add_includer name headers)
  list(TRANSFORM headers REPLACE "(.+)" "#include <tenspan/\\1>\n")
  string(JOIN "" text ${headers})
  file(CONFIGURE OUTPUT ${name}.hpp CONTENT "${text}")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include \"${name}.hpp\"\n")
  add_library(tenspan_${name}_includer OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_include_directories(tenspan_${name}_includer PRIVATE ../simulation/include)
  target_compile_options(tenspan_${name}_includer PRIVATE ${ARGN})
  target_link_libraries(tenspan_${name}_includer PRIVATE tenspan::io tenspan::interop)
endfunction()

file(GLOB_RECURSE every_header CONFIGURE_DEPENDS RELATIVE "${headers_directory}" "${headers_directory}/*.hpp")
# These need another library, and its test in tests/peers or tests/mpi includes each of them first.
list(FILTER every_header EXCLUDE REGEX "^interop/(eigen|mpi|torch|xtensor)")
list(FILTER every_header EXCLUDE REGEX "^core/system/win")
set(kernel_headers ${every_header})
set(plain_headers ${every_header})
list(FILTER kernel_headers INCLUDE REGEX "^cuda/(fft|kernels|linalg)/")
list(FILTER plain_headers EXCLUDE REGEX "^cuda/(fft|kernels|linalg)/")

include(EachHeaderAlone.cmake)
add_includer(plain_headers "${plain_headers}" ${instruction_set})
add_includer(every_header "${every_header}" ${with_kernels})

# Gives clang-tidy the sources of tenspan::compiled as one file, with one element type and the widest loops.
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/compiled/*.cpp")
set(batch "")
_tenspan_add_batch(batch compiled_sources.cpp ${sources})
_tenspan_type_set(types float32)
add_library(tenspan_compiled_includer OBJECT EXCLUDE_FROM_ALL ${batch})
target_compile_definitions(tenspan_compiled_includer PRIVATE TENSPAN_COMPILED=${types} TENSPAN_DEFINES_SHARED=1
  TENSPAN_DEFINE_COPIES= TENSPAN_BUILD_AVX2=0 TENSPAN_BUILD_AVX512=1)
target_link_libraries(tenspan_compiled_includer PRIVATE tenspan::tenspan)

file(GLOB public_headers CONFIGURE_DEPENDS RELATIVE "${headers_directory}" "${headers_directory}/*.hpp"
  "${headers_directory}/io/*.hpp")
list(APPEND public_headers interop/conformance.hpp interop/dlpack.hpp onnx/group.hpp runtime/library.hpp
  runtime/variable.hpp)
list(TRANSFORM public_headers REPLACE "(.+)" "#include <tenspan/\\1>\n")
string(JOIN "" text ${public_headers})
file(CONFIGURE OUTPUT public_headers.hpp CONTENT "${text}")
add_test(NAME structure.beside_windows
  COMMAND ${check} ${warnings} "-I${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/beside_windows.cpp")
set_tests_properties(structure.beside_windows PROPERTIES LABELS structure)

if(on_linux AND CMAKE_CXX_FLAGS MATCHES "-stdlib=libc[+][+]")
  # The tables of kernels would take too long.
  set(sources "")
  foreach(folder IN ITEMS src/runtime src/runtime/onnx src/runtime/onnx/fusion src/runtime/onnx/rules)
    file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
    _tenspan_add_batch(sources ${folder}/all.cpp ${files})
  endforeach()
  add_test(NAME structure.apple_integers COMMAND ${check} -include "${CMAKE_CURRENT_SOURCE_DIR}/apple_integers.h"
    "-I${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/beside_windows.cpp" ${sources})
  set_tests_properties(structure.apple_integers PROPERTIES LABELS structure)
endif()

# Clang does not mark the macros of the system's headers as it preprocesses.
if(on_linux AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/runtime/*.cpp"
    "${PROJECT_SOURCE_DIR}/bindings/c/src/*.cpp")
  set(batch "")
  _tenspan_add_batch(batch every_source.cpp "${CMAKE_CURRENT_BINARY_DIR}/plain_headers.hpp" ${sources})
  tenspan_include_flags(includes)
  set(preprocess "${CMAKE_CXX_COMPILER}" -std=c++20 -E -O1 -DTENSPAN_PORTABLE ${includes} ${batch})
  foreach(folder IN ITEMS tests/simulation/include src/runtime bindings/c/include)
    list(APPEND preprocess "-I${PROJECT_SOURCE_DIR}/${folder}")
  endforeach()
  add_test(NAME structure.extensions COMMAND "${CMAKE_COMMAND}" "-DPREPROCESS=${preprocess}"
    "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/portable.ii" -P "${CMAKE_CURRENT_SOURCE_DIR}/CheckExtensions.cmake")
  set_tests_properties(structure.extensions PROPERTIES LABELS structure)
endif()
