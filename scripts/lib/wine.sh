# shellcheck shell=bash
# MinGW-w64, which builds for Windows, and Wine, which runs what it builds.

install_mingw() { install_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev; }

# Makes `wine PROGRAM` work, on a drive of its own in the cache.
use_wine() {
  install_packages wine wine64
  WINEPREFIX=$(cache_directory)/wine
  # Wine takes the encoding of file names from the locale.
  export WINEPREFIX WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
  mkdir -p "$WINEPREFIX"
  (flock 9 && create_wine_drive 9>&-) 9>"$WINEPREFIX.lock"
}

# Without the overrides, Wine would offer to download its Mono and its browser. With no debugger, a crash ends the
# program rather than waiting in a dialog.
create_wine_drive() {
  [[ ! -f $WINEPREFIX/.tenspan-complete ]] || return 0
  WINEDLLOVERRIDES='mscoree,mshtml=' quietly wineboot --init
  quietly wine reg add 'HKCU\Software\Wine\WineDbg' /v ShowCrashDialog /t REG_DWORD /d 0 /f
  quietly wine winecfg -v win10
  wineserver --wait
  touch "$WINEPREFIX/.tenspan-complete"
}
