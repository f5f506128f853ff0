# tenspan::c, the shared library behind tenspan/tenspan.h.

# Adds the library over a build of the registry. It has CUDA if that has, from the library that follows.
function(_tenspan_add_c_library target runtime)
  set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(sources carried_states dlpack files handles library memory models operators sessions sparse_files tables tensors variables
    views no_cuda)
  if(TARGET ${runtime}_cuda)
    list(TRANSFORM sources REPLACE no_cuda cuda)
  endif()
  list(TRANSFORM sources REPLACE "(.+)" "${folder}/src/\\1.cpp")
  set(batch "")
  _tenspan_add_batch(batch ${target}_sources/all.cpp ${sources})
  add_library(${target} SHARED EXCLUDE_FROM_ALL ${batch})
  _tenspan_optimise(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tenspan_c SOVERSION 1 CXX_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE TENSPAN_BUILDING_C "TENSPAN_VERSION=\"${tenspan_VERSION}\"")
  target_include_directories(${target} PRIVATE "${tenspan_SOURCE_DIR}/src/runtime"
    PUBLIC "$<BUILD_INTERFACE:${folder}/include;${tenspan_SOURCE_DIR}/include>")
  target_link_libraries(${target} PRIVATE ${runtime} tenspan::io tenspan::interop)
  if(TARGET ${runtime}_cuda)
    target_link_libraries(${target} PRIVATE ${ARGN})
  endif()
  if(WIN32)
    # MinGW's files get MSVC's names, so that a program need not know which of them built the library.
    set_target_properties(${target} PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
  elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    # It is never unloaded, since its threads and thread-local destructors outlive any call.
    target_link_options(${target} PRIVATE "LINKER:--version-script=${folder}/exports.map,--exclude-libs,ALL,-z,nodelete")
  endif()
endfunction()

_tenspan_add_c_library(tenspan_c tenspan_runtime tenspan::cuda)
add_library(tenspan::c ALIAS tenspan_c)
set_target_properties(tenspan_c PROPERTIES EXPORT_NAME c)
if(TENSPAN_BUILD_C)
  set_target_properties(tenspan_c PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()
