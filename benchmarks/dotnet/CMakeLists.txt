# The native code of the .NET benchmarks, as a project of its own. Few element types keep the C library's build short.
cmake_minimum_required(VERSION 3.21)
project(tenspan_dotnet_benchmarks LANGUAGES CXX)

set(TENSPAN_RUNTIME_TYPES float32 uint8 CACHE STRING "" FORCE)
add_subdirectory(../.. tenspan)
add_library(typed_matmul MODULE typed_matmul.cpp)
set_target_properties(typed_matmul PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(typed_matmul PRIVATE tenspan::native)
