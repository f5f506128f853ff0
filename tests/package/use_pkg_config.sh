#!/usr/bin/env bash
# usage: use_pkg_config.sh C_LIBRARY
# Installs the C library, moves it, and builds the C example with only what pkg-config then says.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"
source "$root/scripts/lib/toolchains.sh"

need pkg-config pkgconf
library=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# install_moved LIBDIR: the finished library stands in for this build's own, which would take minutes.
install_moved() {
  rm -rf prefix
  quietly cmake -S "$root" -B build -DTENSPAN_BUILD_TESTS=OFF -DTENSPAN_BUILD_EXAMPLES=OFF -DTENSPAN_BUILD_C=ON \
    -DCMAKE_SKIP_RPATH=ON "-DCMAKE_INSTALL_LIBDIR:PATH=$1"
  cp "$library" build/bindings/c
  ln -sf "${library##*/}" build/bindings/c/libtenspan_c.so
  quietly cmake --install build --prefix "$scratch/staging"
  mv staging prefix
}

for libdir in lib lib/of/a/triple; do
  install_moved "$libdir"
  export PKG_CONFIG_LIBDIR=$scratch/prefix/$libdir/pkgconfig PKG_CONFIG_PATH=
  read -r -a flags <<<"$(pkg-config --cflags --libs 'tenspan_c >= 0.1')"
  cc -std=c99 "$root/examples/c/nearest_point.c" -o program "${flags[@]}" "-Wl,-rpath,$(pkg-config --variable=libdir tenspan_c)"
  expect 0 'nearest point is \(2, 3\)' ./program
done
