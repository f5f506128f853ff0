# A user's debug build that links tenspan::compiled, with few kernels.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Debug)
set(TENSPAN_RUNTIME_TYPES float32 CACHE STRING "")
set(TENSPAN_RUNTIME_INSTRUCTION_SETS "" CACHE STRING "")
include(FetchContent)
FetchContent_Declare(tenspan GIT_REPOSITORY "file://${TENSPAN_SOURCE}" GIT_TAG main)
FetchContent_MakeAvailable(tenspan)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE tenspan::compiled)
