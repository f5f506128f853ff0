#!/usr/bin/env bash
# usage: layers.sh COMPILER [FLAG...]
# A layer of a type that tenspan::compiled lacks runs the file's own loops. Its driver must then be named for the file's
# flags, or the linker could give it to a file with narrower ones.
set -euo pipefail

readonly only_bool_and_float32=2049
object=$(mktemp)
trap 'rm -f "$object"' EXIT

"$@" -std=c++20 -mavx2 "-DTENSPAN_COMPILED=$only_bool_and_float32" -c "$(dirname "${BASH_SOURCE[0]}")/layers.cpp" -o "$object"
namespaces=$(nm --demangle --defined-only "$object" | grep -oP '\w+(?=::CpuLinear<double)' | sort -u)
echo "the driver is in: $namespaces"
[[ $namespaces =~ ^compiled_[a-z]+_avx2$ ]]
