#pragma once

// Turns a function that is generic over element types into a row of kernels. The function takes `Inputs`, and returns
// an output or a tuple of them.

#include <complex>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "inputs.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

template <class... Types>
inline constexpr TypeSet set_of = (type_bit(dtype_of<Types>) | ...);

inline constexpr TypeSet integers = set_of<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                                           std::uint16_t, std::uint32_t, std::uint64_t>;
inline constexpr TypeSet real_floats = set_of<float16, bfloat16, float, double>;
inline constexpr TypeSet complexes = set_of<std::complex<float>, std::complex<double>>;
inline constexpr TypeSet floats = real_floats | complexes;
inline constexpr TypeSet reals = integers | real_floats;
inline constexpr TypeSet numbers = reals | complexes;
inline constexpr TypeSet ordered = reals | set_of<bool>;
inline constexpr TypeSet sparse_types = set_of<float, double>;

/// The types that this build has.
inline constexpr TypeSet built_types = TENSPAN_KERNEL_TYPES;

/// How one kernel may serve several element types.
enum class Sharing : std::uint8_t {
  none,
  /// An integer is carried by the commoner one of its size, where wrapping gives both the same bits.
  signs,
  /// Any type is carried by another of its size and alignment, where elements are only moved. A bool is not, since a
  /// copy turns any true byte into 1.
  bits,
};

template <int Number>
using element_at =
    std::tuple_element_t<Number, std::tuple<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                                            std::uint16_t, std::uint32_t, std::uint64_t, float16, bfloat16, float,
                                            double, std::complex<float>, std::complex<double>>>;

/// `tenspan::compiled` has those of 1, 4 and 8 bytes.
template <std::size_t Size>
using common_integer_t = std::conditional_t<Size >= 4, std::make_signed_t<unsigned_t<Size>>, unsigned_t<Size>>;

template <class T, Sharing How>
using carrier_t = std::conditional_t<(How == Sharing::bits && !Complex<T> && !std::same_as<T, bool>) ||
                                         (How == Sharing::signs && Integer<T>),
                                     common_integer_t<sizeof(T)>, T>;

/// Sets the next output. A result of the carrier's type gets the call's own, and a view of a read-only input stays so.
template <class Carrier, class T, class Storage>
[[gnu::noinline]] void append(OperatorContext& context, Tensor<T, Storage>&& result) {
  Call& call = ContextAccess::call(context);
  AnyTensor& output = call.outputs.emplace_back(result);
  if constexpr (!std::is_void_v<Carrier>) {
    const bool views_read_only =
        call.inputs[0].is_read_only() && ErasedTensor::of(call.inputs[0]).memory.data() == result.memory().data();
    ErasedTensor::relabel(output, std::same_as<std::remove_const_t<T>, Carrier> ? call.dtype : dtype_of<T>,
                          std::is_const_v<T> || views_read_only);
  }
}

template <class Carrier>
void append(OperatorContext& context, AnyTensor&& result) {
  ContextAccess::call(context).outputs.push_back(std::move(result));
}

template <class Carrier, class Result>
void append(OperatorContext& context, std::vector<Result>&& results) {
  for (Result& result : results) append<Carrier>(context, std::move(result));
}

template <class Carrier, class... Results>
void append(OperatorContext& context, std::tuple<Results...>&& results) {
  std::apply([&](Results&... result) { (append<Carrier>(context, std::move(result)), ...); }, results);
}

template <class Function, class Given, class Carrier>
void run(OperatorContext& context) {
  append<Carrier>(context, Function{}(Given(context)));
}

/// Sets `kernels[dtype]` to `choose(std::type_identity<T>{})` for each of the types that this build has.
template <TypeSet Types, class Function, class Choose>
constexpr void fill(Function (&kernels)[type_count], Choose choose) {
  const auto fill_one = [&]<int Number>(std::integral_constant<int, Number>) {
    if constexpr ((Types & built_types & (1U << Number)) != 0)
      kernels[Number] = choose(std::type_identity<element_at<Number>>{});
  };
  [&]<int... Number>(std::integer_sequence<int, Number...>) {
    (fill_one(std::integral_constant<int, Number>{}), ...);
  }(std::make_integer_sequence<int, type_count>{});
}

template <TypeSet Types, Sharing How, class Function>
constexpr KernelRow dense_row(std::string_view signature, std::string_view documentation) {
  KernelRow row{signature, documentation, {"dense"}, {}, {}};
  fill<Types>(row.forward, []<class T>(std::type_identity<T>) {
    using Carrier = carrier_t<T, How>;
    constexpr bool is_shared = How == Sharing::bits || (How == Sharing::signs && Integer<T>);
    return &run<Function, Inputs<Carrier>, std::conditional_t<is_shared, Carrier, void>>;
  });
  return row;
}

class Table {
 public:
  explicit Table(FunctionRef<void(const KernelRow&)> take) : take_(take) {}

  [[gnu::noinline]] void add(const KernelRow& row) const { take_(row); }

  /// An operator on dense tensors.
  template <TypeSet Types, Sharing How = Sharing::none, class Function>
  void add(std::string_view signature, std::string_view documentation, Function /*function*/) const {
    static constexpr KernelRow kernels = dense_row<Types, How, Function>("", "");
    add(kernels, signature, documentation);
  }

  [[gnu::noinline]] void add(KernelRow row, std::string_view signature, std::string_view documentation) const {
    row.signature = signature;
    row.documentation = documentation;
    add(row);
  }

 private:
  FunctionRef<void(const KernelRow&)> take_;
};

void add_arithmetic(const Table& table);
void add_block_weights(const Table& table);
void add_conversions(const Table& table);
void add_creation(const Table& table);
void add_fourier(const Table& table);
void add_indexing(const Table& table);
void add_layer_gradients(const Table& table);
void add_layers(const Table& table);
void add_linalg(const Table& table);
void add_logic(const Table& table);
void add_ordering(const Table& table);
void add_products(const Table& table);
void add_quantised(const Table& table);
void add_random(const Table& table);
void add_rearranging(const Table& table);
void add_reductions(const Table& table);
void add_sequences(const Table& table);
void add_solvers(const Table& table);
void add_sparse_arithmetic(const Table& table);
void add_sparse_products(const Table& table);
void add_sparse_structure(const Table& table);
void add_training(const Table& table);
void add_transcendental(const Table& table);
void add_transfers(const Table& table);
void add_transformers(const Table& table);
void add_vision(const Table& table);

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard

/// The function for an op that takes one tensor, or two, and nothing else.
#define TENSPAN_UNARY(op) [](const auto& in) { return tenspan::op(in.span(0), in.out()); }
#define TENSPAN_BINARY(op) [](const auto& in) { return tenspan::op(in.span(0), in.span(1), in.out()); }

/// The signature of an operator that makes a tensor from its attributes alone.
#define TENSPAN_MAKES(name, attributes, dtype) \
  name "(; " attributes ", dtype: string = '" dtype "', space: string = 'host', device?: int) -> output"
