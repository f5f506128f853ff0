# Static zlib, libbz2 and liblzma for the libraries that scripts/pack writes. It gives the folders of their sources.
# The target codecs fills lib/ and include/ in the build folder.
cmake_minimum_required(VERSION 3.21)
project(codecs LANGUAGES C)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# add_codec(<name> <folder> <files without extension>...)
function(add_codec name folder)
  list(TRANSFORM ARGN REPLACE "(.+)" "${folder}/\\1.c" OUTPUT_VARIABLE sources)
  add_library(${name} STATIC ${sources})
endfunction()

add_codec(z "${ZLIB_SOURCE}" adler32 compress crc32 deflate inffast inflate inftrees trees uncompr zutil)
add_codec(bz2 "${BZIP2_SOURCE}" blocksort bzlib compress crctable decompress huffman randtable)
# Ninja refuses the rules for these links to the program, which is not built anyway.
set(CREATE_XZ_SYMLINKS OFF CACHE BOOL "")
set(CREATE_LZMA_SYMLINKS OFF CACHE BOOL "")
add_subdirectory("${XZ_SOURCE}" xz EXCLUDE_FROM_ALL)
set_target_properties(liblzma PROPERTIES PREFIX lib OUTPUT_NAME lzma)

add_custom_target(codecs)
add_dependencies(codecs z bz2 liblzma)
file(COPY "${ZLIB_SOURCE}/zlib.h" "${ZLIB_SOURCE}/zconf.h" "${BZIP2_SOURCE}/bzlib.h" "${XZ_SOURCE}/src/liblzma/api/lzma.h"
  "${XZ_SOURCE}/src/liblzma/api/lzma" DESTINATION include)
