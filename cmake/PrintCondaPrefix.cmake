# Gives shell scripts the same cache as the build: cmake -DNAME=ruff -DSPECS=ruff=0.16.9 -P PrintCondaPrefix.cmake
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/Conda.cmake")

tenspan_conda_prefix(prefix "${NAME}" ${SPECS})
if(NOT prefix)
  message(FATAL_ERROR "${SPECS} could not be had from conda-forge; is micromamba on the PATH?")
endif()
message(STATUS "prefix: ${prefix}")
