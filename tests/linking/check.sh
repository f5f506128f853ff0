#!/usr/bin/env bash
# usage: check.sh COMPILER [FLAG...]
# Links units built with and without AVX2 into one program, and runs it on an emulated new and old CPU.
#
# The linker keeps the first copy of each inline function, and members and the standard library have one name whatever
# the flags. So an old CPU is safe only if the baseline units come first, or the AVX2 unit keeps its symbols to itself.
set -euo pipefail

sources=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
compile=("$@" -std=c++20 -pthread)

if ! command -v qemu-x86_64 >/dev/null; then
  echo "SKIPPED: qemu-x86_64 is not on the PATH"
  exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

on_new_cpu() { qemu-x86_64 -cpu max "$@"; }
on_old_cpu() { qemu-x86_64 -cpu Nehalem "$@"; }

link() {
  echo "linking $*"
  "${compile[@]}" "$@" -o program
}

"${compile[@]}" -c "$sources/main.cpp" -o main.o
"${compile[@]}" -c "$sources/unit.cpp" -o baseline.o -DUNIT=baseline_unit
"${compile[@]}" -c "$sources/unit.cpp" -o avx2.o -DUNIT=avx2_unit -mavx2 -mfma -fPIC

link avx2.o baseline.o main.o
on_new_cpu ./program exchange

link main.o baseline.o avx2.o
on_new_cpu ./program exchange
on_old_cpu ./program

if (ulimit -c 0 && on_old_cpu ./program exchange; exit $?) 2>/dev/null; then
  echo "the old CPU ran the AVX2 unit, so these checks prove nothing" >&2
  exit 1
fi

echo '{ global: avx2_unit; local: *; };' >exports.map
"${compile[@]}" -shared avx2.o -Wl,--version-script=exports.map -o libavx2.so
link -Wl,--no-as-needed "$scratch/libavx2.so" main.o baseline.o
on_new_cpu ./program exchange
on_old_cpu ./program
