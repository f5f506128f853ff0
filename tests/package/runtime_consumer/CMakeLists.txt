# A user's project that compiles the installed kernels and registry, with few types, and an operator library.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

set(TENSPAN_RUNTIME_TYPES bool CACHE STRING "")
set(TENSPAN_RUNTIME_INSTRUCTION_SETS "" CACHE STRING "")
find_package(tenspan 0.1 REQUIRED)

# These sources are optimised in the suite `runtime`. Here that would only take time.
foreach(target IN ITEMS tenspan_runtime tenspan_runtime_host)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

tenspan_add_operator_library(mine library.cpp)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE tenspan::runtime)

add_executable(typed typed.cpp)
target_link_libraries(typed PRIVATE tenspan::compiled)
