# Under TENSPAN_PORTABLE, our own files may hold nothing that MSVC or macOS would refuse. PREPROCESS is the command that
# writes them all to OUTPUT.
cmake_minimum_required(VERSION 3.21)

execute_process(COMMAND ${PREPROCESS} -o "${OUTPUT}" COMMAND_ERROR_IS_FATAL ANY)
set(extension "__builtin_|__attribute__|__u?int128|__atomic_|vector_size|[^a-z_]asm[ (]|_mm_|^#pragma GCC (unroll|ivdep|target)")
set(linux_call "madvise|sched_getaffinity|getauxval|lgamma_r")
file(STRINGS "${OUTPUT}" lines REGEX "^# [0-9]+ \"|${extension}|${linux_call}")
# A bracket would keep CMake from splitting the list.
string(REGEX REPLACE "[][]" " " lines "${lines}")

set(own_files 0)
foreach(line IN LISTS lines)
  if(line MATCHES "^# [0-9]+ \"([^\"]*)\"(.*)")
    set(file "${CMAKE_MATCH_1}")
    # The flag 3 marks what a system header's macro wrote.
    if(CMAKE_MATCH_2 MATCHES 3 OR NOT file MATCHES "include/tenspan/|src/runtime/|bindings/c/src/")
      set(file "")
    else()
      math(EXPR own_files "${own_files} + 1")
    endif()
  elseif(file)
    # MSVC has the first two, and the C headers export in another way there.
    string(REGEX REPLACE "__builtin_(bit_cast|is_constant_evaluated)|__attribute__\\(\\(visibility" "" rest "${line}")
    if(rest MATCHES "${extension}|${linux_call}")
      message(SEND_ERROR "${file} has no fallback for: ${line}")
    endif()
  endif()
endforeach()
if(own_files LESS 400)
  message(SEND_ERROR "Only ${own_files} parts of ${OUTPUT} were found to be ours")
endif()
