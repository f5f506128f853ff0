tenspan_include_flags(includes)
tenspan_warning_flags(warnings)
foreach(level IN ITEMS O0 O2 O3)
  add_test(NAME linking.${level}
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" "${CMAKE_CXX_COMPILER}" -${level} ${includes} ${warnings})
  set_tests_properties(linking.${level} PROPERTIES LABELS linking SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
