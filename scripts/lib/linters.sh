# shellcheck shell=bash
# The linters are pinned because their verdicts change from one version to the next.

linter_package() {
  case $1 in
    actionlint) echo actionlint=1.7.12 ;;
    clang-format) echo clang-format=22.1.0 ;;
    clang-tidy) echo "clang-tools=22.1.0;clang-22=22.1.0" ;; # The compiler brings the built-in headers.
    mypy) echo mypy=2.3.0 ;;
    ruff) echo ruff=0.16.9 ;;
    shellcheck) echo shellcheck=0.11.0 ;;
  esac
}

# Prints the path of a linter. Outside CI, the one on the PATH stands in where the pinned one cannot be had.
linter() {
  local name=$1 package prefix
  package=$(linter_package "$name")
  if prefix=$(conda_prefix "$name" "$package"); then
    echo "$prefix/bin/$name"
  elif [[ ${CI:-} != true ]] && have "$name"; then
    echo "$package cannot be had; using $(command -v "$name"), whose verdict may differ from CI's" >&2
    command -v "$name"
  else
    fail "cannot obtain $package"
  fi
}
