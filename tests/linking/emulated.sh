# shellcheck shell=bash
# Moves to an empty folder, and runs programs there on emulated processors.

if ! command -v qemu-x86_64 >/dev/null; then
  echo "SKIPPED: qemu-x86_64 is not on the PATH"
  exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

on_new_cpu() { qemu-x86_64 -cpu max "$@"; }
on_old_cpu() { qemu-x86_64 -cpu qemu64 "$@"; }

is_illegal_on_old_cpu() {
  local status=0
  (ulimit -c 0 && on_old_cpu "$@"; exit $?) 2>/dev/null || status=$?
  [[ $(kill -l "$status") == ILL ]]
}
