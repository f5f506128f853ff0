include_guard(GLOBAL)

option(TENSPAN_WARNINGS_AS_ERRORS "Fail on a warning in Tenspan's own programs" ON)

# Sets <out> to the warning flags for Tenspan's own programs. They never reach a user's target.
function(tenspan_warning_flags out)
  if(MSVC)
    set(${out} /W1 -D_CRT_SECURE_NO_WARNINGS PARENT_SCOPE)
    return()
  endif()
  # Clang's -Wconversion includes sign conversions and GCC's does not. Extents are signed and the standard
  # containers' indices are not, so we follow GCC. -Wpsabi only notes how compilers older than ours passed vectors.
  set(flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-psabi)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 raises these inside its own AVX-512 intrinsics.
    list(APPEND flags -Wno-uninitialized -Wno-maybe-uninitialized)
  endif()
  if(TENSPAN_WARNINGS_AS_ERRORS)
    list(APPEND flags -Werror)
  endif()
  set(${out} ${flags} PARENT_SCOPE)
endfunction()

# The same for nvcc, its host compiler and its assembler. A kernel that spills registers is a warning too.
function(tenspan_nvcc_warning_flags out)
  tenspan_warning_flags(flags)
  # The code that nvcc hands to the host compiler has line markers that are not ISO C++.
  list(REMOVE_ITEM flags -Wpedantic)
  list(JOIN flags "," host_flags)
  set(flags -Xcompiler=${host_flags} -Xptxas=--warn-on-spills)
  if(TENSPAN_WARNINGS_AS_ERRORS)
    list(APPEND flags --Werror=all-warnings)
  endif()
  set(${out} ${flags} PARENT_SCOPE)
endfunction()
