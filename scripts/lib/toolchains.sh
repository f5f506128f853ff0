# shellcheck shell=bash
# What this machine can compile and run.

is_x86() { [[ $(uname -m) == x86_64 ]]; }

cpu_has() {
  local feature
  for feature in "$@"; do
    grep -qsw "$feature" /proc/cpuinfo || return 1
  done
}

# Whether this CPU runs code built for the given instruction set.
cpu_runs() {
  case $1 in
    sse2 | builtin) is_x86 ;;
    avx2) cpu_has avx2 fma bmi2 f16c ;;
    avx512) cpu_has avx512f avx512bw avx512cd avx512dq avx512vl ;;
    neon) [[ $(uname -m) == aarch64 || $(uname -m) == arm64 ]] ;;
    *) true ;;
  esac
}

# Ends a suite that cannot run here: aloud, and as a failure in CI.
skip() {
  [[ ${CI:-} != true ]] || fail "cannot skip a suite in CI: $*"
  echo "SKIPPED: $*"
  exit 0
}

# need PROGRAM DEBIAN_PACKAGES
need() { have "$1" || skip "$1 is not on the PATH; on Debian: apt-get install $2"; }
