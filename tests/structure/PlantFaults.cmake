# Shows that CheckIncludes.cmake accepts a sound tree of headers, and notices each kind of fault.
cmake_minimum_required(VERSION 3.21)

function(write_sound_tree)
  file(REMOVE_RECURSE "${SCRATCH}")
  file(WRITE "${SCRATCH}/core/system.hpp" "#include <unistd.h>\n")
  file(WRITE "${SCRATCH}/math/simd.hpp" "#include <xsimd/xsimd.hpp>\n#include \"tenspan/core/system.hpp\"\n")
  file(WRITE "${SCRATCH}/tenspan.hpp" "#include \"math/simd.hpp\"\n")
endfunction()

function(run_check)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${SCRATCH}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake"
    RESULT_VARIABLE status ERROR_VARIABLE output)
  set(status "${status}" PARENT_SCOPE)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_fault header include complaint)
  write_sound_tree()
  file(WRITE "${SCRATCH}/${header}" "#include ${include}\n")
  run_check()
  if(status EQUAL 0 OR NOT output MATCHES "${complaint}")
    message(SEND_ERROR "With ${include} in ${header}, the check did not say '${complaint}':\n${output}")
  endif()
endfunction()

write_sound_tree()
run_check()
if(NOT status EQUAL 0)
  message(SEND_ERROR "A sound tree was refused:\n${output}")
endif()

expect_fault(core/shape.hpp "<tenspan/math/simd.hpp>" "includes the later math/simd.hpp")
expect_fault(core/shape.hpp "\"../math/simd.hpp\"" "includes the later math/simd.hpp")
expect_fault(io/npy.hpp "<tenspan/tenspan.hpp>" "includes the later tenspan.hpp")
expect_fault(misc/tools.hpp "<vector>" "unknown folder")
expect_fault(cpu/gemm.hpp "<xsimd/xsimd.hpp>" "2 headers include xsimd")
expect_fault(core/shape.hpp "<xsimd/xsimd.hpp>" "core includes xsimd")
expect_fault(io/npy.hpp "<sys/mman.h>" "2 headers include POSIX")
expect_fault(core/system.hpp "<vector>" "0 headers include POSIX")
