#!/usr/bin/env bash
# usage: use.sh WAY XSIMD_INCLUDE_DIRECTORY [PROGRAM [CMAKE_OPTION...]]
# Builds and runs a user's program outside the checkout, reaching Tenspan in the given way. PROGRAM is host, which
# needs nothing of CUDA, and with fetch_content is the demo; plain, which uses it from a .cpp file; kernels, a .cu
# file; compiled, which links tenspan::compiled; or runtime, which links the registry.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

way=$1
xsimd_include=$2
program=${3:-host}
options=("${@:4}")
unset CXXFLAGS CUDAFLAGS CMAKE_BUILD_TYPE

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
case $program in
  host) project=consumer ;;
  compiled | runtime) project=${program}_consumer ;;
  *) project=cuda_consumer ;;
esac
cp -R "$root/tests/package/$project" "$scratch/consumer"
cd "$scratch"

# expect_flags TARGET FLAGS: the target compiles with just these flags, apart from include directories.
expect_flags() {
  local flags
  flags=$(grep "\"command\":.*/$1\.dir/" build/compile_commands.json | grep -oE ' -[^ ]+' |
    grep -vE '^ -(I.*|isystem|o|c|pthread)$' | xargs || true)
  [[ $flags == "$2" ]] || fail "$1 is compiled with '$flags', not '$2'"
}

# expect_nvcc_flags FLAG...: among those that CMake adds, which differ between its versions.
expect_nvcc_flags() {
  local flag
  for flag in "$@"; do
    grep -qF -e " $flag " build/compile_commands.json || fail "nvcc is not given $flag"
  done
}

check_flags() {
  case $program in
    host)
      expect_flags bystander "-std=gnu++14"
      expect_flags consumer "-std=gnu++20"
      expect_flags tuned "-DTENSPAN_NO_DISPATCH -march=native -std=gnu++20"
      ;;
    compiled) expect_flags consumer "-DTENSPAN_COMPILED=2049 -g -std=gnu++20" ;;
    runtime) expect_flags consumer "-DTENSPAN_COMPILED=1 -std=gnu++20" ;;
    plain) expect_flags consumer "-DTENSPAN_NO_DISPATCH -march=native -std=gnu++20" ;;
    kernels) expect_nvcc_flags -std=c++20 --Werror=cross-execution-space-call -Xcompiler=-march=native ;;
  esac
}

# The standard is set so that the expected flags do not depend on the compiler's default.
build_with_cmake() {
  cmake -S consumer -B build "-DWAY=$way" -DCMAKE_CXX_STANDARD=14 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@" "${options[@]}"
  check_flags
  cmake --build build
}

expect_library_first() {
  local commands
  touch consumer/main.cpp
  commands=$(cmake --build build --verbose)
  grep -qE -e '--undefined=\S+ \S*libtenspan_compiled\.a .*main\.cpp\.o' <<<"$commands" ||
    fail "tenspan::compiled is not linked before the program's own objects"
}

# A repository of the working tree, so that uncommitted changes are tested too.
make_repository() {
  mkdir repository
  cp -R "$root"/{CMakeLists.txt,bindings,cmake,include,src,tools} repository
  git -C repository init --quiet --initial-branch=main
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet -m Snapshot
}

# The package is moved after it is installed, and must name neither the checkout nor our copy of xsimd. It is
# made with no CUDA in sight, which must not matter to a user who has it.
install_package() {
  cmake -S "$root" -B library -DTENSPAN_BUILD_TESTS=OFF -DTENSPAN_BUILD_EXAMPLES=OFF \
    -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON
  cmake --install library --prefix "$scratch/staging" >/dev/null
  rm -rf library
  mv staging prefix
  if grep -rF -e "$root" -e "$xsimd_include" prefix/share; then
    fail "the installed package refers to a directory outside it"
  fi
}

case $way in
  add_subdirectory) build_with_cmake "-DTENSPAN_SOURCE=$root" ;;
  fetch_content)
    make_repository
    [[ $program != host ]] || cp "$root/examples/principal_components.cpp" consumer/main.cpp
    build_with_cmake "-DTENSPAN_SOURCE=$scratch/repository"
    ;;
  find_package)
    install_package
    build_with_cmake "-DCMAKE_PREFIX_PATH=$scratch/prefix"
    ;;
  bare_include)
    mkdir build
    "${CXX:-c++}" -std=c++20 -pthread -I "$root/include" -I "$xsimd_include" consumer/main.cpp -o build/consumer
    ;;
  *) usage_error "unknown way: $way" ;;
esac
build/consumer
[[ $program != runtime ]] || build/typed
[[ $program != compiled ]] || expect_library_first
[[ $program != host || $way == bare_include ]] || build/exchanger
[[ $program != host || $(ldd build/consumer) != *libcu* ]] || fail "a program for the host links CUDA"
