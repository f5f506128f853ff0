# shellcheck shell=bash
# Debian's packages, installed or only unpacked.

cache_directory() { echo "${TENSPAN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tenspan}"; }

# Only root can, and anyone else makes do with the lists that are there.
refresh_package_lists() { ((EUID != 0)) || quietly apt-get -o DPkg::Lock::Timeout=300 update; }

# Installs those of the given packages that are missing.
install_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || fail "install these first: apt-get install ${missing[*]}"
  echo "Installing ${missing[*]}"
  refresh_package_lists
  DEBIAN_FRONTEND=noninteractive quietly apt-get -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends \
    "${missing[@]}"
}

# Prints a directory of the cache that holds the package's files. The system does not see them.
unpacked_package() {
  local package=$1 directory scratch
  directory=$(cache_directory)/debian/$package
  if [[ ! -d $directory ]]; then
    mkdir -p "${directory%/*}"
    scratch=$(mktemp -d "$directory.XXXXXX")
    refresh_package_lists
    (cd "$scratch" && quietly apt-get download "$package" && dpkg-deb --extract ./*.deb files) || {
      rm -rf "$scratch"
      fail "cannot download Debian's $package"
    }
    # Another process may have got there first, and then its copy stays.
    mv --no-target-directory "$scratch/files" "$directory" 2>/dev/null || true
    rm -rf "$scratch"
  fi
  echo "$directory"
}
