# shellcheck shell=bash
# Debian's source packages. apt fetches them with lists of its own in the cache, so the system's settings stay as they are.

# Prints a line of sources.list for each of Debian's archives that this machine uses.
source_archives() {
  # shellcheck disable=SC2016 # apt fills in these fields.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Created-By: Packages' | sort -u | grep .
}

# apt_in FOLDER ARGUMENT...
apt_in() {
  (cd "$1" && quietly apt-get -o "Dir::Etc::SourceList=$1/sources.list" -o Dir::Etc::SourceParts=- \
    -o "Dir::State::Lists=$1/lists" -o "Dir::Cache=$1/cache" "${@:2}")
}

list_source_packages() {
  mkdir -p "$1/lists/partial" "$1/cache" || return
  source_archives >/dev/null || refresh_package_lists || return
  source_archives >"$1/sources.list" && apt_in "$1" update
}

# unpack_source PACKAGE DIRECTORY
unpack_source() {
  local apt=${2%/*}/apt
  [[ ! -d $2 ]] || return 0
  rm -rf "$2.partial"
  list_source_packages "$apt" && apt_in "$apt" source --download-only "$1" &&
    quietly dpkg-source --no-copy --extract "$apt/$1"_*.dsc "$2.partial" && mv "$2.partial" "$2" && rm "$apt/$1"_*
}

# Prints a directory of the cache that holds the package's source, with Debian's patches applied.
source_package() {
  local directory
  directory=$(cache_directory)/debian/sources/$1
  with_apt_lock unpack_source "$1" "$directory" || fail "cannot download the source of Debian's $1"
  echo "$directory"
}
