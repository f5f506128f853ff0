# shellcheck shell=bash disable=SC2154 # common.sh sets $root.
# Configuring and building with CMake.

# nproc would otherwise obey these variables, which are meant for the programs and not for their build.
core_count() { OMP_NUM_THREADS='' OMP_THREAD_LIMIT='' nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

job_count() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(core_count)}"; }

# configure DIRECTORY [CMAKE_OPTION...]
configure() { configure_project "$root" "$@"; }

# configure_project SOURCE DIRECTORY [CMAKE_OPTION...]
configure_project() {
  local source=$1 directory=$2
  shift 2
  have cmake || fail "CMake 3.21 or later is needed, and is not on the PATH"
  if [[ ! -f $directory/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && have ninja; then
    set -- -G Ninja "$@"
  fi
  quietly cmake -S "$source" -B "$directory" "$@"
}

# Huge pages for malloc save a compiler about a tenth of its time, and the allocator that .ci/run names a little more.
with_quick_malloc() {
  GLIBC_TUNABLES=${GLIBC_TUNABLES:-glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216} \
    LD_PRELOAD=${TENSPAN_COMPILER_MALLOC:-${LD_PRELOAD:-}} "$@"
}

# build DIRECTORY TARGET...
build() { with_quick_malloc cmake --build "$1" --parallel "$(job_count)" --target "${@:2}"; }

# conda_prefix NAME PACKAGE...: prints the folder that holds the packages, which come from conda-forge on first use.
conda_prefix() {
  local output
  output=$(cmake "-DNAME=$1" "-DSPECS=$(IFS=';' && echo "${*:2}")" -P "$root/cmake/PrintCondaPrefix.cmake" 2>&1) || {
    echo "$output" >&2
    return 1
  }
  echo "${output##*prefix: }"
}
