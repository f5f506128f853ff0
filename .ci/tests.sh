# shellcheck shell=bash disable=SC2154 # common.sh sets $root, and .ci/run the compilers.
# The steps that build and run the code.

step_test() { scripts/test --compiler g++; }

is_x86_or_says_so() { is_x86 || ! echo "NOT RUN: the tests on $1, which need an x86-64 machine"; }

install_emulator_for() { cpu_runs "$1" || install_packages bochs bochs-term bochsbios vgabios cpio genisoimage; }

# compiled_tests_on INSTRUCTION_SET [AREA...]: runs again what step_test built.
compiled_tests_on() {
  if is_x86_or_says_so "$1"; then
    install_emulator_for "$1"
    scripts/test --compiler g++ --run-on "$@"
  fi
}

host_areas=(core math cpu ops sparse linalg fft nn random optim autodiff io interop)

step_compiled_sse2() { compiled_tests_on sse2 "${host_areas[@]}"; }

step_compiled_avx2() {
  if cpu_runs avx2 && ! cpu_runs avx512; then
    echo "AVX2 is this CPU's widest, so the step test has run all of these. This only checks the cap."
    compiled_tests_on avx2 cpu --filter InstructionSet
  else
    compiled_tests_on avx2 "${host_areas[@]}"
  fi
}

step_compiled_avx512() { compiled_tests_on avx512 math cpu; }

step_debugger() {
  install_packages gdb
  scripts/test --compiler g++ debugger
}

step_headers() { with_quick_malloc scripts/test --compiler g++ --build-dir build/test-headers headers; }

step_package() { scripts/test --compiler g++ --build-dir build/test-package package; }

linking_tests() {
  if is_x86_or_says_so "mixed -m flags"; then
    install_packages qemu-user
    scripts/test "$@" linking
  fi
}

step_linking() { linking_tests --compiler g++; }

# Clang builds tenspan::compiled only here, and for one element type.
step_clang_linking() {
  install_packages "clang-$clang_version" gdb
  linking_tests --compiler "$clang" -DTENSPAN_RUNTIME_TYPES=float32 debugger
}

install_mpi() { install_packages libopenmpi-dev openmpi-bin; }

step_examples() {
  local options=(-DCMAKE_BUILD_TYPE=Release -DTENSPAN_BUILD_TESTS=OFF)
  install_mpi
  configure build/examples "${options[@]}"
  build build/examples all
  configure build/examples-without-mpi "${options[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
  build build/examples-without-mpi tenspan_example_logistic_regression
  build/examples/examples/shared_memory
  build/examples/examples/diagonal_layout
  build/examples/examples/kalman_filter
  check_spectrogram build/examples/examples/spectrogram build/examples/examples/inputs
  check_digits build/examples/examples/digits build/examples/examples/inputs
  check_sparse_examples build/examples/examples build/examples-without-mpi/examples
}

step_demo() {
  local output share table=build/demo/table.csv
  scripts/demo
  printf 'Plots\r\nsite;x;y\r\nA;1,5;0\r\nB;-1,5;0\r\nC;NA;9\r\nD;0;0,5\r\nE;0;-0,5\r\n' >"$table"
  output=$(scripts/demo "$table")
  [[ $output == *"columns: x, y"*"(4, 2)"*"0.9000 0.1000"* ]] || fail "the demo misread a table: $output"
  [[ -n ${TENSPAN_TEST_DATA:-} ]] || {
    echo "NOT RUN: the demo on real data, since there is no ../shared/data"
    return
  }
  output=$(scripts/demo "$TENSPAN_TEST_DATA/npy/digits.npy")
  echo "$output"
  for share in 0.1489 0.1362 0.1179; do
    [[ $output == *$share* ]] || fail "the demo did not print the variance share $share"
  done
}

install_clang_with_sanitizers() {
  install_packages "clang-$clang_version" "libclang-rt-$clang_version-dev" "llvm-$clang_version"
}

# One build serves as both the second compiler and the sanitizers' run, since compiling is most of the cost. Of
# ops/, it takes the files on views, indices and memory; math/ and cpu/ reach the others' kernels, and
# those of linear algebra. Optimising would take longer than it saves.
step_clang_address() {
  local pattern files=()
  for pattern in {core,math,cpu,ops/host,sparse,fft,nn,random,optim,autodiff,io,interop}/ ops/{index,known_faults,memory,views} \
    linalg/{array,functions}; do
    files+=(--files "$pattern*")
  done
  install_clang_with_sanitizers
  scripts/test --compiler "$clang" --sanitize address "${files[@]}" -DTENSPAN_TEST_OPTIMIZATION=-O0
}

# The files on what differs between systems. The headers alone spare these steps the build of tenspan::compiled.
system_tests() {
  scripts/test "$@" --files 'core/compiler*' --files 'core/memory*' --files 'cpu/thread*' --files 'io/mapping*' \
    --files 'io/npy_save*' --files 'io/system*' -DTENSPAN_TEST_OPTIMIZATION=-O0
}

# At -O0 every register passes through the stack, which MinGW does not align.
step_windows() {
  if is_x86_or_says_so Windows; then system_tests windows --isa sse2 --files 'math/trigonometric*'; fi
}

step_libcxx() { system_tests libcxx --isa scalar --files 'core/scan_number*' --files 'io/csv*'; }

step_portable() { system_tests --compiler g++ --isa portable; }

step_packaging() { tests/packaging/run; }

step_linalg_address() {
  install_clang_with_sanitizers
  scripts/test --compiler "$clang" --sanitize address --build-dir build/test-linalg-address linalg
}

registry_tests() { scripts/test --compiler g++ "$1"; }

step_runtime() {
  install_packages "clang-$clang_version" qemu-user
  registry_tests runtime
}

step_c() {
  install_packages pkgconf qemu-user
  registry_tests c
}

step_onnx() { registry_tests onnx; }

step_stress() { registry_tests stress; }

step_dotnet() { registry_tests dotnet; }

sanitized_registry_tests() {
  install_clang_with_sanitizers
  scripts/test --compiler "$clang" --sanitize address --build-dir build/test-runtime-address "$1" \
    -DTENSPAN_TEST_OPTIMIZATION=-O0
}

step_runtime_address() { sanitized_registry_tests runtime; }

step_c_address() { sanitized_registry_tests c; }

step_thread() {
  scripts/test --compiler g++ --sanitize thread --files 'core/memory*' --files 'cpu/thread*' --files 'fft/host/*' \
    --files 'autodiff/host/threads*'
}

step_peers() { scripts/test --compiler g++ peers; }

step_mpi() {
  install_mpi
  scripts/test --compiler g++ mpi
}

step_fuzz() {
  install_clang_with_sanitizers
  scripts/fuzz --compiler "$clang" --seconds 5
}

step_cuda() { scripts/test --compiler g++ cuda; }

# These files take each kernel through its paths, where UBSan sees a misaligned 16-byte access, and fail each call of
# the runtime, where a leak would show. Optimising them would take longer than it saves.
step_cuda_address() {
  install_clang_with_sanitizers
  scripts/test --compiler "$clang" --sanitize address --files 'cuda/*_test.cpp' --files 'cuda/simulated/failure*' \
    --files 'cuda/simulated/cusparse*' cuda -DTENSPAN_TEST_OPTIMIZATION=-O0
}

nvcc_tests() {
  local nvcc
  nvcc=$(pinned_nvcc)
  CUDACXX=$nvcc scripts/test --compiler g++ nvcc "$@"
}

# The registry brings in the kernels of its operators, so this leaves out the tests that the GPU shares with the host.
step_nvcc() {
  nvcc_tests --files 'cuda/*_test.cpp' --files 'cuda/plain/*' --files 'runtime/*_test.cpp' --files 'runtime/device/*'
}

step_nvcc_whole() { nvcc_tests; }

kernel_tests() { scripts/test --compiler g++ "$@" math cpu; }

x86_kernel_tests() {
  if is_x86_or_says_so "$1"; then
    install_emulator_for "$1"
    kernel_tests --isa "$@"
  fi
}

step_scalar() { kernel_tests --isa scalar; }

# The headers alone, with no -m flag: their own loops, and then those that they choose at run time. Nothing is inlined
# at -O0, so a function that lacks its target's instructions shows there.
step_sse2() {
  x86_kernel_tests sse2 -DTENSPAN_TEST_OPTIMIZATION=-O0 --run-on sse2
  x86_kernel_tests sse2 -DTENSPAN_TEST_OPTIMIZATION=-O0
}

step_avx2() { x86_kernel_tests avx2; }

step_avx512() { x86_kernel_tests avx512; }

step_builtin() { x86_kernel_tests builtin; }

step_neon() {
  local options=() package
  if ! cpu_runs neon; then
    install_packages g++-aarch64-linux-gnu qemu-user
    package=$(unpacked_package googletest)
    options=("-DTENSPAN_GOOGLETEST_SOURCE=$package/usr/src/googletest")
  fi
  kernel_tests --isa neon "${options[@]}"
}

# Debian's xsimd is only unpacked: installed, it would be found by every other build.
step_old_xsimd() {
  local package isa=native
  package=$(unpacked_package libxsimd-dev)
  if cpu_runs avx2; then isa=avx2; fi
  kernel_tests --isa "$isa" --build-dir build/test-old-xsimd "-Dxsimd_ROOT=$package/usr"
  grep -qF "xsimd_DIR:PATH=$package" build/test-old-xsimd/CMakeCache.txt || fail "Debian's xsimd was not the one used"
}
