# The libraries that Tenspan is compared with, each as a target peer_<name>. Their prefixes join no search path.

function(require_prefix out name)
  tenspan_conda_prefix(prefix ${name} ${ARGN})
  if(NOT prefix)
    message(FATAL_ERROR "The benchmarks install their peers from conda-forge, and need micromamba on the PATH")
  endif()
  set(${out} "${prefix}" PARENT_SCOPE)
endfunction()

set(python_version 3.12)
require_prefix(peers peers benchmark=1.9.5 eigen=5.0.1 "libtorch=2.10.0=cpu_mkl*" mkl-devel=2025.3.1 numpy=2.5.4
               "onnxruntime-cpp=1.24.2=*cpu*" pandas=3.0.6 python=${python_version} scipy=1.18.1)
# The xtensor package refuses an xsimd newer than 13, although the library works with it.
require_prefix(xtensor_prefix peer-xtensor --no-deps xtensor=0.27.1 xtl=0.8.2)
require_prefix(xsimd_prefix peer-xsimd --no-deps xsimd=14.2.0)
# Its LAPACK has the same names as MKL's, so it is not linked but loaded, apart from the rest.
require_prefix(openblas_prefix peer-openblas "libopenblas=0.3.34=pthreads*")

function(add_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "" "INCLUDE;LINK;DEFINE")
  list(TRANSFORM peer_LINK REPLACE "(.+)" "${peers}/lib/lib\\1.so")
  add_library(peer_${name} INTERFACE IMPORTED)
  target_include_directories(peer_${name} INTERFACE ${peer_INCLUDE})
  target_link_libraries(peer_${name} INTERFACE ${peer_LINK})
  target_compile_definitions(peer_${name} INTERFACE ${peer_DEFINE})
endfunction()

add_peer(benchmark INCLUDE "${peers}/include" LINK benchmark)
add_peer(eigen INCLUDE "${peers}/include/eigen3")
add_peer(mkl INCLUDE "${peers}/include" LINK mkl_intel_lp64 mkl_gnu_thread mkl_core omp)
add_peer(numpy INCLUDE "${peers}/include/python${python_version}" LINK python${python_version}
         DEFINE TENSPAN_PYTHON_HOME="${peers}")
add_peer(onnxruntime INCLUDE "${peers}/include/onnxruntime/core/session" LINK onnxruntime)
add_peer(openblas DEFINE TENSPAN_OPENBLAS="${openblas_prefix}/lib/libopenblas.so.0")
add_peer(torch INCLUDE "${peers}/include" LINK torch_cpu c10)
add_peer(xtensor INCLUDE "${xtensor_prefix}/include" "${xsimd_prefix}/include" DEFINE XTENSOR_USE_XSIMD)
