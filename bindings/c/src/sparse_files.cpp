// The formats of sparse matrices.

#include <optional>
#include <vector>

#include "handles.hpp"
#include "spaces.hpp"
#include "tenspan/io/libsvm.hpp"
#include "tenspan/io/matrix_market.hpp"
#include "tenspan/io/sparse_npz.hpp"
#include "tenspan/runtime/registry.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

namespace {

/// Calls `use(T{})`.
template <class Use>
auto with_value_type(const char* op, DType dtype, const Use& use) {
  if (dtype != DType::float32 && dtype != DType::float64)
    fail<TypeError>("{}: the values are float32 or float64, not {}", op, dtype);
  return dtype == DType::float32 ? use(float{}) : use(double{});
}

/// Calls `use(T{}, Index{})`.
template <class Use>
auto with_types(const char* op, std::int32_t dtype, std::int32_t index_dtype, const Use& use) {
  const DType index = dtype_from(index_dtype);
  if (index != DType::int32 && index != DType::int64)
    fail<TypeError>("{}: the indices are int32 or int64, not {}", op, index);
  return with_value_type(op, dtype_from(dtype), [&](auto value) {
    return index == DType::int32 ? use(value, std::int32_t{}) : use(value, std::int64_t{});
  });
}

/// Any host matrix of `T` in one sparse storage.
template <class T>
auto as_entries(const AnyTensor& matrix) {
  const bool is_dense = matrix.layout_name() == Dense<Host>::name;
  const AnyTensor wide = is_dense ? matrix : operators().call("CastIndices", {matrix}, {{"to", DType::int64}})[0];
  return operators().call("ToCoo", {wide}, {{"index", DType::int64}})[0].as<const T, Coo<Host, std::int64_t>>();
}

/// Calls `use` with a typed host matrix, which is dense or else of one sparse storage, to keep the library small.
template <class Use>
void with_matrix(const char* op, const AnyTensor& given, const Use& use) {
  with_value_type(op, given.dtype(), [&]<class T>(T /*zero*/) {
    const AnyTensor matrix = on_host(given);
    if (matrix.layout_name() == Dense<Host>::name) return use(matrix.as<const T>());
    use(as_entries<T>(matrix));
  });
}

std::optional<std::int64_t> unless_open(std::int64_t number) {
  return number != -1 ? std::optional(number) : std::nullopt;
}

template <class Data>
TenspanTensorList list_of_rows(const Data& data, std::int64_t* found_base) {
  std::vector<AnyTensor> tensors{data.features, data.labels};
  if (data.query_ids) tensors.emplace_back(*data.query_ids);
  if (found_base != nullptr) *found_base = data.base;
  return list_of(tensors);
}

io::LibsvmSaveOptions save_options(const TenspanTensorHandle* query_ids, std::int64_t base) {
  io::LibsvmSaveOptions options{.base = base};
  if (query_ids != nullptr) options.query_ids = on_host(query_ids->tensor).as<const std::int64_t>();
  return options;
}

/// A host matrix that is CSR, CSC or COO.
AnyTensor in_scipy_layout(const AnyTensor& given) {
  const std::optional<SparseKind> kind = sparse_kind(given.layout_name());
  if (!kind) fail<TypeError>("save_sparse_npz: the tensor is {}, not sparse; use save_npz", given.layout_name());
  check_is_matrix("save_sparse_npz", given.shape());
  return kind->format == Format::row_sparse ? operators().call("ToCsr", {on_host(given)})[0] : on_host(given);
}

}  // namespace

TenspanStatus tenspan_load_matrix_market(const char* path, int32_t dtype, int32_t index_dtype,
                                         TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    return with_types("load_matrix_market", dtype, index_dtype, [&]<class T, class Index>(T, Index) {
      return AnyTensor(io::load_matrix_market<T, Index>(required_path(path)));
    });
  });
}

TenspanStatus tenspan_save_matrix_market(const char* path, const TenspanTensorHandle* matrix) {
  return guarded([&] {
    with_matrix("save_matrix_market", tensor_of(matrix, "matrix"),
                [&](const auto& typed) { io::save_matrix_market(required_path(path), typed); });
  });
}

TenspanStatus tenspan_load_libsvm(const char* path, int32_t dtype, int32_t index_dtype, int64_t base, int64_t width,
                                  TenspanTensorList* results) {
  return tenspan_load_libsvm_with_base(path, dtype, index_dtype, base, width, results, nullptr);
}

TenspanStatus tenspan_load_libsvm_with_base(const char* path, int32_t dtype, int32_t index_dtype, int64_t base,
                                            int64_t width, TenspanTensorList* results, int64_t* found_base) {
  return give(results, [&] {
    const io::LibsvmLoadOptions options{.base = unless_open(base), .width = unless_open(width)};
    return with_types("load_libsvm", dtype, index_dtype, [&]<class T, class Index>(T, Index) {
      return list_of_rows(io::load_libsvm<T, Index>(required_path(path), options), found_base);
    });
  });
}

TenspanStatus tenspan_load_libsvm_multilabel(const char* path, int32_t dtype, int32_t index_dtype, int64_t base,
                                             int64_t width, int64_t classes, TenspanTensorList* results,
                                             int64_t* found_base) {
  return give(results, [&] {
    const io::LibsvmLoadOptions options{
        .base = unless_open(base), .width = unless_open(width), .classes = unless_open(classes)};
    return with_types("load_libsvm_multilabel", dtype, index_dtype, [&]<class T, class Index>(T, Index) {
      return list_of_rows(io::load_libsvm_multilabel<T, Index>(required_path(path), options), found_base);
    });
  });
}

TenspanStatus tenspan_save_libsvm(const char* path, const TenspanTensorHandle* features,
                                  const TenspanTensorHandle* labels, const TenspanTensorHandle* query_ids,
                                  int64_t base) {
  return guarded([&] {
    const io::LibsvmSaveOptions options = save_options(query_ids, base);
    const AnyTensor targets = on_host(tensor_of(labels, "labels"));
    with_matrix("save_libsvm", tensor_of(features, "features"), [&]<class Matrix>(const Matrix& typed) {
      io::save_libsvm(required_path(path), typed, targets.as<const element_t<Matrix>>(), options);
    });
  });
}

TenspanStatus tenspan_save_libsvm_multilabel(const char* path, const TenspanTensorHandle* features,
                                             const TenspanTensorHandle* labels, const TenspanTensorHandle* query_ids,
                                             int64_t base) {
  return guarded([&] {
    const io::LibsvmSaveOptions options = save_options(query_ids, base);
    const AnyTensor classes = on_host(tensor_of(labels, "labels"));
    with_matrix("save_libsvm_multilabel", tensor_of(features, "features"), [&]<class Matrix>(const Matrix& typed) {
      io::save_libsvm_multilabel(required_path(path), typed, as_entries<element_t<Matrix>>(classes), options);
    });
  });
}

TenspanStatus tenspan_load_sparse_npz(const char* path, int32_t dtype, int32_t index_dtype,
                                      TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    return with_types("load_sparse_npz", dtype, index_dtype, [&]<class T, class Index>(T, Index) {
      return AnyTensor(io::load_sparse_npz<T, Index>(required_path(path)));
    });
  });
}

TenspanStatus tenspan_save_sparse_npz(const char* path, const TenspanTensorHandle* matrix, int32_t compress) {
  return guarded([&] {
    const AnyTensor saved = in_scipy_layout(tensor_of(matrix, "matrix"));
    const ErasedSparse& parts = ErasedSparse::of(saved);
    const Format format = format_to_save(sparse_kind(saved.layout_name())->format, parts.major.layout.size());
    const io::Compression compression = compress != 0 ? io::Compression::deflated : io::Compression::stored;
    write_sparse_npz(required_path(path), compression, format, parts.shape, saved.dtype(), [&](auto add) {
      for (const ErasedTensor* part : {&parts.major, &parts.minor, &parts.values})
        add(part->dtype, part->layout.size(), *part);
    });
  });
}
