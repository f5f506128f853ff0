# Tests on Open MPI, with local ranks. Each rank runs every test of the one program.
option(TENSPAN_TEST_MPI "Build the tests that need Open MPI" OFF)
if(NOT TENSPAN_TEST_MPI)
  return()
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

tenspan_warning_flags(warnings)
tenspan_optimization_flags(optimization)
tenspan_sanitizer_flags(sanitizers)
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(tenspan_mpi_tests main.cpp ${sources})
target_include_directories(tenspan_mpi_tests PRIVATE "${tests_directory}")
target_compile_options(tenspan_mpi_tests PRIVATE ${warnings} ${optimization} ${sanitizers} ${instruction_set})
target_link_options(tenspan_mpi_tests PRIVATE ${sanitizers})
target_link_libraries(tenspan_mpi_tests PRIVATE ${kernels} GTest::gtest MPI::MPI_CXX)
add_custom_target(tenspan_mpi_suite)
add_dependencies(tenspan_mpi_suite tenspan_mpi_tests)

# Open MPI keeps memory to the end, which AddressSanitizer would report.
function(add_mpi_test name)
  add_test(NAME mpi.${name} COMMAND ${ARGN})
  set_tests_properties(mpi.${name} PROPERTIES LABELS mpi TIMEOUT 300 RUN_SERIAL ON
    ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
endfunction()

set(program $<TARGET_FILE:tenspan_mpi_tests>)
set(launch "${CMAKE_CURRENT_SOURCE_DIR}/launch.sh")
foreach(ranks IN ITEMS alone 1 2 3)
  add_mpi_test(ranks.${ranks} "${launch}" ${ranks} ${program} --gtest_brief=1 --gtest_filter=-Large.*)
endforeach()
add_mpi_test(large "${launch}" 2 ${program} --gtest_brief=1 --gtest_filter=Large.*)
add_mpi_test(lone_failure "${CMAKE_CURRENT_SOURCE_DIR}/lone_failure.sh" ${program})
