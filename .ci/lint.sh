# shellcheck shell=bash disable=SC2154 # common.sh sets $root.
# The steps that read the code without running it.

# Prints the files with the given extension, and the scripts without one whose first line names the interpreter.
sources_in() {
  local extension=$1 interpreter=$2 file
  project_files "*.$extension"
  for file in $(project_files scripts .ci 'tests/*/run'); do
    if [[ ${file##*/} != *.* && $(head -n 1 "$file") == '#!'*$interpreter* ]]; then echo "$file"; fi
  done
}

step_format() { scripts/format --check; }

step_shell() {
  local shellcheck files
  shellcheck=$(linter shellcheck)
  mapfile -t files < <(sources_in sh bash)
  "$shellcheck" "${files[@]}"
}

step_workflows() {
  local actionlint shellcheck files
  actionlint=$(linter actionlint)
  shellcheck=$(linter shellcheck)
  mapfile -t files < <(project_files '.github/workflows/*.yml')
  "$actionlint" -shellcheck "$shellcheck" "${files[@]}"
}

step_python() {
  local ruff mypy files
  mapfile -t files < <(sources_in py python)
  if ((${#files[@]} == 0)); then
    echo "There is no Python source."
    return
  fi
  ruff=$(linter ruff)
  mypy=$(linter mypy)
  "$ruff" check --no-cache "${files[@]}"
  "$ruff" format --no-cache --diff "${files[@]}"
  mapfile -t files < <(printf '%s\n' "${files[@]}" | grep -vE '^(tests|packaging)/')
  "$mypy" --scripts-are-modules "${files[@]}"
  # Conan's recipes all have one name, and Conan itself is not installed beside the linter.
  project_files 'packaging/*.py' | xargs -n 1 "$mypy" --ignore-missing-imports
}

# The analyzers and nullable checks run in every build, where a warning is an error; only this builds the benchmarks.
step_dotnet_format() {
  use_dotnet
  quietly dotnet build bindings/dotnet --configuration Release --disable-build-servers
  TENSPAN_ONLY_NET10=true dotnet format bindings/dotnet --verify-no-changes --no-restore
  dotnet format whitespace --folder --verify-no-changes --include examples/dotnet examples/dotnet_{decoder,lstm} \
    bindings/unity bindings/dotnet/Tenspan/Targets tests/dotnet
}

configure_for_tidy() {
  local peers
  peers=$(peers_prefix)
  install_packages "clang-$clang_version"
  install_mpi
  CXX=$clang configure build/tidy -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON \
    -DTENSPAN_WARNINGS_AS_ERRORS=OFF -DTENSPAN_TEST_MPI=ON "-DTENSPAN_TEST_PEERS=$peers"
}

# Prints the compiled files whose paths match a pattern.
compiled_files() {
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/tidy/compile_commands.json | sed "s|^$root/||" | grep -E "$1" | sort -u
}

# Checks each of the given files, with the project's files that it includes.
tidy() {
  local clang_tidy
  clang_tidy=$(linter clang-tidy)
  printf '%s\n' "$@" | with_quick_malloc xargs -P "$(job_count)" -n 1 "$clang_tidy" --quiet -p build/tidy \
    "--extra-arg=--target=$("$clang" -dumpmachine)"
}

step_tidy_library() {
  local examples registry
  configure_for_tidy
  mapfile -t examples < <(project_files 'examples/*.c' 'examples/*.cpp' 'examples/*.cu')
  mapfile -t registry < <(compiled_files '/tenspan_(runtime_common|small_runtime_cuda|c_sources)/')
  tidy build/tidy/tests/structure/{compiled_sources,plain_headers,every_header}.cpp "${registry[@]}" "${examples[@]}"
}

step_tidy_tests() {
  local tests batches='_tests_[a-z]+_[0-9]+|support/all'
  configure_for_tidy
  mapfile -t tests < <(compiled_files "^tests/|^build/tidy/tests/.*($batches)\.cpp$" | grep -v /structure/)
  tidy "${tests[@]}"
}
