# Every test carries one label: the name of its area, or compile_errors, structure, headers or package.
include(GoogleTest)
include("${PROJECT_SOURCE_DIR}/cmake/TestFlags.cmake")
include("${PROJECT_SOURCE_DIR}/cmake/Warnings.cmake")

set(TENSPAN_TEST_FILES "" CACHE STRING "Patterns of the test files to build, such as core/memory*;cpu/*; empty is all")
set(TENSPAN_TEST_EMULATOR "" CACHE STRING "Command that runs a test program which this CPU cannot")
set(CMAKE_CXX_EXTENSIONS OFF)

# Holds tests/support/*.cpp, the flags of every suite, and the precompiled header.
function(add_test_support)
  tenspan_warning_flags(warnings)
  tenspan_instruction_set_flags(instruction_set)
  tenspan_optimization_flags(optimization)
  tenspan_sanitizer_flags(sanitizers)
  file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
  add_library(tenspan_test_support OBJECT structure/empty.cpp ${sources})
  target_include_directories(tenspan_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(tenspan_test_support PUBLIC ${warnings} ${instruction_set} ${optimization} ${sanitizers})
  target_link_options(tenspan_test_support PUBLIC ${sanitizers})
  target_link_libraries(tenspan_test_support PUBLIC tenspan::io GTest::gtest_main $<TARGET_NAME_IF_EXISTS:GTest::gmock>)
  # None of our own headers: an edit to one would rebuild every test, and a missing include would go unseen.
  target_precompile_headers(tenspan_test_support PRIVATE
    <gtest/gtest.h> <algorithm> <atomic> <complex> <functional> <mutex> <random> <ranges> <span> <thread>)
endfunction()

function(area_sources out area)
  file(GLOB sources CONFIGURE_DEPENDS ${area}/*_test.cpp)
  if(TENSPAN_TEST_FILES)
    file(GLOB chosen CONFIGURE_DEPENDS ${TENSPAN_TEST_FILES})
    set(others ${sources})
    list(REMOVE_ITEM others ${chosen})
    list(REMOVE_ITEM sources ${others})
  endif()
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()

function(register_tests program area)
  if(TENSPAN_TEST_EMULATOR OR CMAKE_CROSSCOMPILING)
    # An emulator is slow to start, so it starts once for the whole area.
    add_test(NAME ${area}
      COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${TENSPAN_TEST_EMULATOR} $<TARGET_FILE:${program}> --gtest_brief=1)
    set_tests_properties(${area} PROPERTIES LABELS ${area} ENVIRONMENT TENSPAN_TEST_EMULATED=1 TIMEOUT 1800)
  else()
    gtest_discover_tests(${program} TEST_PREFIX ${area}. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
      PROPERTIES LABELS ${area} TIMEOUT 600)
  endif()
endfunction()

# The target tenspan_<area>_tests exists even where no file is chosen, so that a script can always name it.
function(add_area area)
  set(program tenspan_${area}_tests)
  area_sources(sources ${area})
  if(NOT sources)
    add_custom_target(${program})
    return()
  endif()
  add_executable(${program} ${sources})
  target_link_libraries(${program} PRIVATE tenspan_test_support)
  target_precompile_headers(${program} REUSE_FROM tenspan_test_support)
  register_tests(${program} ${area})
endfunction()

function(add_compile_error_tests)
  tenspan_syntax_check_command(check)
  file(GLOB sources CONFIGURE_DEPENDS compile_errors/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_test(NAME compile_errors.${name} COMMAND "${CMAKE_COMMAND}" "-DCHECK=${check}" "-DSOURCE=${source}"
      -P "${PROJECT_SOURCE_DIR}/cmake/ExpectCompileError.cmake")
    set_tests_properties(compile_errors.${name} PROPERTIES LABELS compile_errors)
  endforeach()
endfunction()

tenspan_find_googletest()
add_test_support()
foreach(area IN ITEMS core math cpu ops io)
  add_area(${area})
endforeach()
add_compile_error_tests()
add_subdirectory(structure)
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(package)
endif()
