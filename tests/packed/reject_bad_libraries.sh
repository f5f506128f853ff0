#!/usr/bin/env bash
# check_library.sh finds each fault of a library that is built with no care.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect_faults PLATFORM LIBRARY PATTERN...
expect_faults() {
  local pattern
  for pattern in "${@:3}"; do
    expect 1 "$pattern" bash "$root/tests/packed/check_library.sh" "$1" "$2" >/dev/null
  done
}

cat >bad.cpp <<'END'
#include <pthread.h>
extern "C" void stranger(pthread_t thread) { throw pthread_detach(thread); }
END
c++ -shared -fPIC bad.cpp -o bad.so -Wl,-rpath,/nowhere
x86_64-w64-mingw32-g++-posix -shared bad.cpp -o bad.dll

exports=('also exports stranger' 'does not export tenspan_')
# glibc 2.34 moved the threads into libc, under that version.
expect_faults linux-x64 bad.so 'needs libstdc\+\+\.so\.6' 'needs glibc 2\.34' 'has a search path' "${exports[@]}"
expect_faults linux-arm64 bad.so 'is not for AArch64'
expect_faults win-x64 bad.dll 'needs libstdc\+\+-6\.dll' 'needs libwinpthread-1\.dll' "${exports[@]}"
expect_faults win-x64 bad.so 'is not for x86-64 Windows'
