# What gdb prints with tools/tenspan_gdb.py: the target tenspan_debugger_suite and the label debugger.
add_executable(tenspan_debugged EXCLUDE_FROM_ALL debugged.cpp)
target_compile_options(tenspan_debugged PRIVATE -O0 -g)
target_link_libraries(tenspan_debugged PRIVATE ${kernels})
add_custom_target(tenspan_debugger_suite)
add_dependencies(tenspan_debugger_suite tenspan_debugged)
add_test(NAME debugger.printing COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" $<TARGET_FILE:tenspan_debugged>)
set_tests_properties(debugger.printing PROPERTIES LABELS debugger SKIP_RETURN_CODE 77)
