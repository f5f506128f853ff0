#!/usr/bin/env bash
# usage: run_policy.sh DIST net10|net8|mono|wine
# Plays ML-Agents policies, the recurrent Hallway among them, with the packages that scripts/pack wrote to DIST. It
# works outside the checkout, and holds the results against ONNX Runtime's. mono also tries the Unity package.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"
source "$root/scripts/lib/build.sh"
source "$root/scripts/lib/debian.sh"
source "$root/scripts/lib/dotnet.sh"
source "$root/scripts/lib/peers.sh"
source "$root/scripts/lib/wine.sh"

if (($# != 2)) || ! is_one_of "$2" net10 net8 mono wine; then usage_error "usage: run_policy.sh DIST net10|net8|mono|wine"; fi
compgen -G "$1/Tenspan.[0-9]*.nupkg" >/dev/null || fail "$1 has no package Tenspan: run scripts/pack"
dist=$(realpath "$1")
here=$root/tests/dotnet
python=$(peers_prefix)/bin/python
use_shared_test_data
unset TENSPAN_NATIVE_LIBRARY
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# A package of this version that was restored earlier must not stand in for the new one.
export NUGET_PACKAGES=$scratch/packages

# publish FRAMEWORK [OPTION...]
publish() {
  use_dotnet || fail "the .NET 10 SDK is not installed, and cannot be had from conda-forge"
  quietly dotnet publish sources --output player --disable-build-servers -warnaserror -warnnotaserror:NU1900 \
    "-p:PlayerFramework=$1" "-p:RestoreAdditionalProjectSources=$dist" "${@:2}"
}

play_net10() {
  publish net10.0
  dotnet player/Player.dll "$@"
}

play_net8() {
  publish net8.0
  "$(dotnet_8)" player/Player.dll "$@"
}

play_wine() {
  use_wine
  publish net10.0 --runtime win-x64 --self-contained
  [[ -f player/tenspan_c.dll ]] || fail "the package has no library for win-x64: run scripts/pack --all"
  dotnet_under_wine player/Player.exe "$@"
}

# compile_for_mono FOLDER_OF_TENSPAN SOURCE...: writes Player.exe there.
compile_for_mono() {
  quietly csc -langversion:9 -warnaserror "-out:$1/Player.exe" "-reference:$1/Tenspan.dll" \
    "-reference:$(dirname "$(command -v mono)")/../lib/mono/4.5/Facades/netstandard.dll" "${@:2}"
}

play_mono() {
  use_mono
  "$python" -m zipfile --extract "$dist"/Tenspan.[0-9]*.nupkg nuget
  mkdir player
  cp nuget/lib/netstandard2.1/Tenspan.dll nuget/runtimes/linux-x64/native/libtenspan_c.so player
  compile_for_mono player -nullable sources/*.cs
  mono player/Player.exe "$@"
  check_unity_package
}

# Unity ignores what has no .meta file, but for a folder whose name ends in a tilde.
check_unity_package() {
  local manifest path
  tar --extract --file "$dist"/org.tenspan.tenspan-*.tgz
  manifest=$("$python" -m json.tool package/package.json)
  [[ $manifest =~ \"version\":\ \"[0-9.]*[1-9] ]] || fail "the Unity package has no version: $manifest"
  while IFS= read -r path; do
    [[ -e ${path%.meta} && -e ${path%.meta}.meta ]] || fail "$path lacks its .meta file, or what that describes"
  done < <(find package -mindepth 1 ! -name '*~' ! -path '*~/Agents' ! -path '*/Documentation~/*')
  bash "$root/tests/manual/fill.sh" "$root/tests/manual/frames/unity/Walker.cs" >Walker.cs
  compile_for_mono package/Plugins package/Samples~/Agents/*.cs "$here"/UnityStandIn/*.cs Walker.cs
  LD_LIBRARY_PATH=$scratch/package/Plugins/linux-x64 expect 0 '^3 decisions, 11 actions, 0 blocks, 0 bytes of garbage' \
    mono package/Plugins/Player.exe games-é/generated/policy.onnx
}

mkdir sources
cp "$here"/Player/* "$root/bindings/unity/Samples~/Agents/Policy.cs" sources
"$python" -B "$here/policies.py" write games-é
LC_ALL=C.UTF-8 "play_$2" games-é/*
"$python" -B "$here/policies.py" check games-é
