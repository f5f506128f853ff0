# The suite `headers`. Most of a header's time would go on what it includes, so a few widely included headers are
# precompiled. A header starts from one only if it includes that one itself, so no missing include is hidden.

# Sets the global property reached:<header> to the project's headers that it always includes, directly or not. What
# follows a file's first #if is left out, since it may depend on the flags.
function(find_reached header)
  get_property(is_known GLOBAL PROPERTY reached:${header} SET)
  if(is_known)
    return()
  endif()
  file(STRINGS "${headers_directory}/${header}" lines REGEX "^#(if|include \"tenspan/)")
  set(all "")
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "^#include \"tenspan/(.+)\"")
      break()
    endif()
    set(included ${CMAKE_MATCH_1})
    find_reached(${included})
    get_property(further GLOBAL PROPERTY reached:${included})
    list(APPEND all ${included} ${further})
  endforeach()
  list(REMOVE_DUPLICATES all)
  set_property(GLOBAL PROPERTY reached:${header} "${all}")
endfunction()

# Adds the fixture <name>, which precompiles <name>.hpp with the flags that follow the text.
function(add_precompiled name text)
  set(file "${CMAKE_CURRENT_BINARY_DIR}/${name}.hpp")
  file(CONFIGURE OUTPUT "${file}" CONTENT "${text}")
  set(command ${check} ${warnings} ${ARGN})
  list(REMOVE_ITEM command -fsyntax-only)
  add_test(NAME headers.precompile.${name} COMMAND ${command} -x c++-header "${file}" -o "${file}.gch")
  set_tests_properties(headers.precompile.${name} PROPERTIES LABELS headers FIXTURES_SETUP ${name})
endfunction()

# add_header_tests(<group> [FIRST <text>] [FLAGS <flags>...] BASES <headers, smallest first>... HEADERS <headers>...)
#
# Compiles each header after the text. It is included twice, which also shows that it is guarded.
function(add_header_tests group)
  cmake_parse_arguments(PARSE_ARGV 1 given "" FIRST "FLAGS;BASES;HEADERS")
  add_precompiled(${group} "${given_FIRST}" ${given_FLAGS})
  foreach(base IN LISTS given_BASES)
    string(MAKE_C_IDENTIFIER ${group}_${base} start)
    add_precompiled(${start} "${given_FIRST}#include <tenspan/${base}>\n" ${given_FLAGS})
  endforeach()
  foreach(header IN LISTS given_HEADERS)
    find_reached(${header})
    get_property(reached GLOBAL PROPERTY reached:${header})
    set(start ${group})
    foreach(base IN LISTS given_BASES)
      if(base IN_LIST reached)
        string(MAKE_C_IDENTIFIER ${group}_${base} start)
      endif()
    endforeach()
    add_test(NAME headers.${group}.${header}
      COMMAND ${check} ${warnings} ${given_FLAGS} -include "${CMAKE_CURRENT_BINARY_DIR}/${start}.hpp"
        -include tenspan/${header} -include tenspan/${header} "${CMAKE_CURRENT_SOURCE_DIR}/empty.cpp")
    set_tests_properties(headers.${group}.${header} PROPERTIES LABELS headers FIXTURES_REQUIRED ${start})
  endforeach()
endfunction()

add_header_tests(plain HEADERS ${plain_headers}
  FIRST "#if __has_include(<xsimd/xsimd.hpp>)\n#include <xsimd/xsimd.hpp>\n#endif\n"
  BASES core/span.hpp ops/elementwise.hpp sparse/convert.hpp autodiff/rules/call.hpp)
add_header_tests(kernels HEADERS ${kernel_headers} cuda.hpp FLAGS ${with_kernels} BASES cuda/kernels/launch.hpp)
