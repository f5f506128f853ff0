# The flags that select what a test build checks.
include_guard(GLOBAL)

set(TENSPAN_TEST_ISA compiled CACHE STRING
  "compiled, or for the headers alone: portable, scalar, sse2, avx2, avx512, neon, native or builtin")
set(TENSPAN_TEST_SANITIZERS "" CACHE STRING "Value of -fsanitize= for the tests, such as address,undefined or thread")
set(TENSPAN_TEST_OPTIMIZATION "" CACHE STRING
  "Optimization flags of the tests, where no build type is chosen; empty is -Og with tenspan::compiled, else -O1")

function(tenspan_instruction_set_flags out)
  set(compiled_flags "")
  set(portable_flags -DTENSPAN_PORTABLE)
  set(scalar_flags -DTENSPAN_NO_SIMD)
  set(sse2_flags "")
  set(avx2_flags -march=x86-64-v3 -DTENSPAN_NO_DISPATCH)
  set(avx512_flags -march=x86-64-v4)
  set(neon_flags "")
  set(native_flags -march=native -DTENSPAN_NO_DISPATCH)
  set(builtin_flags ${native_flags} -DTENSPAN_NO_XSIMD)
  set(choices "compiled|portable|scalar|sse2|avx2|avx512|neon|native|builtin")
  if(NOT TENSPAN_TEST_ISA MATCHES "^(${choices})$")
    message(FATAL_ERROR "TENSPAN_TEST_ISA is '${TENSPAN_TEST_ISA}'; choose one of ${choices}")
  endif()
  if(TENSPAN_TEST_ISA STREQUAL neon AND NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    message(FATAL_ERROR "TENSPAN_TEST_ISA=neon needs --toolchain cmake/toolchains/aarch64.cmake on this machine")
  endif()
  set(${out} "${${TENSPAN_TEST_ISA}_flags}" PARENT_SCOPE)
endfunction()

# Sets <out> to the target that gives the tests their kernels.
function(tenspan_test_kernels out)
  set(${out} tenspan::tenspan PARENT_SCOPE)
  if(TENSPAN_TEST_ISA STREQUAL compiled)
    set(${out} tenspan::compiled PARENT_SCOPE)
  endif()
endfunction()

function(tenspan_sanitizer_flags out)
  set(flags "")
  if(TENSPAN_TEST_SANITIZERS)
    # -g1 is enough for file and line in a report, and far quicker to compile than -g.
    set(flags -fsanitize=${TENSPAN_TEST_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

function(tenspan_optimization_flags out)
  if(CMAKE_BUILD_TYPE OR MSVC)
    set(flags "")
  elseif(TENSPAN_TEST_OPTIMIZATION)
    separate_arguments(flags NATIVE_COMMAND "${TENSPAN_TEST_OPTIMIZATION}")
  elseif(TENSPAN_TEST_ISA STREQUAL compiled)
    set(flags -Og)
  else()
    set(flags -O1)
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Sets <out> to the flags with which a compiler finds the library's headers and their dependencies.
function(tenspan_include_flags out)
  set(directories ${TENSPAN_XSIMD_INCLUDES} ${TENSPAN_OPTIONAL_INCLUDES})
  # Naming /usr/include again would break the standard library's #include_next.
  list(REMOVE_ITEM directories ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM directories PREPEND -isystem)
  set(${out} "-I${PROJECT_SOURCE_DIR}/include" ${directories} PARENT_SCOPE)
endfunction()

# Sets <out> to a command that checks a source file against the library's headers and writes nothing. CUDA's
# headers are the simulation's.
function(tenspan_syntax_check_command out)
  tenspan_instruction_set_flags(instruction_set)
  tenspan_include_flags(includes)
  if(TENSPAN_TEST_ISA STREQUAL compiled AND NOT MSVC)
    get_target_property(definition tenspan_compiled INTERFACE_COMPILE_DEFINITIONS)
    list(APPEND instruction_set -D${definition})
  endif()
  separate_arguments(own_flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  set(${out} "${CMAKE_CXX_COMPILER}" ${own_flags} -std=c++20 -fsyntax-only ${instruction_set} ${includes}
    "-I${PROJECT_SOURCE_DIR}/tests/simulation/include" PARENT_SCOPE)
endfunction()
