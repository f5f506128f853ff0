# The .NET tests, and those of what scripts/pack writes: the target tenspan_dotnet_suite and the label dotnet.
add_custom_target(tenspan_dotnet_suite)
add_dependencies(tenspan_dotnet_suite tenspan_c tenspan_simulated_c tenspan_host_library_example
  tenspan_host_library_moving_average)

# add_dotnet_test(<name> <script> <arguments>...). They share .NET's build folder, so one runs at a time.
function(add_dotnet_test name script)
  add_test(NAME dotnet.${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties(dotnet.${name} PROPERTIES LABELS dotnet RESOURCE_LOCK dotnet TIMEOUT 900
    ENVIRONMENT "TENSPAN_TEST_LIBRARIES=${PROJECT_BINARY_DIR}/tests/runtime/host")
endfunction()

add_dotnet_test(host run_xunit.sh $<TARGET_FILE:tenspan_c> "Needs!=Device")
add_dotnet_test(simulated_device run_xunit.sh $<TARGET_FILE:tenspan_simulated_c> "Needs=Device")
add_dotnet_test(net8 run_targets.sh $<TARGET_FILE:tenspan_c> net8)
add_dotnet_test(netstandard run_targets.sh $<TARGET_FILE:tenspan_c> standard)
add_dotnet_test(packages use_packages.sh "${PROJECT_BINARY_DIR}" "${TENSPAN_TEST_PEERS}/bin/python")
