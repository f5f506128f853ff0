// The controls of the simulated CUDA device. All of them act on the whole process, and any thread may use them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cublas_v2.h"
#include "cuda_runtime.h"
#include "cufft.h"
#include "cusolverDn.h"
#include "cusparse.h"

namespace simulation {

/// Every byte of new memory, and of `__shared__` arrays when a block starts: NaN as a float and -1 as an integer.
inline constexpr unsigned char poison = 0xFF;

/// A query of unfinished work answers `cudaErrorNotReady` this many times, and then lets the work run.
inline constexpr int patient_queries = 8;

/// The order in which the blocks of a grid, and the threads of a block, take their turns.
enum class Order { rotating, forward, reversed, shuffled };

/// Every runtime call answers `cudaErrorInsufficientDriver` where the driver is missing, and
/// `cudaErrorCudartUnloading` once it is unloading. Like the real one it unloads at exit, before the destructors of
/// the static objects that are older than the first call.
enum class Driver { present, missing, unloading };

/// The simulated machine. The scopes below change it.
struct Settings {
  Driver driver = Driver::present;
  /// With none, every runtime call answers `cudaErrorNoDevice`.
  int device_count = 2;
  /// The bytes of each device. What its pools have reserved counts against them.
  std::size_t memory_limit = std::size_t{64} << 30;
  /// The bytes of pinned memory that may be allocated at once.
  std::size_t pinned_limit = std::size_t{64} << 30;
  bool pools_supported = true;
  int max_pitch = 0x7FFFFFFF;
  int max_block_threads = 1024;
  /// The most terms that a product of two sparse matrices may have at once: under cuSPARSE's default algorithm, and
  /// under the others. The third holds only a fraction of them.
  std::int64_t default_spgemm_limit = INT32_MAX;
  std::int64_t spgemm_limit = INT32_MAX;
  /// `rotating` takes the other three in turn, from one launch of a kernel to its next.
  Order order = Order::rotating;
  /// The stream whose work runs first when a whole device is waited for. The others follow, starting with the one
  /// that was last given work.
  cudaStream_t first_stream = nullptr;
};

/// The settings now in force.
Settings settings();

/// Replaces them.
void configure(const Settings& replacement);

/// Holds one setting at a value while it lives.
template <auto Member>
class SettingScope {
 public:
  using Value = std::remove_reference_t<decltype(Settings().*Member)>;

  explicit SettingScope(Value value) : previous_(settings().*Member) { set(value); }
  SettingScope(const SettingScope&) = delete;
  SettingScope& operator=(const SettingScope&) = delete;
  ~SettingScope() { set(previous_); }

 private:
  static void set(Value value) {
    Settings changed = settings();
    changed.*Member = value;
    configure(changed);
  }

  Value previous_;
};

using DriverScope = SettingScope<&Settings::driver>;
using DeviceCountScope = SettingScope<&Settings::device_count>;
using MemoryLimitScope = SettingScope<&Settings::memory_limit>;
using PinnedLimitScope = SettingScope<&Settings::pinned_limit>;
using PoolSupportScope = SettingScope<&Settings::pools_supported>;
using MaxPitchScope = SettingScope<&Settings::max_pitch>;
using BlockLimitScope = SettingScope<&Settings::max_block_threads>;
using DefaultSpgemmLimitScope = SettingScope<&Settings::default_spgemm_limit>;
using SpgemmLimitScope = SettingScope<&Settings::spgemm_limit>;
using OrderScope = SettingScope<&Settings::order>;
using FirstStreamScope = SettingScope<&Settings::first_stream>;

/// Which calls are to fail. A call that fails has no other effect. Those that only report errors never fail.
struct Failure {
  /// A function's name, such as "cudaMemcpyAsync" or "cublasCreate". Empty matches any.
  std::string_view call = {};
  /// How many matching calls succeed first.
  std::int64_t skip = 0;
  /// The answer of a runtime function.
  cudaError_t status = cudaErrorUnknown;
  /// The answer of a cuBLAS function.
  cublasStatus_t blas_status = CUBLAS_STATUS_EXECUTION_FAILED;
  /// The answer of a cuSPARSE function.
  cusparseStatus_t sparse_status = CUSPARSE_STATUS_EXECUTION_FAILED;
  /// The answer of a cuSOLVER function.
  cusolverStatus_t solver_status = CUSOLVER_STATUS_EXECUTION_FAILED;
  /// The answer of a cuFFT function.
  cufftResult fft_status = CUFFT_EXEC_FAILED;
  /// Whether all later matching calls fail too, or only the one.
  bool persistent = false;
};

/// Makes calls fail while it lives: `FailureScope scope({.call = "cudaEventRecord"});`.
class FailureScope {
 public:
  explicit FailureScope(const Failure& failure);
  FailureScope(const FailureScope&) = delete;
  FailureScope& operator=(const FailureScope&) = delete;
  ~FailureScope();

  /// The name of the first call that it failed; empty if there has been none.
  [[nodiscard]] std::string_view failed_call() const;
};

/// What has been asked of the simulation, whether or not it has run yet.
struct Counts {
  // Totals since the process began.
  std::int64_t calls = 0;
  std::int64_t launches = 0;
  std::int64_t bytes_from_host = 0;
  std::int64_t bytes_to_host = 0;
  std::int64_t bytes_within_device = 0;
  std::int64_t bytes_between_devices = 0;
  std::int64_t device_allocations = 0;
  std::int64_t allocated_device_bytes = 0;

  // What has been made and not yet freed or destroyed.
  std::int64_t live_device_allocations = 0;
  std::int64_t live_device_bytes = 0;
  std::int64_t live_pinned_allocations = 0;
  std::int64_t live_pinned_bytes = 0;
  std::int64_t live_pools = 0;
  std::int64_t live_streams = 0;
  std::int64_t live_events = 0;
  std::int64_t live_blas_handles = 0;
  std::int64_t live_sparse_handles = 0;
  std::int64_t live_sparse_descriptors = 0;

  /// Kernels, copies, frees and the like that wait in streams.
  std::int64_t queued_operations = 0;
};

/// The counts now. Subtract two readings to measure what lies between them.
Counts counts();

/// How often the function of this name has been called, failures included.
std::int64_t calls(std::string_view name);

/// The bytes that count against a device's `memory_limit`.
std::size_t memory_in_use(int device = 0);

/// Why this thread's latest call with bad arguments was refused, which a status alone does not say.
std::string last_refusal();

/// Whether this thread is inside the simulation, whose calls of `operator new` are not the tested code's.
bool is_inside() noexcept;

/// A launch that was accepted.
struct Launch {
  /// The demangled name; empty in a program without a symbol table.
  std::string kernel;
  dim3 grid;
  dim3 block;
  int device = 0;
  cudaStream_t stream = nullptr;
};

/// Up to 64 of the latest launches, oldest first.
std::vector<Launch> recent_launches();

/// A matrix, or a batch of them, as cuBLAS was told of it.
struct GemmOperand {
  const void* data = nullptr;
  cudaDataType type = CUDA_R_32F;
  cublasOperation_t operation = CUBLAS_OP_N;
  std::int64_t leading = 0;
  std::int64_t stride = 0;
};

/// A matrix product that cuBLAS accepted. One that is not batched has a `batch_count` of 1 and strides of 0.
struct GemmCall {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  GemmOperand a = {};
  GemmOperand b = {};
  GemmOperand c = {};
  std::int64_t batch_count = 1;
  cublasComputeType_t compute_type = CUBLAS_COMPUTE_32F;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  /// Null for the handle's default one.
  const void* workspace = nullptr;
  int device = 0;
  cudaStream_t stream = nullptr;
};

/// Up to 64 of the latest products, oldest first.
std::vector<GemmCall> recent_gemms();

/// A product that cuSPARSE accepted, with the addresses of its three operands' values.
struct SparseCall {
  std::string_view function;
  bool transposed = false;
  int algorithm = 0;
  const void* a = nullptr;
  const void* b = nullptr;
  const void* c = nullptr;
  int device = 0;
  cudaStream_t stream = nullptr;
};

/// Up to 64 of the latest, oldest first.
std::vector<SparseCall> recent_sparse_calls();

/// Empties `recent_launches`, `recent_gemms` and `recent_sparse_calls`.
void forget_recent();

}  // namespace simulation
