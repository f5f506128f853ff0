#include "handles.hpp"
#include "spaces.hpp"
#include "tenspan/core/reshape.hpp"
#include "tenspan/core/slice.hpp"
#include "tenspan/core/view_layouts.hpp"

using namespace tenspan;
using namespace tenspan::detail;
using namespace tenspan::detail::c;

namespace {

/// The view of a dense tensor whose layout `change` gives.
template <class Change>
TenspanStatus give_view(const char* op, const TenspanTensorHandle* tensor, TenspanTensorHandle** result,
                        const Change& change, bool read_only = false) {
  return give(result, [&] {
    ErasedTensor view = dense_of(op, tensor_of(tensor));
    const OffsetLayout part{change(view.layout)};
    if (part.layout.size() > 0) view.data = view.address_at(part.offset);
    view.layout = part.layout;
    view.read_only = view.read_only || read_only;
    const AnyTensor made = view.to_any(ErasedTensor::storage_of(tensor->tensor));
    if (!is_variable(tensor)) return new TenspanTensorHandle(made);
    const OffsetLayout seen{change(Layout(op, tensor->tensor.shape()))};
    return new TenspanTensorHandle(recorded_view(variable_of(tensor), made, seen));
  });
}

Subscript subscript_from(const TenspanSubscript& given) {
  if (given.step == 0) return given.start;
  return range(given.start, given.stop, given.step);
}

ErasedTensor part_of(const ErasedSparse& sparse, std::int32_t part) {
  if (part == TENSPAN_PART_VALUES) return sparse.values;
  if (part != TENSPAN_PART_MAJOR && part != TENSPAN_PART_MINOR) fail<ValueError>("sparse_part: {} is no part", part);
  ErasedTensor indices = part == TENSPAN_PART_MAJOR ? sparse.major : sparse.minor;
  indices.read_only = true;
  return indices;
}

}  // namespace

TenspanStatus tenspan_slice(const TenspanTensorHandle* tensor, const TenspanSubscript* subscripts, int64_t count,
                            TenspanTensorHandle** result) {
  return give_view("slice", tensor, result, [&](const Layout& layout) {
    std::vector<Subscript> list;
    for (const TenspanSubscript& given : items_of(subscripts, count, "subscripts"))
      list.push_back(subscript_from(given));
    return slice_layout(layout, list);
  });
}

TenspanStatus tenspan_view(const TenspanTensorHandle* tensor, const int64_t* shape, int64_t rank,
                           TenspanTensorHandle** result) {
  return give_view("view", tensor, result,
                   [&](const Layout& layout) { return view_layout(layout, shape_of(shape, rank)); });
}

TenspanStatus tenspan_permute(const TenspanTensorHandle* tensor, const int64_t* axes, int64_t count,
                              TenspanTensorHandle** result) {
  return give_view("permute", tensor, result,
                   [&](const Layout& layout) { return permute_layout(layout, items_of(axes, count, "axes")); });
}

TenspanStatus tenspan_broadcast(const TenspanTensorHandle* tensor, const int64_t* shape, int64_t rank,
                                TenspanTensorHandle** result) {
  const auto change = [&](const Layout& layout) {
    return broadcast_layout("broadcast", layout, shape_of(shape, rank));
  };
  return give_view("broadcast", tensor, result, change, true);
}

TenspanStatus tenspan_read_only(const TenspanTensorHandle* tensor, TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    const AnyTensor& given = tensor_of(tensor);
    if (given.layout_name() == Dense<Host>::name) {
      ErasedTensor view = ErasedTensor::of(given);
      view.read_only = true;
      return AnyVariable(view.to_any(ErasedTensor::storage_of(given)), tensor->edge);
    }
    ErasedSparse view = ErasedSparse::of(given);
    view.values.read_only = true;
    return AnyVariable(view.to_any(ErasedTensor::storage_of(given)), tensor->edge);
  });
}

TenspanStatus tenspan_sparse_part(const TenspanTensorHandle* tensor, int32_t part, TenspanTensorHandle** result) {
  return give_tensor(result, [&] {
    const AnyTensor& given = tensor_of(tensor);
    if (!sparse_kind(given.layout_name())) fail<TypeError>("sparse_part: the tensor is {}", given.layout_name());
    return part_of(ErasedSparse::of(given), part).to_any(*space_support(given.space_name()).storages->dense);
  });
}
