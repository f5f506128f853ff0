# Tests against the real libraries that Tenspan exchanges tensors and files with.
set(TENSPAN_TEST_PEERS "" CACHE PATH "A conda prefix that holds the packages which scripts/lib/peers.sh names")
if(NOT TENSPAN_TEST_PEERS)
  return()
endif()
set(peers "${TENSPAN_TEST_PEERS}")

add_custom_target(tenspan_peers_suite)
add_test_program(tenspan_peers_suite tenspan_peers_tests peers tenspan_test_support FOLDERS peers)
if(TARGET tenspan_peers_tests)
  # The prefix has its own copies of much else, which must not be found first.
  target_compile_options(tenspan_peers_tests PRIVATE "-idirafter${peers}/include" "-idirafter${peers}/include/eigen3")
  # libtorch needs the prefix's newer C++ runtime.
  target_link_options(tenspan_peers_tests PRIVATE "-L${peers}/lib" LINKER:--allow-shlib-undefined)
  target_link_libraries(tenspan_peers_tests PRIVATE "${peers}/lib/libtorch_cpu.so" "${peers}/lib/libc10.so")
endif()

# The Python tests call the library through this module.
tenspan_warning_flags(warnings)
add_library(tenspan_bridge MODULE bridge.cpp)
add_dependencies(tenspan_peers_suite tenspan_bridge)
target_compile_options(tenspan_bridge PRIVATE ${warnings})
target_link_libraries(tenspan_bridge PRIVATE ${kernels} tenspan::io tenspan::interop)

foreach(name IN ITEMS scipy_bridge everyday_bridge)
  add_library(tenspan_${name} MODULE ${name}.cpp)
  add_dependencies(tenspan_peers_suite tenspan_${name})
  target_compile_options(tenspan_${name} PRIVATE ${warnings})
  target_link_libraries(tenspan_${name} PRIVATE ${kernels})
endforeach()
target_sources(tenspan_scipy_bridge PRIVATE scipy_solvers_bridge.cpp)

foreach(name IN ITEMS sparse_files training_run)
  add_executable(tenspan_${name} ${name}.cpp)
  add_dependencies(tenspan_peers_suite tenspan_${name})
  target_compile_options(tenspan_${name} PRIVATE ${warnings})
  target_link_libraries(tenspan_${name} PRIVATE ${kernels} tenspan::io)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME peers.${name} COMMAND "${peers}/bin/python" -B "${script}")
  set_tests_properties(peers.${name} PROPERTIES LABELS peers ENVIRONMENT "TENSPAN_BRIDGE=$<TARGET_FILE:tenspan_bridge>")
endforeach()
set_property(TEST peers.scipy_test peers.scipy_solvers_test APPEND PROPERTY ENVIRONMENT
  "TENSPAN_SCIPY_BRIDGE=$<TARGET_FILE:tenspan_scipy_bridge>")
set_property(TEST peers.everyday_test APPEND PROPERTY ENVIRONMENT
  "TENSPAN_EVERYDAY_BRIDGE=$<TARGET_FILE:tenspan_everyday_bridge>")
set_property(TEST peers.sparse_files_test APPEND PROPERTY ENVIRONMENT
  "TENSPAN_SPARSE_FILES=$<TARGET_FILE:tenspan_sparse_files>")
set_property(TEST peers.training_test APPEND PROPERTY ENVIRONMENT
  "TENSPAN_TRAINING_RUN=$<TARGET_FILE:tenspan_training_run>")
