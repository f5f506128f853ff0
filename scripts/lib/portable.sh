# shellcheck shell=bash disable=SC2154 # common.sh sets $root.
# Builds of the C library that need nothing beyond an old system's own libraries.

# shellcheck disable=SC2034
readonly portable_platforms=(linux-x64 linux-arm64 win-x64)
readonly codec_packages=(zlib bzip2 xz-utils)

# Prints nothing on a machine that is none of those platforms.
host_platform() {
  case $(uname -sm) in
    "Linux x86_64") echo linux-x64 ;;
    "Linux aarch64") echo linux-arm64 ;;
  esac
}

can_build_portably() { have micromamba && have dpkg-source && [[ $(dpkg-vendor --query Vendor) == Debian ]]; }

toolchain_file() {
  case $1 in
    linux-*) echo "$root/cmake/toolchains/glibc-${1#linux-}.cmake" ;;
    win-x64) echo "$root/cmake/toolchains/mingw.cmake" ;;
  esac
}

library_name() { if [[ $1 == win-* ]]; then echo tenspan_c.dll; else echo libtenspan_c.so; fi; }

# configure_for PLATFORM SOURCE DIRECTORY [CMAKE_OPTION...]
configure_for() {
  configure_project "$2" "$3" "-DCMAKE_TOOLCHAIN_FILE=$(toolchain_file "$1")" -DCMAKE_BUILD_TYPE=Release "${@:4}"
}

# build_codecs PLATFORM DIRECTORY
build_codecs() {
  local zlib bzip2 xz
  zlib=$(source_package zlib)
  bzip2=$(source_package bzip2)
  xz=$(source_package xz-utils)
  configure_for "$1" "$root/cmake/codecs" "$2" "-DZLIB_SOURCE=$zlib" "-DBZIP2_SOURCE=$bzip2" "-DXZ_SOURCE=$xz"
  quietly build "$2" codecs
}

# build_portably PLATFORM DIRECTORY [CMAKE_OPTION...]
build_portably() {
  local codecs=$2/codecs
  if [[ $1 == win-* ]]; then
    install_mingw
    install_packages llvm
  fi
  build_codecs "$1" "$codecs"
  configure_for "$1" "$root" "$2" "-DZLIB_INCLUDE_DIR=$codecs/include" "-DZLIB_LIBRARY=$codecs/lib/libz.a" \
    "-DBZIP2_INCLUDE_DIR=$codecs/include" "-DBZIP2_LIBRARY_RELEASE=$codecs/lib/libbz2.a" \
    "-DLIBLZMA_INCLUDE_DIR=$codecs/include" "-DLIBLZMA_LIBRARY=$codecs/lib/liblzma.a" "${@:3}"
  build "$2" tenspan_c
}

# copy_static_licences PLATFORM DIRECTORY: of what is linked in. GCC's own libraries ask for no notice.
copy_static_licences() {
  local package source
  for package in "${codec_packages[@]}"; do
    source=$(source_package "$package")
    cp "$source/debian/copyright" "$2/$package.txt"
  done
  [[ $1 != win-* ]] || cp /usr/share/doc/mingw-w64-common/copyright "$2/mingw-w64.txt"
}

# Prints the names that a DLL exports.
dll_exports() {
  x86_64-w64-mingw32-objdump --private-headers "$1" | sed -n '/^\[Ordinal\/Name Pointer\] Table/,/^$/s/^\t\[.* //p'
}

# write_import_library DLL LIBRARY: in Microsoft's format, which GNU ld reads but cannot write.
write_import_library() {
  { echo "LIBRARY ${1##*/}" && echo EXPORTS && dll_exports "$1"; } >"$2.def"
  llvm-dlltool -m i386:x86-64 -d "$2.def" -l "$2"
  rm "$2.def"
}
