# What glibc-x64.cmake and glibc-arm64.cmake share: conda-forge's GCC, whose output needs only glibc 2.28.
include("${CMAKE_CURRENT_LIST_DIR}/../Conda.cmake")

# Sets <out> to a copy of the compiler's specs. Its own would put the cache's path in the RPATH of all that it links.
function(_tenspan_specs_without_rpath out prefix triple)
  set(copy "${prefix}/specs-without-rpath")
  if(NOT EXISTS "${copy}")
    file(GLOB original "${prefix}/lib/gcc/${triple}/*/specs")
    file(READ "${original}" specs)
    string(REGEX REPLACE "%{!static:-rpath [^}]*}" "" specs "${specs}")
    file(WRITE "${copy}" "${specs}")
  endif()
  set(${out} "${copy}" PARENT_SCOPE)
endfunction()

# tenspan_use_glibc_toolchain(<processor> <conda-forge's name for the platform>)
#
# It also sets TENSPAN_SYSROOT.
macro(tenspan_use_glibc_toolchain processor platform)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${processor})
  list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TENSPAN_CACHE)
  tenspan_conda_prefix(_tenspan_prefix gcc-${platform} gxx_impl_${platform}=14.3 sysroot_${platform}=2.28)
  if(NOT _tenspan_prefix)
    message(FATAL_ERROR "GCC for ${platform} could not be had from conda-forge; is micromamba on the PATH?")
  endif()
  set(_tenspan_triple ${processor}-conda-linux-gnu)
  set(CMAKE_C_COMPILER "${_tenspan_prefix}/bin/${_tenspan_triple}-gcc")
  set(CMAKE_CXX_COMPILER "${_tenspan_prefix}/bin/${_tenspan_triple}-g++")
  set(TENSPAN_SYSROOT "${_tenspan_prefix}/${_tenspan_triple}/sysroot")

  list(APPEND CMAKE_FIND_ROOT_PATH "${TENSPAN_SYSROOT}")
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  foreach(_tenspan_kind IN ITEMS LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${_tenspan_kind} ONLY)
  endforeach()

  _tenspan_specs_without_rpath(_tenspan_specs "${_tenspan_prefix}" ${_tenspan_triple})
  foreach(_tenspan_kind IN ITEMS EXE SHARED MODULE)
    set(CMAKE_${_tenspan_kind}_LINKER_FLAGS_INIT
      "\"-specs=${_tenspan_specs}\" -static-libstdc++ -static-libgcc -Wl,--no-undefined")
  endforeach()
endmacro()
