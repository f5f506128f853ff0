#!/usr/bin/env bash
# usage: use_packages.sh BUILD_DIRECTORY PYTHON_WITH_PYTORCH
# Packs that build, and runs users' programs on what it gives, outside the checkout.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"

python=$2
unset TENSPAN_NATIVE_LIBRARY
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$root/scripts/pack" --from "$1" --output "$scratch/dist"
cd "$scratch"
# A package of this version that was restored earlier must not stand in for the new one.
export NUGET_PACKAGES=$scratch/packages

# publish FOLDER NAME: builds a copy of the project into the folder NAME.
publish() {
  mkdir -p "sources/$2"
  cp "$1"/*.cs "$1"/*.csproj "sources/$2"
  quietly dotnet publish "sources/$2" --output "$2" --disable-build-servers -warnaserror -warnnotaserror:NU1900 \
    "-p:RestoreAdditionalProjectSources=$scratch/dist"
}

# The C example, and the demo on the headers.
check_archive() {
  mkdir prefix
  tar --extract --file dist/tenspan-*.tar.gz --directory prefix --strip-components=1
  quietly cmake -S "$root/examples/c" -B c "-DCMAKE_PREFIX_PATH=$scratch/prefix"
  quietly cmake --build c
  expect 0 'nearest point is \(2, 3\)' c/nearest_point
  cp -R "$root/tests/package/consumer" user
  cp "$root/examples/principal_components.cpp" user/main.cpp
  quietly cmake -S user -B demo "-DCMAKE_PREFIX_PATH=$scratch/prefix"
  quietly cmake --build demo --target consumer
  expect 0 'variance shares: 0\.[0-9]{4}' demo/consumer
}

check_native_example() {
  publish "$root/examples/dotnet" native
  [[ ! -e native/Tenspan.dll ]] || fail "the example was not compiled ahead of time"
  expect 0 'classes: 0 2 1' native/Classifier
}

check_lstm_example() {
  publish "$root/examples/dotnet_lstm" lstm
  expect 0 'on new waves: error 0\.00' lstm/Forecast
}

check_decoder_example() {
  local arguments=(decoder.onnx 80 5 17 200) tokens
  tokens=$(PYTHONPATH=$root "$python" -B "$root/tests/onnx/write_decoder.py" "${arguments[@]}")
  publish "$root/examples/dotnet_decoder" decoder
  expect 0 "^$tokens\$" decoder/Generate "${arguments[@]}"
}

check_consumer() {
  publish "$root/tests/dotnet/Consumer" consumer
  expect 0 'peak' consumer/Consumer many-results
  expect 0 'peak' consumer/Consumer many-spans
  expect 0 'peak' consumer/Consumer many-wraps
  expect 0 'peak' consumer/Consumer large-results
  expect 0 'peak' consumer/Consumer large-results-in-a-scope
  expect 0 'full collections' consumer/Consumer spans-beside-a-heap
  expect 0 'peak' consumer/Consumer varying-sizes
  expect 0 'stay' consumer/Consumer nothing-stays
  DOTNET_GCHeapHardLimit=0x18000000 expect 0 'peak' consumer/Consumer varying-sizes
  DOTNET_GCHeapHardLimit=0x18000000 expect 0 'gave way' consumer/Consumer pool-gives-way
  TENSPAN_NATIVE_LIBRARY=$scratch/nowhere.so expect 0 "sought only at '$scratch/nowhere.so'" consumer/Consumer no-library
  TENSPAN_NATIVE_LIBRARY=libz.so.1 expect 0 "has version 0" consumer/Consumer no-library
  find consumer -name 'libtenspan_c.so' -delete
  expect 0 "sought in .*'$scratch/consumer/'" consumer/Consumer no-library
}

# The package brings its analyzers to a project that asks for nothing but the package.
check_analyzers() {
  mkdir misuse
  cp "$root/tests/dotnet/Consumer/Consumer.csproj" misuse
  echo 'Console.WriteLine(Tenspan.NativeTensor.Scalar(1).Lease().Span[0]);' >misuse/Program.cs
  expect 1 'error TENSPAN001' \
    dotnet build misuse --disable-build-servers "-p:RestoreAdditionalProjectSources=$scratch/dist"
}

# Each also compiles the usual calls with its target's own version of C#.
check_older_targets() {
  "$root/tests/dotnet/run_policy.sh" dist mono
  "$root/tests/dotnet/run_policy.sh" dist net8
}

check_samples() {
  local frame
  mkdir samples
  cp "$root/tests/dotnet/Consumer/Consumer.csproj" samples
  for frame in "$root"/tests/manual/frames/dotnet/*.cs; do
    bash "$root/tests/manual/fill.sh" "$frame" >"samples/${frame##*/}"
  done
  quietly dotnet build samples --disable-build-servers "-p:RestoreAdditionalProjectSources=$scratch/dist"
}

check_shared_program() {
  local program=${TENSPAN_TEST_DATA:-}/../api/dotnet
  if [[ -z ${TENSPAN_TEST_DATA:-} || ! -d $program ]]; then
    echo "SKIPPED: the program of the public names, since there is no api/dotnet beside TENSPAN_TEST_DATA"
    return
  fi
  publish "$program" api
  expect 0 ' passed, 0 failed' api/Api
}

check_archive
check_native_example
check_lstm_example
check_decoder_example
check_consumer
check_analyzers
check_older_targets
check_samples
check_shared_program
