# shellcheck shell=bash disable=SC2154,SC2034 # common.sh sets $root, and the callers use $c_record.
# The record of the C interfaces.

c_record=$root/bindings/c/interface.txt

# Prints each function, member, constant and type of the two C headers on a line, with no comment.
c_declarations() {
  local headers=("$root/include/tenspan/runtime/interface.h" "$root/bindings/c/include/tenspan/tenspan.h")
  grep -hE '^#define TENSPAN_[A-Z_]+ [0-9]+$' "${headers[@]}"
  sed -E 's|//.*||; /^#|^__declspec|^extern "C"|^}$/d' "${headers[@]}" | tr -s ' \n' ' ' | tr ';' '\n' |
    sed -E 's/^ //; s/ $//; s/\( /(/g; /^$/d'
}
