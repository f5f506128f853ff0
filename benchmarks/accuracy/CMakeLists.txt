# A project of its own, so that measuring accuracy needs none of the peers.
cmake_minimum_required(VERSION 3.21...3.31)
project(tenspan_accuracy LANGUAGES CXX)

add_subdirectory(../.. tenspan EXCLUDE_FROM_ALL)
foreach(instructions IN ITEMS native default)
  add_executable(accuracy_${instructions} accuracy.cpp)
  target_link_libraries(accuracy_${instructions} PRIVATE tenspan::tenspan)
endforeach()
target_link_libraries(accuracy_native PRIVATE tenspan::native)
target_compile_definitions(accuracy_default PRIVATE TENSPAN_NO_DISPATCH)
