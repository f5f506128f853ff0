# shellcheck shell=bash disable=SC2154,SC2034 # scripts/test owns the variables.
# The other platforms that scripts/test can build for. Each function installs what it needs, and sets the options.

# An installed GoogleTest is built for this machine's own libraries.
build_googletest_from_source() {
  local package
  package=$(unpacked_package googletest)
  cmake_options+=(-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON "-DTENSPAN_GOOGLETEST_SOURCE=$package/usr/src/googletest")
}

target_windows() {
  is_x86 || skip "Wine runs x86-64 programs only on such a machine"
  [[ -z $sanitizer ]] || usage_error "--sanitize does not apply to windows"
  install_mingw
  use_wine
  compiler=x86_64-w64-mingw32-g++-posix
  cmake_options+=("-DCMAKE_TOOLCHAIN_FILE=$root/cmake/toolchains/mingw.cmake")
  build_googletest_from_source
}

target_libcxx() {
  install_packages clang-19 libc++-19-dev libc++abi-19-dev
  compiler=clang++-19
  cmake_options+=(-DCMAKE_CXX_FLAGS=-stdlib=libc++)
  # Debian's shared libc++ frees the text of an exception in a way that AddressSanitizer reports.
  if [[ -n $sanitizer ]]; then cmake_options+=(-DCMAKE_EXE_LINKER_FLAGS=-static-libstdc++); fi
  build_googletest_from_source
}
