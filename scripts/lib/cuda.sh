# shellcheck shell=bash
# The CUDA toolkit and the GPU.

# What programs that need a GPU exit with where there is none.
# shellcheck disable=SC2034
readonly skipped_status=77

# Prints the path of an installed nvcc, and fails if there is none.
installed_nvcc() {
  if [[ -n ${CUDACXX:-} ]]; then
    command -v "$CUDACXX"
  else
    command -v nvcc || command -v /usr/local/cuda/bin/nvcc
  fi
}

# Prints the path of the nvcc that CI uses. It comes from conda-forge on first use, and takes 1.5 GB.
pinned_nvcc() {
  local prefix
  prefix=$(conda_prefix cuda cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl libcublas-dev \
    libcufft-dev libcusolver-dev libcusparse-dev cuda-cuobjdump) || return 1
  echo "$prefix/bin/nvcc"
}

# Prints the GPUs' architectures as CMake names them, such as 90-real, and fails if there is no GPU.
gpu_architectures() {
  local capabilities
  capabilities=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || return 1
  grep -E '^[0-9]+\.[0-9]+$' <<<"$capabilities" | sort -u | sed 's/\.//; s/$/-real/' | paste -sd ';' | grep .
}
