#include "table.hpp"
#include "tenspan/sparse/check.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

void list_rows(FunctionRef<void(const KernelRow&)> take) {
  const Table table(take);
  for (const auto add : {add_arithmetic,        add_conversions,     add_creation,
                         add_indexing,          add_logic,           add_ordering,
                         add_products,          add_random,          add_rearranging,
                         add_reductions,        add_training,        add_transcendental,
                         add_sparse_arithmetic, add_sparse_products, add_sparse_structure,
                         add_transfers,         add_layers,          add_layer_gradients,
                         add_sequences,         add_linalg,          add_solvers,
                         add_fourier,           add_quantised,       add_block_weights,
                         add_transformers,      add_vision}) {
    add(table);
  }
}

template <class Index>
bool check_indices_as(const char* op, const ErasedSparse& tensor, Format format) {
  const auto major = tensor.major.as<const Index, Here>();
  const auto minor = tensor.minor.as<const Index, Here>();
  check_fits<Index>(op, "the extent", std::max(tensor.shape[0], format == Format::row_sparse ? 0 : tensor.shape[1]));
  if (format == Format::row_sparse) return check_rows(op, major, tensor.shape[0]);
  if (format == Format::coo) return check_coordinates(op, major, minor, tensor.shape[0], tensor.shape[1]);
  const std::int64_t inner = format == Format::csr ? 1 : 0;
  return check_lines(op, Compressed<const bool, Here, Index>{tensor.shape[inner], major, minor, {}}, inner);
}

bool check_indices(const char* op, const ErasedSparse& tensor, SparseKind kind) {
  return (kind.index == DType::int32 ? check_indices_as<std::int32_t> : check_indices_as<std::int64_t>)(op, tensor,
                                                                                                        kind.format);
}

Memory allocate_here(const char* op, std::size_t bytes, int device) {
  return allocate_in<Here>(op, bytes, alignof(double), device);
}

#if TENSPAN_CUDA_KERNELS
void* stream_of(int device) {
  return (device == default_device ? cuda::current_stream() : cuda::current_stream(device)).handle();
}

void run_on_device(int device, FunctionRef<void(int)> body) {
  const cuda::DeviceScope scope(device == default_device ? cuda::current_device() : device);
  body(cuda::current_device());
}

void wait_for_work(int device) noexcept { Cuda::before_release(device); }
#else
void* stream_of(int /*device*/) { return nullptr; }

void run_on_device(int device, FunctionRef<void(int)> body) {
  if (device > 0) fail<ValueError>("the host space has no device {}", device);
  body(0);
}

void wait_for_work(int /*device*/) noexcept {}
#endif

constexpr SpaceSupport support{&storages_in<Here>, &allocate_here, &check_indices,
                               &stream_of,         &run_on_device, &wait_for_work};
constexpr KernelBuild build{Here::name, &support, &list_rows};

}  // namespace

extern "C" const KernelBuild* TENSPAN_KERNELS_ENTRY() { return &build; }

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
