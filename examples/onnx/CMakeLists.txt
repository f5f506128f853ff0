# The target tenspan_onnx_examples. It is built only when asked for, since tenspan::runtime takes minutes to compile.
include("${PROJECT_SOURCE_DIR}/cmake/Warnings.cmake")
tenspan_warning_flags(warnings)

add_custom_target(tenspan_onnx_examples)
foreach(name IN ITEMS play_agents find_speech generate_tokens model_tool)
  add_executable(tenspan_example_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  add_dependencies(tenspan_onnx_examples tenspan_example_${name})
  set_target_properties(tenspan_example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(tenspan_example_${name} PRIVATE tenspan::runtime tenspan::io)
  target_compile_options(tenspan_example_${name} PRIVATE ${warnings})
endforeach()

tenspan_add_operator_library(tenspan_example_affine_library affine_library.cpp)
set_target_properties(tenspan_example_affine_library PROPERTIES OUTPUT_NAME affine EXCLUDE_FROM_ALL ON)
target_compile_options(tenspan_example_affine_library PRIVATE ${warnings})
add_dependencies(tenspan_onnx_examples tenspan_example_affine_library)
