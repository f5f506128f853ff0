# shellcheck shell=bash disable=SC2154 # common.sh sets $root.
# The package for Unity's package manager. It needs the .NET SDK on the PATH.

# pack_unity NATIVE_DIR OUTPUT_DIR: writes org.tenspan.tenspan-VERSION.tgz, and prints its path. NATIVE_DIR has a folder
# for each runtime. Unity has no use for that of linux-arm64.
pack_unity() (
  version=$(sed -n 's/.*tenspan VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
  archive=$2/org.tenspan.tenspan-$version.tgz
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  # The package manager looks for a folder of this name.
  cp -R "$root/bindings/unity" "$scratch/package"
  sed -i "s/\"version\": \"0.0.0\"/\"version\": \"$version\"/" "$scratch/package/package.json"
  fill_unity_package "$1" "$scratch/package" || exit
  drop_unused_unity_settings "$scratch/package"
  mkdir -p "$2"
  tar --create --gzip --file "$archive" --directory "$scratch" --owner=0 --group=0 package && echo "$archive"
)

# fill_unity_package NATIVE_DIR PACKAGE
fill_unity_package() {
  local library
  quietly dotnet build "$root/bindings/dotnet/Tenspan" --configuration Release --framework netstandard2.1 \
    --disable-build-servers || return
  cp "$root"/build/dotnet/bin/Tenspan/release_netstandard2.1/Tenspan.{dll,xml} "$2/Plugins" || return
  cp "$root/docs/unity.md" "$2/README.md" || return
  # Unity imports nothing from a folder whose name ends in a tilde.
  install -D --mode 644 "$root/docs/dotnet.md" "$2/Documentation~/dotnet.md" || return
  [[ ! -f $1/THIRD-PARTY-NOTICES.txt ]] || cp "$1/THIRD-PARTY-NOTICES.txt" "$2"
  for library in linux-x64/libtenspan_c.so win-x64/tenspan_c.dll; do
    if [[ -f $1/$library ]]; then cp "$1/$library" "$2/Plugins/$library"; else rm -r "$2/Plugins/${library%/*}"; fi
  done
}

# Unity warns of a .meta file that has nothing to describe.
drop_unused_unity_settings() {
  local settings
  while IFS= read -r -d '' settings; do
    [[ -e ${settings%.meta} ]] || rm "$settings"
  done < <(find "$1" -name '*.meta' -print0)
}
