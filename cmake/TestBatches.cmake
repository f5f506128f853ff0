# Most of the time that a test file takes to compile goes on what all of them include, so several are compiled as one.
# CMake's unity builds do not keep their names apart, nor cover CUDA before 3.31.
include_guard(GLOBAL)

set(TENSPAN_TEST_BATCH 24 CACHE STRING "The most test files to compile as one")

# Writes a file that includes the headers and then the sources. Each source's namespace becomes one of its own inside
# that, so that two may use the same names.
function(_tenspan_write_batch path namespace headers sources)
  list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" text ${headers})
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}/tests" OUTPUT_VARIABLE name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    string(APPEND text "namespace ${namespace}::${name} { using namespace ${namespace}; }\n"
      "#define ${namespace} ${namespace}::${name}  // NOLINT\n#include \"${source}\"  // NOLINT\n#undef ${namespace}\n")
  endforeach()
  file(CONFIGURE OUTPUT "${path}" CONTENT "${text}" @ONLY)
endfunction()

# Sets <out> to the tests' own headers that the sources may include: those in the folder that declares their namespace,
# beside them, and a folder up.
function(_tenspan_shared_headers out home sources)
  set(patterns "${PROJECT_SOURCE_DIR}/tests/${home}/*.hpp")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder PARENT_PATH parent)
    list(APPEND patterns "${parent}/*.hpp" "${folder}/*.hpp")
  endforeach()
  list(REMOVE_DUPLICATES patterns)
  file(GLOB headers CONFIGURE_DEPENDS ${patterns})
  set(${out} "${headers}" PARENT_SCOPE)
endfunction()

# Sets <out> to files, named after <name>, that together hold sources of one namespace.
function(_tenspan_batch_namespace out name namespace home)
  list(LENGTH ARGN count)
  if(TENSPAN_TEST_BATCH LESS 2 OR count LESS 2)
    set(${out} "${ARGN}" PARENT_SCOPE)
    return()
  endif()
  _tenspan_shared_headers(headers ${home} "${ARGN}")
  math(EXPR batch_count "(${count} + ${TENSPAN_TEST_BATCH} - 1) / ${TENSPAN_TEST_BATCH}")
  math(EXPR size "(${count} + ${batch_count} - 1) / ${batch_count}")
  math(EXPR last "${count} - 1")
  set(batches "")
  foreach(first RANGE 0 ${last} ${size})
    list(SUBLIST ARGN ${first} ${size} sources)
    list(APPEND batches "${CMAKE_CURRENT_BINARY_DIR}/${name}_${first}.cpp")
    _tenspan_write_batch("${CMAKE_CURRENT_BINARY_DIR}/${name}_${first}.cpp" ${namespace} "${headers}" "${sources}")
  endforeach()
  set(${out} "${batches}" PARENT_SCOPE)
endfunction()

# Sets <out> to files, named after <program>, that together hold the given sources. One that needs flags of its own, as
# that of OpenMP does, or is in none of the usual namespaces, stays alone.
function(tenspan_batch_sources out program)
  set(namespaces tenspan_test core_tests math_tests simulation_test)
  set(homes support core math simulation)
  set(files ${ARGN})
  foreach(namespace home IN ZIP_LISTS namespaces homes)
    set(members "")
    foreach(source IN LISTS ARGN)
      file(STRINGS "${source}" opening REGEX "^namespace ${namespace} {")
      if(opening AND NOT source MATCHES "openmp_test\\.cpp$")
        list(APPEND members "${source}")
        list(REMOVE_ITEM files "${source}")
      endif()
    endforeach()
    _tenspan_batch_namespace(batches ${program}_${home} ${namespace} ${home} ${members})
    list(APPEND files ${batches})
  endforeach()
  set(${out} "${files}" PARENT_SCOPE)
endfunction()
