include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/Conda.cmake")
