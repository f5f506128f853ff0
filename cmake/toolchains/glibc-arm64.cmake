# Builds for 64-bit Arm Linux with glibc 2.28, and runs the programs on that glibc under qemu-user.
include("${CMAKE_CURRENT_LIST_DIR}/GlibcToolchain.cmake")
tenspan_use_glibc_toolchain(aarch64 linux-aarch64)
# qemu's default CPU has pointer authentication, which is slow to emulate.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a72 -L "${TENSPAN_SYSROOT}")
