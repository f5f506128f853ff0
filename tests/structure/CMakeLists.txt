set(headers_directory "${PROJECT_SOURCE_DIR}/include/tenspan")

add_test(NAME structure.includes
  COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${headers_directory}" -P "${CMAKE_CURRENT_SOURCE_DIR}/CheckIncludes.cmake")
add_test(NAME structure.planted_faults
  COMMAND "${CMAKE_COMMAND}" "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/planted"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/PlantFaults.cmake")
set_tests_properties(structure.includes structure.planted_faults PROPERTIES LABELS structure)

tenspan_syntax_check_command(check)
tenspan_warning_flags(warnings)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${headers_directory}" "${headers_directory}/*.hpp")
foreach(header IN LISTS headers)
  # Twice, which also shows that the header is guarded.
  add_test(NAME headers.${header} COMMAND ${check} ${warnings} -include tenspan/${header} -include tenspan/${header}
    "${CMAKE_CURRENT_SOURCE_DIR}/empty.cpp")
  set_tests_properties(headers.${header} PROPERTIES LABELS headers)
endforeach()
