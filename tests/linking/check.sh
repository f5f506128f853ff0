#!/usr/bin/env bash
# usage: check.sh ARCHIVE COMPILER [FLAG...]
# Links units built with and without AVX2 into one program, and runs it on an emulated new and old CPU. ARCHIVE is
# tenspan::compiled's, or "none" for the headers alone.
#
# An old CPU is safe if the baseline units come first, or in any order if the AVX2 unit keeps its symbols to itself.
# With the archive this program is safe in any order, but standard_library.sh shows why not every program can be.
set -euo pipefail

sources=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
archive=()
first=()
if [[ $1 != none ]]; then
  archive=("$1")
  first=("-Wl,--undefined=_ZN7tenspan6detail18compiled_set_namesE" "$1")
fi
compile=("${@:2}" -std=c++20 -pthread)
# shellcheck source=tests/linking/emulated.sh
source "$sources/emulated.sh"

link() {
  echo "linking $*"
  "${compile[@]}" "${first[@]}" "$@" "${archive[@]}" -o program
}

"${compile[@]}" -c "$sources/main.cpp" -o main.o
"${compile[@]}" -c "$sources/unit.cpp" -o baseline.o -DUNIT=baseline_unit
"${compile[@]}" -c "$sources/unit.cpp" -o avx2.o -DUNIT=avx2_unit -mavx2 -fPIC

link avx2.o baseline.o main.o
on_new_cpu ./program AVX2 exchange
((${#archive[@]} == 0)) || on_old_cpu ./program SSE2

link main.o baseline.o avx2.o
on_new_cpu ./program AVX2 exchange
TENSPAN_INSTRUCTION_SET=sse2 on_new_cpu ./program SSE2 exchange
on_old_cpu ./program SSE2
TENSPAN_INSTRUCTION_SET=avx512 on_old_cpu ./program SSE2

is_illegal_on_old_cpu ./program SSE2 exchange || {
  echo "the old CPU ran the AVX2 unit, so these checks prove nothing" >&2
  exit 1
}

echo '{ global: avx2_unit; local: *; };' >exports.map
"${compile[@]}" -shared avx2.o "${archive[@]}" -Wl,--version-script=exports.map -o libavx2.so
link -Wl,--no-as-needed "$PWD/libavx2.so" main.o baseline.o
on_new_cpu ./program AVX2 exchange
on_old_cpu ./program SSE2
