# shellcheck shell=bash disable=SC2154 # common.sh sets $root.
# What the examples must print.

# check_spectrogram PROGRAM SCRATCH_DIRECTORY
check_spectrogram() {
  local heading='RIFF\0\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x80\x3e\0\0\2\0\x10\0data\x40\x1f\0\0'
  mkdir -p "$2"
  # Half a second of a quarter of the rate, which is 8000.
  { printf '%b' "$heading" && printf '\0\0\0\x40\0\0\0\xc0%.0s' {1..1000}; } >"$2/tone.wav"
  expect 0 'loudest at 2000 Hz' "$1" "$2/tone.wav" "$2/tone.bmp"
  [[ $(head -c 2 "$2/tone.bmp") == BM ]] || fail "the spectrogram is no BMP file"
  expect 1 'no WAV file' "$1" "$2/tone.bmp" "$2/other.bmp"
  expect 1 'cannot be written' "$1" "$2/tone.wav" "$2/missing/tone.bmp"
  expect 2 usage "$1"
  if [[ -z ${TENSPAN_TEST_DATA:-} ]]; then
    echo "NOT RUN: the spectrogram of real speech, since TENSPAN_TEST_DATA is not set"
    return
  fi
  expect 0 '60.0 s.*3751 x 257' "$1" "$TENSPAN_TEST_DATA/onnx/silero_test.wav" "$2/speech.bmp"
}

# check_conjugate_gradients PROGRAM SCRATCH_DIRECTORY
check_conjugate_gradients() {
  local banner='%%MatrixMarket matrix array real general'
  printf '%s\n' "$banner" '2 2' 4 1 1 3 >"$2/definite.mtx"
  printf '%s\n' "$banner" '2 2' 1 0 0 -3 >"$2/indefinite.mtx"
  printf '%s\n' "$banner" '2 2' 4 1 2 3 >"$2/asymmetric.mtx"
  printf '%s\n' "$banner" '1 2' 4 1 >"$2/wide.mtx"
  expect 0 'steps: 2' "$1" "$2/definite.mtx"
  expect 1 'not positive definite' "$1" "$2/indefinite.mtx"
  expect 1 'not finite and symmetric' "$1" "$2/asymmetric.mtx"
  expect 1 'need a square one' "$1" "$2/wide.mtx"
  expect 1 'missing.mtx' "$1" "$2/missing.mtx"
  expect 2 usage "$1"
  if [[ -z ${TENSPAN_TEST_DATA:-} ]]; then
    echo "NOT RUN: conjugate gradients on Dubcova1, since TENSPAN_TEST_DATA is not set"
    return
  fi
  expect 0 'steps: 10[1-5].relative residual: [0-9.]+e-09' "$1" "$TENSPAN_TEST_DATA/mtx/Dubcova1.mtx"
}

# check_logistic_regression SCRATCH_DIRECTORY PROCESSES COMMAND...
check_logistic_regression() {
  local scratch=$1 processes="processes: $2" command=("${@:3}")
  # The last batch has one row, so a second rank gets none of it.
  { printf '+1 1:1\n-1 2:1\n%.0s' {1..64} && echo '+1 1:1'; } >"$scratch/separable"
  printf '%s\n' '+1 1:1' '-1 two:1' >"$scratch/malformed"
  printf '%s\n' '+1 1:1' '2 2:1' >"$scratch/three-classes"
  : >"$scratch/empty"
  expect 0 "$processes.*test: +129 examples, accuracy 1.0000" "${command[@]}" "$scratch/separable" "$scratch/separable"
  expect 1 'error: .*malformed' "${command[@]}" "$scratch/malformed"
  expect 1 'example 2 is not 1, 0 or -1' "${command[@]}" "$scratch/three-classes"
  expect 1 'has no examples' "${command[@]}" "$scratch/empty"
  expect 2 usage "${command[@]}"
  if [[ -z ${TENSPAN_TEST_DATA:-} ]]; then
    echo "NOT RUN: logistic regression on a9a, since TENSPAN_TEST_DATA is not set"
    return
  fi
  expect 0 "$processes.*test: +16281 examples, accuracy 0.8512, log loss 0.3246" "${command[@]}" \
    "$TENSPAN_TEST_DATA"/libsvm/{a9a,a9a.t}
}

# check_embeddings SCRATCH_DIRECTORY PROCESSES COMMAND...
check_embeddings() {
  local scratch=$1 processes="processes: $2" command=("${@:3}")
  expect 0 "$processes.*accuracy 1.0000" "${command[@]}" "$scratch/separable" "$scratch/separable"
  expect 1 'has no examples' "${command[@]}" "$scratch/separable" "$scratch/empty"
  expect 2 usage "${command[@]}"
  if [[ -z ${TENSPAN_TEST_DATA:-} ]]; then
    echo "NOT RUN: embeddings on a9a, since TENSPAN_TEST_DATA is not set"
    return
  fi
  expect 0 "$processes.*accuracy 0.85[0-9]+, log loss 0.32[0-3]" "${command[@]}" "$TENSPAN_TEST_DATA"/libsvm/{a9a,a9a.t}
}

# check_digits PROGRAM SCRATCH_DIRECTORY
check_digits() {
  local peers
  peers=$(peers_prefix)
  printf '%s\n' 1,2 3,4 >"$2/narrow.csv"
  expect 0 '359 unseen digits: accuracy (0\.9[7-9]|1)' "$1" \
    "$peers"/lib/python3.12/site-packages/sklearn/datasets/data/digits.csv.gz "$2/digits.safetensors"
  expect 1 'of 65 numbers' "$1" "$2/narrow.csv"
  expect 2 usage "$1"
}

# check_sparse_examples DIRECTORY_BUILT_WITH_MPI DIRECTORY_BUILT_WITHOUT
check_sparse_examples() {
  local scratch=$1/inputs launch=$root/tests/mpi/launch.sh
  mkdir -p "$scratch"
  check_conjugate_gradients "$1/conjugate_gradients" "$scratch"
  check_logistic_regression "$scratch" 1 "$2/logistic_regression"
  check_logistic_regression "$scratch" 1 "$launch" alone "$1/logistic_regression"
  check_logistic_regression "$scratch" 2 "$launch" 2 "$1/logistic_regression"
  check_embeddings "$scratch" 1 "$launch" alone "$1/embeddings"
  check_embeddings "$scratch" 2 "$launch" 2 "$1/embeddings"
}
