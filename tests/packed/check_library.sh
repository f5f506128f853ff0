#!/usr/bin/env bash
# usage: check_library.sh PLATFORM LIBRARY
# The library is for that platform, needs only what an old system has, and exports the C interface and nothing else.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"
source "$root/scripts/lib/interfaces.sh"
source "$root/scripts/lib/portable.sh"

(($# == 2)) || usage_error "usage: check_library.sh PLATFORM LIBRARY"
platform=$1
library=$2
export LC_ALL=C

newest_glibc=2.28
parts_of_glibc='lib(c\.so\.6|m\.so\.6|dl\.so\.2|rt\.so\.1|pthread\.so\.0)|ld-linux-(x86-64\.so\.2|aarch64\.so\.1)'
parts_of_windows='(kernel32|msvcrt|ntdll|advapi32|bcrypt|psapi|user32|api-ms-win-core-[a-z0-9-]+)\.dll'

faults=0
fault() {
  echo "$library $*" >&2
  faults=$((faults + 1))
}

# check_imports PATTERN NAME...
check_imports() {
  local name
  (($# > 1)) || fault "has no imports that can be read"
  for name in "${@:2}"; do
    [[ ${name,,} =~ ^($1)$ ]] || fault "needs $name"
  done
  echo "imports: ${*:2}"
}

# check_exports NAMES
check_exports() {
  local recorded extra missing
  recorded=$(grep '^TENSPAN_API' "$c_record" | grep -oE 'tenspan_[a-z0-9_]+\(' | tr -d '(' | sort)
  extra=$(sort <<<"$1" | comm -23 - <(echo "$recorded") | xargs)
  missing=$(sort <<<"$1" | comm -13 - <(echo "$recorded") | xargs)
  [[ -z $extra ]] || fault "also exports $extra"
  [[ -z $missing ]] || fault "does not export $missing"
}

check_glibc_version() {
  local highest
  highest=$(readelf --wide --version-info "$library" | sed -n 's/.*Name: GLIBC_\([^ ]*\).*/\1/p' | sort --version-sort | tail -n 1)
  printf '%s\n' "$highest" "$newest_glibc" | sort --version-sort --check=quiet || fault "needs glibc $highest"
  echo "glibc: $highest"
}

# check_elf MACHINE
check_elf() {
  local headers needed
  headers=$(readelf --wide --file-header --dynamic "$library")
  [[ $headers =~ Machine:[^$'\n']*$1 ]] || fault "is not for $1"
  [[ ! $headers =~ \((RPATH|RUNPATH)\) ]] || fault "has a search path"
  mapfile -t needed < <(sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' <<<"$headers")
  check_imports "$parts_of_glibc" "${needed[@]}"
  check_glibc_version
  # Arm's symbols may carry a note before their section, so the fields are counted from the end.
  check_exports "$(readelf --wide --dyn-syms "$library" | awk '$1 ~ /^[0-9]+:/ && $5 != "LOCAL" && !/ UND / { print $NF }')"
}

check_dll() {
  local headers needed
  headers=$(x86_64-w64-mingw32-objdump --private-headers "$library")
  [[ $headers == *"file format pei-x86-64"* ]] || fault "is not for x86-64 Windows"
  mapfile -t needed < <(sed -n 's/^\tDLL Name: //p' <<<"$headers")
  check_imports "$parts_of_windows" "${needed[@]}"
  check_exports "$(dll_exports "$library")"
}

[[ -f $library ]] || fail "there is no $library"
case $platform in
  linux-x64) check_elf X86-64 ;;
  linux-arm64) check_elf AArch64 ;;
  win-x64) check_dll ;;
  *) usage_error "unknown platform '$platform'; choose from: ${portable_platforms[*]}" ;;
esac
((faults == 0))
