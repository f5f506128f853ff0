# The host's test suites, on the compilers that .ci/run cannot have.
# This workflow has never run. It has only been checked by actionlint.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

# The warnings of these compilers have not been seen, so they are not errors. CMake clones xsimd, nlohmann/json, DLPack
# and GoogleTest.
jobs:
  windows:
    name: ${{ matrix.preset }}
    runs-on: windows-2025
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        preset: [msvc, clang-cl]
    env:
      PRESET: ${{ matrix.preset }}
      TRIPLET: x64-windows-static-md
    steps:
      - name: Keep the line ends of the tests' files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - name: Install the compression libraries
        run: vcpkg install zlib bzip2 liblzma --triplet $env:TRIPLET
      - name: Enter a developer prompt
        run: |
          $studio = & "${env:ProgramFiles(x86)}/Microsoft Visual Studio/Installer/vswhere.exe" -latest -property installationPath
          & "$studio/Common7/Tools/Launch-VsDevShell.ps1" -Arch amd64 -HostArch amd64 -SkipAutomaticLocation
          foreach ($name in 'PATH', 'INCLUDE', 'LIB', 'LIBPATH') {
            Add-Content $env:GITHUB_ENV "$name=$([Environment]::GetEnvironmentVariable($name))"
          }
      - name: Configure
        run: >
          cmake --preset $env:PRESET -DTENSPAN_WARNINGS_AS_ERRORS=OFF "-DVCPKG_TARGET_TRIPLET=$env:TRIPLET"
          --toolchain "$env:VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
      - name: Build
        run: cmake --build --preset $env:PRESET --parallel 3
      - name: Test
        run: ctest --preset $env:PRESET --parallel 3

  macos:
    name: apple-clang
    runs-on: macos-15
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - name: Configure
        run: cmake --preset release -DTENSPAN_WARNINGS_AS_ERRORS=OFF
      - name: Build
        run: cmake --build --preset release --parallel 2
      - name: Test
        run: ctest --preset release --parallel 3
