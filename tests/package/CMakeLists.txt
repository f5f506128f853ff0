foreach(way IN ITEMS add_subdirectory fetch_content find_package bare_include)
  add_test(NAME package.${way} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/use.sh" ${way} "${TENSPAN_XSIMD_INCLUDES}")
  set_tests_properties(package.${way} PROPERTIES LABELS package ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endforeach()
