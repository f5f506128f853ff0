# Programs of files with different -m flags: the target tenspan_linking_suite and the label linking.
tenspan_include_flags(includes)
get_target_property(definition tenspan_compiled INTERFACE_COMPILE_DEFINITIONS)
add_custom_target(tenspan_linking_suite)
add_dependencies(tenspan_linking_suite tenspan_compiled)

# add_linking_test(<name> <script> <arguments>...)
function(add_linking_test name script)
  add_test(NAME linking.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties(linking.${name} PROPERTIES LABELS linking SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

set(compile "${CMAKE_CXX_COMPILER}" ${includes} ${warnings})
foreach(level IN ITEMS O0 O2)
  add_linking_test(headers.${level} check.sh none ${compile} -${level})
  add_linking_test(compiled.${level} check.sh $<TARGET_FILE:tenspan_compiled> ${compile} -${level} -D${definition})
  add_linking_test(standard_library.${level} standard_library.sh ${compile} -${level})
endforeach()
add_linking_test(layers layers.sh ${compile})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Checks that a user may turn on for one target, and so not for the library.
  add_executable(tenspan_checked EXCLUDE_FROM_ALL checked.cpp)
  target_compile_definitions(tenspan_checked PRIVATE _GLIBCXX_DEBUG)
  target_compile_options(tenspan_checked PRIVATE -fsanitize=address)
  target_link_libraries(tenspan_checked PRIVATE tenspan::compiled -fsanitize=address)
  add_dependencies(tenspan_linking_suite tenspan_checked)
  # GCC 12's sanitizer crashes at random on kernels that spread addresses more widely than it expects.
  add_test(NAME linking.checked COMMAND sh -c [[setarch -R true 2>/dev/null && exec setarch -R "$0"; exec "$0"]]
    $<TARGET_FILE:tenspan_checked>)
  set_tests_properties(linking.checked PROPERTIES LABELS linking)
  add_linking_test(headers.O3 check.sh none ${compile} -O3)
endif()
