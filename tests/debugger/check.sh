#!/usr/bin/env bash
# usage: check.sh PROGRAM
# Stops the program in gdb, and compares what that prints with the lines `// print EXPRESSION: TEXT` of debugged.cpp.
set -euo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
if ! command -v gdb >/dev/null; then
  echo "SKIPPED: gdb is not on the PATH"
  exit 77
fi

commands=(-ex "source $here/../../tools/tenspan_gdb.py" -ex 'set width 0' -ex 'break stop_here' -ex run -ex up)
while read -r expression; do
  commands+=(-ex "print $expression")
done < <(sed -n 's|^ *// print \([^:]*\): .*|\1|p' "$here/debugged.cpp")

output=$(gdb -batch -nx "${commands[@]}" "$1" 2>&1) || true
diff <(sed -n 's|^ *// print [^:]*: ||p' "$here/debugged.cpp") <(sed -n 's/^\$[0-9]* = //p' <<<"$output") || {
  echo "$output"
  exit 1
}
