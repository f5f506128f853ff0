# Passes if the command CHECK refuses SOURCE with exactly one error, which holds the text after `// expect: ` on the
# file's first line.
cmake_minimum_required(VERSION 3.21)

file(READ "${SOURCE}" text)
if(NOT text MATCHES "^// expect: ([^\n]+)")
  message(FATAL_ERROR "${SOURCE} must start with `// expect: <text of the error>`")
endif()
set(expected "${CMAKE_MATCH_1}")

set(ENV{LC_ALL} C)
execute_process(COMMAND ${CHECK} "${SOURCE}" RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)

function(fail reason)
  message(NOTICE "${output}")
  message(FATAL_ERROR "${SOURCE}: ${reason}")
endfunction()

if(status EQUAL 0)
  fail("it compiled, but should fail with: ${expected}")
endif()
string(REGEX MATCHALL ": (fatal )?error: " errors "${output}")
list(LENGTH errors count)
if(NOT count EQUAL 1)
  fail("expected one error, but there are ${count}")
endif()
string(REGEX MATCH "error: [^\n]*" error "${output}")
string(FIND "${error}" "${expected}" position)
if(position EQUAL -1)
  fail("the error does not say: ${expected}")
endif()
