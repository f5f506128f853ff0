#include "sparse_table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

/// The attribute `device`, or else the given output's.
template <class T>
int target_device(const Inputs<T>& in) {
  const TensorList& given = ContextAccess::call(in.context()).given_outputs;
  if (!in.has("device")) return given.size() > 0 ? given[0].device() : default_device;
  const std::int64_t device = in.integer("device");
  if (device < 0 || device > INT32_MAX) fail<ValueError>("To: there is no device {}", device);
  return static_cast<int>(device);
}

template <class From, class T>
AnyTensor moved(const Inputs<T>& in) {
  const std::string_view space = in.attribute("space").text();
  static_cast<void>(space_support(space));
  const auto source = ErasedTensor::span_as<T, From>(in.context().input(0));
  OfferedOutput out = in.out();
  out.device = target_device(in);
  AnyTensor result = space == Host::name ? AnyTensor(to<Host>(source, out)) : AnyTensor(to<Here>(source, out));
  ErasedTensor::relabel(result, in.context().dtype(), false);
  return result;
}

void move_arrays(OperatorContext& context) {
  const SpaceSupport& target = space_support(context.attribute("space").text());
  const AnyTensor& given = context.input(0);
  const StorageInfo& dense = *space_support(given.space_name()).storages->dense;
  ErasedSparse result = ErasedSparse::of(given);
  for (ErasedTensor* array : {&result.major, &result.minor, &result.values})
    *array = ErasedTensor::of(context.call("To", {array->to_any(dense)}, context.attributes())[0]);
  context.set_output(0, result.to_any(target.storages->sparse(*sparse_kind(given.layout_name()))));
}

template <class From>
void add_transfers_from(const Table& table) {
  const auto move = [](const auto& in) { return moved<From>(in); };
  KernelRow row = dense_row<all_types, Sharing::bits, decltype(move)>("To(input; space: string, device?: int) -> copy",
                                                                      "`to`: a copy in the space `host` or `cuda`");
  row.space = From::name;
  table.add(row);
}

}  // namespace

void add_transfers(const Table& table) {
  // Only the CUDA build can leave the host, so its kernels for host inputs replace the baseline's.
  add_transfers_from<Host>(table);
  if constexpr (!std::same_as<Here, Host>) add_transfers_from<Here>(table);
  add_untyped_sparse<sparse_types>(table, AllStorages{}, "To", &move_arrays);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
