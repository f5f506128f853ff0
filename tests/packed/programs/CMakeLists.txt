# A user's project in C. Its tests run in the toolchain's emulator, on the files in the folder INPUTS.
cmake_minimum_required(VERSION 3.21)
project(programs LANGUAGES C)

find_package(tenspan REQUIRED)
enable_testing()
foreach(program IN ITEMS compressed hallway)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE tenspan::c)
  add_test(NAME ${program} COMMAND ${program} WORKING_DIRECTORY "${INPUTS}")
endforeach()
if(WIN32)
  add_custom_command(TARGET hallway POST_BUILD COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:tenspan::c> .)
endif()
