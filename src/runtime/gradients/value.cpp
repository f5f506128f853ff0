#include "value.hpp"

#include "../program_call.hpp"
#include "tenspan/runtime/registry.hpp"

namespace tenspan::detail::autodiff::by_name {
namespace {

constexpr DType computed_type(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

Operator resolved(std::string_view name, const Attributes& attributes) {
  return Operator(std::make_shared<Resolution>(std::weak_ptr<const Catalogue>(), standard_records().at(name),
                                               attributes, default_engine));
}

Value zeros_in(const Shape& shape, DType dtype, std::string_view space, int device) {
  return call_one("ConstantOfShape", {}, {{"shape", shape}, {"dtype", dtype}, {"space", space}, {"device", device}});
}

Value moved(const Value& value, std::string_view space, int device) {
  if (value.any().space_name() == space && value.any().device() == device) return value;
  return call_one("To", {value}, {{"space", space}, {"device", device}});
}

Value summed_rows(const Shape& table, const Value& indices, const Value& rows) {
  const Value total = zeros_beside(rows, table);
  scatter_add_to(total, along_axis(indices, 0, table.size()), rows, 0);
  return total;
}

std::string_view name_of(fft::Norm norm) {
  return norm == fft::Norm::backward ? "backward" : norm == fft::Norm::ortho ? "ortho" : "forward";
}

}  // namespace

Value Value::viewed(FunctionRef<OffsetLayout(const Layout&)> change) const {
  ErasedTensor dense = ErasedTensor::of(tensor_);
  const OffsetLayout view = change(dense.layout);
  dense.data = dense.address_at(view.offset);
  dense.layout = view.layout;
  return Value(dense.to_any(ErasedTensor::storage_of(tensor_)));
}

std::vector<AnyTensor> call_all(std::string_view name, TensorList inputs, const Attributes& attributes) {
  Resolution resolution({}, standard_records().at(name), attributes, default_engine);
  return ProgramCall(resolution, inputs).forward();
}

Value call_one(std::string_view name, TensorList inputs, const Attributes& attributes) {
  return Value(call_all(name, inputs, attributes)[0]);
}

Value cast(const Value& value, DType dtype) {
  return value.dtype() == dtype ? value : call_one("Cast", {value}, {{"to", dtype}});
}

Value scalar_like(const Value& model, std::complex<double> number) {
  const AnyTensor scalar = visit_dtype(model.dtype(), [&]<class T>(std::type_identity<T>) -> AnyTensor {
    const Tensor<T> one = empty<T>({});
    if constexpr (Complex<T>) {
      *one.data() = T(number);
    } else {
      *one.data() = static_cast<T>(static_cast<compute_t<T>>(number.real()));
    }
    return one;
  });
  return moved(Value(scalar), model.any().space_name(), model.any().device());
}

Value concatenate(const std::vector<Value>& parts, Axis axis) {
  return call_one("Concat", std::vector<AnyTensor>(parts.begin(), parts.end()), along(parts[0], axis));
}

Value pad(const Value& line, const PadWidths& widths, PadMode mode) {
  constexpr std::string_view modes[] = {"constant", "edge", "reflect", "symmetric", "wrap"};
  const auto [before, after] = widths.on_axis(0, line.shape());
  return call_one("Pad", {line}, {{"pads", {before, after}}, {"mode", modes[static_cast<int>(mode)]}});
}

Value roll(const Value& a, const Shape& shifts, const Axes& axes) {
  return axes.empty() ? a : call_one("Roll", {a}, {{"shifts", shifts}, {"axes", listed(axes)}});
}

Value times_i(const Value& a) {
  const Value widened =
      a.is_complex() ? a : cast(a, a.dtype() == DType::float64 ? DType::complex128 : DType::complex64);
  return widened * scalar_like(widened, {0, 1});
}

Value zeros_beside(const Value& model, const Shape& shape) {
  return zeros_in(shape, model.dtype(), model.any().space_name(), model.any().device());
}

Value positions_beside(const Value& model, const Shape& shape) {
  const Attributes counting{{"limit", product(shape, 0, shape.size())},
                            {"space", model.any().space_name()},
                            {"device", model.any().device()}};
  return call_one("Range", {}, counting).view(shape);
}

void add_to(const Value& target, const Value& term) {
  static const auto* const add = new Operator(resolved("Add", {}));
  add->call_into({target, term}, target);
}

void scatter_add_to(const Value& target, const Value& indices, const Value& terms, Axis axis) {
  Attributes adding = along(target, axis);
  adding.set("reduction", "add");
  resolved("ScatterElements", adding).call_into({target, indices, terms}, target);
}

Value contracted(std::string_view equation, const std::vector<Value>& operands) {
  return call_one("Einsum", std::vector<AnyTensor>(operands.begin(), operands.end()), {{"equation", equation}});
}

Value transposed_sparse(const Value& matrix) {
  const bool has_lines = is_compressed(*sparse_kind(matrix.any().layout_name()));
  return call_one("Transpose", {has_lines ? matrix : call_one("ToCsr", {matrix})});
}

std::pair<Value, Value> occupied_rows(const Value& matrix, const Value& dense) {
  return rows_of(call_one("RowSparseMatMul", {matrix, dense}));
}

Value solution_of(const Value& matrices, const Value& sides, const linalg::TriangularOptions& options) {
  if (matrices.any().space_name() != Host::name) return solution_of(matrices, sides);
  return call_one("LinalgTrySolveTriangular", {matrices, sides},
                  {{"lower", options.lower}, {"unit_diagonal", options.unit_diagonal}});
}

SingularParts singular_parts(const Value& matrices) {
  const std::vector<AnyTensor> parts = call_all("LinalgSvd", {matrices});
  return {Value(parts[0]), Value(parts[1]), Value(parts[2])};
}

Value eigenvectors_of(const Value& matrices, bool upper) {
  return Value(call_all("LinalgEigh", {matrices}, {{"upper", upper}})[1]);
}

Value fourier_of(const Value& a, bool inverse, const fft::AxesOptions& options) {
  return call_one(!a.is_complex() ? "Rfft"
                  : inverse       ? "Ifft"
                                  : "Fft",
                  {a}, {{"axes", listed(options.axes)}, {"shape", options.shape}, {"norm", name_of(options.norm)}});
}

Value cosines_of(const Value& a, const fft::CosineOptions& options) {
  Attributes settings = along(a, options.axis);
  settings.set("type", options.type);
  settings.set("norm", name_of(options.norm));
  return call_one("Dct", {a}, settings);
}

Value Kind::load(const AnyTensor& tensor) { return cast(Value(tensor), computed_type(tensor.dtype())); }

Value Kind::zeros(const Shape& shape, const Slot& model) {
  return zeros_in(shape, computed_type(model.dtype()), model.storage().space, model.device());
}

Value Kind::converted(Value value, const Slot& model) {
  if (model.dtype() < DType::complex64) value = real(value);
  return moved(cast(value, computed_type(model.dtype())), model.storage().space, model.device());
}

bool Kind::is_spare(const Value& value) {
  // The count of two is the value's handle, and the one that is made here.
  const ErasedTensor dense = ErasedTensor::of(value);
  const MemoryBlock* const block = MemoryAccess::block(dense.memory);
  return dense.memory.use_count() == 2 && block->library_owned && block->is_busy == nullptr && !dense.read_only &&
         dense.layout.is_contiguous();
}

AnyTensor Kind::as_row_sparse(const Shape& table, const Value& indices, const Value& rows, DType dtype) {
  if (rows.is_complex()) return summed_rows(table, indices, rows);
  const AnyTensor shared = call_one("GatherGradient", {indices, rounded(rows, dtype)}, {{"shape", table}});
  // The operator cannot know that the rows are the pass's own.
  ErasedSparse own = ErasedSparse::of(shared);
  own.values.read_only = false;
  return own.to_any(ErasedTensor::storage_of(shared));
}

void check_beside(std::string_view op, const char* role, const AnyTensor& gradient, const AnyTensor& output) {
  if (gradient.layout_name() == Dense<Host>::name && gradient.dtype() == output.dtype() &&
      gradient.space_name() == output.space_name() && gradient.device() == output.device())
    return;
  fail<TypeError>("{}: the output is {} in {} memory of device {}, but {} is {} {} in {} memory of device {}", op,
                  output.dtype(), output.space_name(), output.device(), role, gradient.layout_name(), gradient.dtype(),
                  gradient.space_name(), gradient.device());
}

std::pair<Value, Value> rows_of(const AnyTensor& sparse) {
  const StorageInfo& dense = *space_support(sparse.space_name()).storages->dense;
  const ErasedSparse& parts = ErasedSparse::of(sparse);
  return {Value(parts.major.to_any(dense)), Value(parts.values.to_any(dense))};
}

Value densified(const AnyTensor& gradient) {
  if (gradient.layout_name() == Dense<Host>::name) return Value(gradient);
  if (gradient.dtype() == computed_type(gradient.dtype())) return call_one("ToDense", {gradient});
  const auto [indices, rows] = rows_of(gradient);
  return cast(summed_rows(gradient.shape(), indices, Kind::load(rows)), gradient.dtype());
}

}  // namespace tenspan::detail::autodiff::by_name
