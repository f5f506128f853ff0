#!/usr/bin/env bash
# usage: standard_library.sh COMPILER [FLAG...]
# Shows that link order matters with no Tenspan at all. Two files each sort a std::vector<double>, and only the one
# without -mavx2 ever runs. The linker keeps the first copy of std::sort's functions, whichever file made it.
set -euo pipefail

sources=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/linking/emulated.sh
source "$sources/emulated.sh"

"$@" -c "$sources/sorting.cpp" -o baseline.o -DSORTING=main
"$@" -c "$sources/sorting.cpp" -o avx2.o -DSORTING=never_called -mavx2

"$@" baseline.o avx2.o -o program
on_old_cpu ./program

"$@" avx2.o baseline.o -o program
is_illegal_on_old_cpu ./program
