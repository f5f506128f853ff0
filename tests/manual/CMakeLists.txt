# Compiles the manual's samples. Each file in frames/ gives some of them the names that they take for granted. Those that
# need another toolchain carry the label of the suite that has it; tests/dotnet compiles those in C#.
enable_language(C)
tenspan_syntax_check_command(check)

function(add_frame label frame)
  add_test(NAME ${label}.samples.${frame}
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/compile.sh" "${CMAKE_CURRENT_SOURCE_DIR}/frames/${frame}" ${ARGN})
  set_tests_properties(${label}.samples.${frame} PROPERTIES LABELS ${label})
endfunction()

add_test(NAME manual.frames COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/check_frames.sh")
set_tests_properties(manual.frames PROPERTIES LABELS manual)
foreach(frame IN ITEMS readme training layers quantisation linalg solvers fft arrays onnx host registry)
  add_frame(manual ${frame}.cpp ${check})
endforeach()
_tenspan_type_set(types float32)
add_frame(manual new_op.cpp ${check} "-I${PROJECT_SOURCE_DIR}/src/runtime" -DTENSPAN_KERNEL_TYPES=${types})
add_frame(manual shim.c "${CMAKE_C_COMPILER}" -std=c99 -fsyntax-only -pedantic-errors -Werror
  "-I${PROJECT_SOURCE_DIR}/include" "-I${PROJECT_SOURCE_DIR}/bindings/c/include")
if(TENSPAN_TEST_PEERS)
  add_frame(peers eigen.cpp ${check} "-isystem${TENSPAN_TEST_PEERS}/include/eigen3")
endif()
if(TENSPAN_TEST_MPI)
  add_frame(mpi mpi.cpp mpicxx -std=c++20 -fsyntax-only -DTENSPAN_NO_SIMD "-I${PROJECT_SOURCE_DIR}/include")
endif()
if(TENSPAN_BUILD_CUDA_PROGRAMS)
  add_frame(nvcc cuda.cu "${CMAKE_CUDA_COMPILER}" -std=c++20 -arch=sm_90 -ptx "-I${PROJECT_SOURCE_DIR}/include")
endif()
