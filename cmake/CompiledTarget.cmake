# tenspan::compiled. This file and the sources are installed too, so it is compiled in the build that links it.
include_guard(GLOBAL)

set(TENSPAN_RUNTIME_TYPES "" CACHE STRING "Element types to compile kernels for, such as float32;int64; empty is all")
set(TENSPAN_RUNTIME_INSTRUCTION_SETS "avx2;avx512" CACHE STRING "Those to compile kernels for, beside the baseline")

# Sets <out> to a number with a bit for each of the named element types, or for all if there are none.
function(_tenspan_type_set out)
  set(known bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64 complex64 complex128)
  set(names ${ARGN})
  if(NOT names)
    set(names ${known})
  endif()
  set(bits 0)
  foreach(name IN LISTS names)
    list(FIND known ${name} position)
    if(position EQUAL -1)
      message(FATAL_ERROR "'${name}' in TENSPAN_RUNTIME_TYPES is not one of: ${known}")
    endif()
    math(EXPR bits "${bits} | (1 << ${position})")
  endforeach()
  set(${out} ${bits} PARENT_SCOPE)
endfunction()

# Optimised in every configuration, since nobody steps through it; -O3 would take longer and gain nothing.
function(_tenspan_optimise target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)
  # Microsoft's debug builds have checks that refuse optimisation.
  if(MSVC)
    return()
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-O2;-fno-lto;-Wno-psabi;$<$<CONFIG:Debug,RelWithDebInfo>:-g1>>")
endfunction()

function(_tenspan_choose_instruction_sets target)
  set(sets ${TENSPAN_RUNTIME_INSTRUCTION_SETS})
  set(unknown ${sets})
  list(REMOVE_ITEM unknown avx2 avx512)
  if(unknown)
    message(FATAL_ERROR "'${unknown}' in TENSPAN_RUNTIME_INSTRUCTION_SETS is neither avx2 nor avx512")
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    # Takes back any wider registers that the project's flags give, so that the baseline is SSE2 in every build.
    target_compile_options(${target} PRIVATE -mno-sse3)
  else()
    set(sets "")
  endif()
  target_compile_definitions(${target} PRIVATE "TENSPAN_BUILD_AVX2=$<IN_LIST:avx2,${sets}>"
    "TENSPAN_BUILD_AVX512=$<IN_LIST:avx512,${sets}>")
endfunction()

# Link options come before a program's own objects. These ask there for the symbol tenspan::detail::compiled_set_names,
# and so for shared.cpp, which says why.
function(_tenspan_link_shared_first target)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    target_link_options(${target} INTERFACE
      "$<HOST_LINK:LINKER:--undefined=_ZN7tenspan6detail18compiled_set_namesE;$<TARGET_FILE:${target}>>")
  endif()
endfunction()

# Adds tenspan::compiled from the folder of its sources. It is built only if something links it.
function(tenspan_add_compiled_target sources)
  if(TARGET tenspan_compiled)
    return()
  endif()
  # Sharing kernels among files takes extensions that Microsoft's compiler and its way of linking lack.
  if(MSVC)
    add_library(tenspan_compiled INTERFACE)
    add_library(tenspan::compiled ALIAS tenspan_compiled)
    target_link_libraries(tenspan_compiled INTERFACE tenspan::tenspan)
    return()
  endif()
  # The linker takes a function from the first file that has it, which should be shared. The slowest follow, so that no
  # core waits for one at the end.
  set(files shared reductions transcendental linalg linalg_loops products fourier lines logic instances layers arithmetic training solvers sparse quantised block_weights transformers copies)
  list(TRANSFORM files REPLACE "(.+)" "${sources}/\\1.cpp")
  add_library(tenspan_compiled STATIC EXCLUDE_FROM_ALL ${files})
  add_library(tenspan::compiled ALIAS tenspan_compiled)
  _tenspan_optimise(tenspan_compiled)
  _tenspan_choose_instruction_sets(tenspan_compiled)
  _tenspan_link_shared_first(tenspan_compiled)
  _tenspan_type_set(common bool uint8 int32 int64 float16 bfloat16 float32 float64)
  _tenspan_type_set(wanted ${TENSPAN_RUNTIME_TYPES})
  # bool is always there, since no type at all would mean the headers alone.
  math(EXPR types "(${common} & ${wanted}) | 1")
  target_compile_definitions(tenspan_compiled PUBLIC TENSPAN_COMPILED=${types})
  target_link_libraries(tenspan_compiled PUBLIC tenspan::tenspan)
endfunction()
