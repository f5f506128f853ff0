#!/usr/bin/env bash
# usage: run_targets.sh NATIVE_LIBRARY TARGET
# Runs Tenspan.TargetTests. TARGET is net8, standard (Mono, and then .NET 8) or wine (.NET 10, on a tenspan_c.dll).
# TENSPAN_TEST_LIBRARIES names the folder of the operator libraries, built for the same system.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"
source "$root/scripts/lib/build.sh"
source "$root/scripts/lib/debian.sh"
source "$root/scripts/lib/dotnet.sh"
source "$root/scripts/lib/wine.sh"

(($# == 2)) || usage_error "usage: run_targets.sh NATIVE_LIBRARY net8|standard|wine"
native=$(realpath "$1")
project=$root/tests/dotnet/Tenspan.TargetTests
program=Tenspan.TargetTests
unset TENSPAN_NATIVE_LIBRARY
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# lay_out FRAMEWORK NAME_OF_LIBRARY [OPTION...]: the native library lies beside the program, where each runtime looks.
lay_out() {
  quietly dotnet publish "$project" --configuration Release --framework "$1" --output . --disable-build-servers \
    "${@:3}"
  cp "$native" "$2"
}

test_net8() {
  lay_out net8.0 libtenspan_c.so
  "$(dotnet_8)" "$program.dll"
}

# What was built on the oldest assembly must run on the one that a newer program gets.
run_on_latest_target() {
  local tests
  mkdir latest
  cp ./*.* latest
  quietly dotnet publish "$root/bindings/dotnet/Tenspan" --framework net10.0 --output latest --disable-build-servers
  sed -i s/8.0.0/10.0.0/ "latest/$program.runtimeconfig.json"
  for tests in TensorTests TrainingTests; do dotnet "latest/$program.dll" "$tests"; done
}

test_standard() {
  use_mono
  lay_out netstandard2.1 libtenspan_c.so
  mono "$program.dll"
  mono-boehm "$program.dll" CollectorTests
  # A fault in the end of a domain, or of the process, shows as a hang.
  timeout 120 mono "$program.dll" ReloadTests
  timeout 120 mono-boehm "$program.dll" ReloadTests
  timeout 120 mono "$program.dll" CarelessScripts
  echo '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}' >"$program.runtimeconfig.json"
  rm -f "$program.deps.json"
  "$(dotnet_8)" "$program.dll"
  run_on_latest_target
  rm libtenspan_c.so
  expect 1 'DllNotFoundException: [^:]* beside Tenspan.dll' mono "$program.dll" CarelessScripts >/dev/null
}

test_wine() {
  use_wine
  lay_out net10.0 tenspan_c.dll --runtime win-x64 --self-contained
  # Wine may end with the status 0 after a crash.
  expect 0 ' passed, 0 failed' dotnet_under_wine "$program.exe"
}

is_one_of "$2" net8 standard wine || usage_error "unknown target '$2'"
"test_$2"
