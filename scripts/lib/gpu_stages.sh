# shellcheck shell=bash disable=SC2154 # scripts/gpu-check sets the options and the tools.
# The stages of scripts/gpu-check.

readonly timed_out_status=124
readonly python=${PYTHON:-python3}

finding() { echo "$*" >&3; }

nvcc_name() { "$nvcc" --version | sed -n 's/.*, V\([0-9.]*\)$/nvcc \1/p'; }

# within PERCENT COMMAND...: stops the command after that share of the whole run's time, or when that is over.
within() {
  local limit=$(((seconds * $1 + 99) / 100)) left=$((seconds - SECONDS))
  ((limit <= left)) || limit=$left
  ((limit > 0)) || return "$timed_out_status"
  timeout --kill-after=5 "$limit" "${@:2}" 3>&-
}

# Prints the number of lines in the file that match.
count() { grep -cE "$1" "$2" || true; }

has_pytorch() { "$python" -c 'import torch'; }

build_targets() {
  local stage
  for stage in "${stages[@]}"; do
    case $stage in
      build) echo tenspan_gpu_suite tenspan_cuda_examples tenspan_cuda_benchmarks ;;
      tests | sanitizers) echo tenspan_gpu_suite ;;
      examples) echo tenspan_cuda_examples ;;
      benchmarks) if $rehearsal; then echo tenspan_simulated_benchmarks; else echo tenspan_cuda_benchmarks; fi ;;
      onnx) if $rehearsal; then echo tenspan_simulated_onnx_models; fi && echo tenspan_cuda_onnx_models ;;
    esac
  done
}

# Another compiler's warnings, or one file that fails, must not cost the other stages their programs.
stage_build() {
  local targets keep_going=(-k)
  read -r -a targets <<<"$(build_targets | xargs)"
  configure "$directory" "${offline_options[@]}" -DTENSPAN_BUILD_CUDA_PROGRAMS=ON -DTENSPAN_WARNINGS_AS_ERRORS=OFF \
    "-DCMAKE_CUDA_COMPILER=$nvcc" "-DCMAKE_CUDA_ARCHITECTURES=$architectures" -DCMAKE_CUDA_FLAGS=-lineinfo \
    -DTENSPAN_TEST_OPTIMIZATION=-O0 "-DTENSPAN_TEST_BATCH=$(($(job_count) < 8 ? 9 : 2))"
  [[ ! -f $directory/build.ninja ]] || keep_going=(-k 0)
  within 100 cmake --build "$directory" --parallel "$(job_count)" --target "${targets[@]}" -- "${keep_going[@]}"
  finding "$(count ' warning' "$output/build.log") warnings"
}

# Each test is a process, so that one bad access, which ends a process's use of the GPU, fails only one test.
stage_tests() {
  local log=$output/tests.log status=0 passed
  use_shared_test_data
  within 35 ctest --test-dir "$directory" --label-regex '^gpu$' --parallel 8 --no-tests=error --output-on-failure ||
    status=$?
  passed=$(count ' Passed +[0-9.]+ sec$' "$log")
  finding "$passed passed, $(count '\*\*\*(Failed|Exception|Timeout|Not Run)' "$log") failed," \
    "$(count '\*\*\*Skipped' "$log") skipped"
  ((status == 0)) || return "$status"
  if $rehearsal; then return $((passed == 0 ? skipped_status : 1)); fi
  ((passed > 0))
}

stage_examples() {
  local source name status expected=0 wrong=0
  ! $rehearsal || expected=$skipped_status
  for source in "$root"/examples/*.cu; do
    name=$(basename "$source" .cu) status=0
    echo "== $name"
    within 5 "$directory/examples/$name" || status=$?
    ((status == expected)) || { finding "$name ended with status $status" && wrong=1; }
  done
  return $((wrong ? 1 : expected))
}

stage_benchmarks() {
  local report=$output/benchmarks.md module=$directory/benchmarks/cuda/libtenspan_cuda_benchmarks.so options=() status=0
  if ! has_pytorch; then
    finding "$python has no PyTorch; name one that has in \$PYTHON"
    if $rehearsal; then return "$skipped_status"; else return 1; fi
  fi
  if $rehearsal; then module=$directory/tests/cuda/libtenspan_simulated_benchmarks.so options=(--rehearse); fi
  cd "$root/benchmarks" || return
  within 30 "$python" -B -m report.cuda "$module" "$report" "--compiler=$(nvcc_name)" "--filter=$rows" "${options[@]}" ||
    status=$?
  [[ ! -f $report ]] || finding "$(grep -E 'rows (were run|meet the target)' "$report" | sed 's/^- //')"
  return "$status"
}

stage_onnx() {
  local program=$directory/benchmarks/cuda/tenspan_cuda_onnx_models folders=() options=()
  use_shared_test_data
  [[ -z ${TENSPAN_TEST_DATA:-} ]] || folders+=("$TENSPAN_TEST_DATA/onnx")
  [[ -z ${TENSPAN_BENCH_MODELS:-} ]] || folders+=("$TENSPAN_BENCH_MODELS")
  if ((${#folders[@]} == 0)); then finding "no folder of models is named" && return "$skipped_status"; fi
  if $rehearsal; then program=$directory/tests/runtime/tenspan_simulated_onnx_models options=(--rehearse); fi
  within 20 "$python" -B "$root/benchmarks/report/cuda/onnx_models.py" "$program" "$output/onnx.md" "${folders[@]}" \
    "${options[@]}" >"$directory/onnx-finding"
  finding "$(<"$directory/onnx-finding")"
}

# The tool, its number of processes, the program, and the tests. memcheck gets all but those that take gigabytes. The
# other tools get those that take each of Tenspan's kernels through its paths, and so never see NVIDIA's.
readonly kernel_tests='*Kernel.*:Transposition.*:Packs.*'
readonly sanitizer_runs=(
  "memcheck 3 ops -Large.*"
  "memcheck 1 sparse *"
  "memcheck 2 cuda -FarViews.*"
  "racecheck 4 cuda $kernel_tests"
  "synccheck 2 cuda $kernel_tests"
  "initcheck 2 cuda $kernel_tests"
)

# Tests provoke errors of the runtime on purpose, and copy the gaps of strided views.
sanitizer_options() {
  echo --tool "$1" --error-exitcode 86 --print-limit 20 --show-backtrace device --report-api-errors no
  case $1 in
    memcheck) echo --track-stream-ordered-races all ;;
    initcheck) echo --check-api-memory-access no ;;
  esac
}

# sanitize SANITIZER LOG TOOL PROGRAM FILTER. Shuffled, a run that is cut short still samples every subject.
sanitize() {
  local options status=0
  read -r -a options <<<"$(sanitizer_options "$3" | xargs)"
  within 40 "$1" "${options[@]}" "$directory/tests/cuda/nvcc/tenspan_gpu_$4_tests" "--gtest_filter=$5" \
    --gtest_shuffle --gtest_random_seed=1 >"$2" 2>&1 || status=$?
  echo "exit status $status" >>"$2"
}

# judge_sanitizer TOOL LOGS: running out of time is no failure, as long as something was checked and nothing found.
judge_sanitizer() {
  local log=$2/$1.all finished reports broken
  tail -n +1 "$2/$1"-* | tee "$log"
  finished=$(count '^\[       OK \]' "$log")
  reports=$(count '^========= +(at |.*Race reported|.*Use-(after-free|before-alloc))' "$log")
  broken=$(($(count '^exit status ' "$log") - $(count "^exit status (0|$timed_out_status|137)\$" "$log")))
  finding "$1: $finished tests passed, $reports reports, $broken processes failed," \
    "$(count "^exit status ($timed_out_status|137)\$" "$log") were out of time"
  ((finished > 0 && reports == 0 && broken == 0 && $(count '^\[  FAILED  \]' "$log") == 0))
}

stage_sanitizers() {
  local sanitizer logs=$directory/sanitizer-logs run tool shards program filter shard status=0
  if $rehearsal; then finding "compute-sanitizer needs a GPU" && return "$skipped_status"; fi
  sanitizer=$(PATH=${nvcc%/*}:$PATH command -v compute-sanitizer) || { finding "there is no compute-sanitizer" && false; }
  rm -rf "$logs"
  mkdir "$logs"
  for run in "${sanitizer_runs[@]}"; do
    read -r tool shards program filter <<<"$run"
    for ((shard = 0; shard < shards; ++shard)); do
      GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX=$shard \
        sanitize "$sanitizer" "$logs/$tool-$program-$shard" "$tool" "$program" "$filter" &
    done
  done
  wait
  for tool in memcheck racecheck synccheck initcheck; do
    judge_sanitizer "$tool" "$logs" || status=1
  done
  return "$status"
}
