# Packages from conda-forge, kept in a per-user cache that all build directories share.
include_guard(GLOBAL)

function(tenspan_cache_directory out)
  if(TENSPAN_CACHE)
    set(directory "${TENSPAN_CACHE}")
  elseif(NOT "$ENV{TENSPAN_CACHE}" STREQUAL "")
    set(directory "$ENV{TENSPAN_CACHE}")
  elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
    set(directory "$ENV{XDG_CACHE_HOME}/tenspan")
  elseif(NOT "$ENV{HOME}" STREQUAL "")
    set(directory "$ENV{HOME}/.cache/tenspan")
  else()
    set(directory "${CMAKE_BINARY_DIR}/tenspan-cache")
  endif()
  get_filename_component(directory "${directory}" ABSOLUTE)
  set(${out} "${directory}" PARENT_SCOPE)
endfunction()

# The marker is written last, so an interrupted installation is redone rather than trusted.
function(_tenspan_conda_create prefix marker)
  find_program(TENSPAN_MICROMAMBA micromamba NO_CMAKE_FIND_ROOT_PATH)
  mark_as_advanced(TENSPAN_MICROMAMBA)
  if(NOT TENSPAN_MICROMAMBA)
    return()
  endif()
  list(JOIN ARGN " " description)
  message(STATUS "Obtaining ${description} from conda-forge")
  file(REMOVE_RECURSE "${prefix}")
  execute_process(
    COMMAND "${TENSPAN_MICROMAMBA}" create --yes --quiet --prefix "${prefix}" --override-channels --channel conda-forge
            ${ARGN}
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(status EQUAL 0)
    file(WRITE "${marker}" "${description}\n")
  else()
    message(WARNING "micromamba could not install ${description}:\n${output}")
  endif()
endfunction()

# tenspan_conda_prefix(<out> <name> <specs>...)
#
# Sets <out> to a directory that holds the given packages, installing them on first use. <out> is empty if micromamba
# is missing or fails. Each list of specs has a prefix of its own, so one package never puts another on a search path.
# Options of `micromamba create`, such as --no-deps, may stand among the specs.
function(tenspan_conda_prefix out name)
  tenspan_cache_directory(cache)
  string(SHA256 digest "${ARGN}")
  string(SUBSTRING "${digest}" 0 8 digest)
  set(prefix "${cache}/conda/${name}-${digest}")
  set(marker "${prefix}/.tenspan-complete")
  if(NOT EXISTS "${marker}")
    file(LOCK "${prefix}.lock" GUARD FUNCTION RESULT_VARIABLE lock_status)
    if(NOT lock_status EQUAL 0)
      message(WARNING "Cannot write to the cache ${cache}; set TENSPAN_CACHE to another directory")
    elseif(NOT EXISTS "${marker}")
      _tenspan_conda_create("${prefix}" "${marker}" ${ARGN})
    endif()
  endif()
  if(NOT EXISTS "${marker}")
    set(prefix "")
  endif()
  set(${out} "${prefix}" PARENT_SCOPE)
endfunction()
