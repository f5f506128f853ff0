# Builds for x86-64 Linux with glibc 2.28, and runs the programs on that glibc.
include("${CMAKE_CURRENT_LIST_DIR}/GlibcToolchain.cmake")
tenspan_use_glibc_toolchain(x86_64 linux-64)
set(CMAKE_CROSSCOMPILING_EMULATOR
  "${TENSPAN_SYSROOT}/lib64/ld-linux-x86-64.so.2" --inhibit-cache --library-path "${TENSPAN_SYSROOT}/lib64")
