#pragma once

// A call as the tables' functions see it: typed tensors, and attributes in the forms that the ops take.

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "offered_output.hpp"

#if TENSPAN_CUDA_KERNELS
#include "tenspan/cuda.hpp"
#endif
#include "tenspan/tenspan.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

#if TENSPAN_CUDA_KERNELS
using Here = Cuda;
#else
using Here = Host;
#endif

template <class T>
using Array = Tensor<T, Dense<Here>>;

class Arguments {
 public:
  explicit Arguments(OperatorContext& context) : context_(context) {}

  [[nodiscard]] OperatorContext& context() const { return context_; }
  [[nodiscard]] std::string_view name() const { return call().name; }
  [[nodiscard]] std::int64_t count() const { return context_.input_count(); }
  [[nodiscard]] bool has(std::int64_t input) const { return context_.has_input(input); }
  [[nodiscard]] const Shape& shape(std::int64_t input) const { return context_.input(input).shape(); }
  [[nodiscard]] NewResult place() const { return {call().device}; }

  /// An input of exactly this type.
  template <class T, class Layout = Dense<Here>>
  [[nodiscard, gnu::noinline]] Tensor<const T, Layout> as(std::int64_t input) const {
    return in_this_space(input).as<const T, Layout>();
  }

  /// An input of 32-bit or 64-bit integers.
  [[nodiscard, gnu::noinline]] Array<const std::int64_t> indices(std::int64_t input) const {
    if (context_.input(input).dtype() == DType::int64) return as<std::int64_t>(input);
    return astype<std::int64_t>(as<std::int32_t>(input));
  }

  [[nodiscard]] bool has(std::string_view attribute) const { return context_.attributes().find(attribute) != nullptr; }
  [[nodiscard, gnu::noinline]] const Attribute& attribute(std::string_view key) const {
    return context_.attribute(key);
  }
  [[nodiscard, gnu::noinline]] std::int64_t integer(std::string_view key) const { return attribute(key).integer(); }
  [[nodiscard, gnu::noinline]] double real(std::string_view key) const { return attribute(key).real(); }
  [[nodiscard]] std::optional<std::int64_t> optional_integer(std::string_view key) const {
    return has(key) ? std::optional(integer(key)) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> optional_real(std::string_view key) const {
    return has(key) ? std::optional(real(key)) : std::nullopt;
  }
  [[nodiscard]] bool flag(std::string_view key) const { return integer(key) != 0; }
  [[nodiscard]] Axis axis() const { return integer("axis"); }
  [[nodiscard, gnu::noinline]] Shape extents(std::string_view key) const { return attribute(key).integers(); }

  /// The attribute `axes`, where none stands for all those of the first input.
  [[nodiscard, gnu::noinline]] Axes axes() const {
    const std::vector<std::int64_t>& given = attribute("axes").integers();
    return given.empty() ? all_axes(shape(0).size()) : Axes(given);
  }

  /// The position of an attribute's text among the choices.
  [[nodiscard, gnu::noinline]] int choice(std::string_view key, std::initializer_list<std::string_view> choices) const {
    const std::string& given = attribute(key).text();
    const auto* const found = std::find(choices.begin(), choices.end(), given);
    if (found != choices.end()) return static_cast<int>(found - choices.begin());
    Message listed;
    for (const std::string_view& option : choices)
      listed.add_filled(&option == choices.begin() ? "'{}'" : ", '{}'", option);
    fail<ValueError>("{}: the attribute '{}' is '{}', not one of {}", name(), key, given, listed.text());
  }

 protected:
  [[nodiscard]] const Call& call() const { return ContextAccess::call(context_); }

  [[nodiscard]] const AnyTensor& in_this_space(std::int64_t input) const {
    const AnyTensor& tensor = context_.input(input);
    if (tensor.space_name() != Here::name) {
      fail<TypeError>("{}: input {} is in {} memory, but input 0 is in {} memory", name(), input, tensor.space_name(),
                      Here::name);
    }
    return tensor;
  }

 private:
  OperatorContext& context_;
};

/// `T` is the call's element type, or one that carries its bits.
template <class T>
class Inputs : public Arguments {
 public:
  using Arguments::Arguments;

  /// A dense input of the call's type.
  [[gnu::noinline]] Array<const T> operator[](std::int64_t input) const {
    return ErasedTensor::view_as<const T, Here>(in_this_space(input));
  }

  /// The same, for an op whose result never shares its operand. It saves counting the references.
  [[nodiscard, gnu::noinline]] TensorSpan<const T, Here> span(std::int64_t input) const {
    return ErasedTensor::span_as<T, Here>(in_this_space(input));
  }

  /// The same, to make a view of. That will be read-only if the input is.
  [[nodiscard]] Array<T> viewed(std::int64_t input) const {
    return ErasedTensor::view_as<T, Here>(in_this_space(input));
  }

  [[nodiscard, gnu::noinline]] std::vector<Array<const T>> all() const {
    std::vector<Array<const T>> tensors;
    tensors.reserve(count());
    for (std::int64_t input = 0; input < count(); ++input) tensors.push_back((*this)[input]);
    return tensors;
  }

  /// The destination for an op whose result is the first output as it stands.
  [[nodiscard]] OfferedOutput out(bool is_final = true) const {
    return {is_final && call().given_outputs.size() > 0 ? call().given_outputs.begin() : nullptr, dtype_of<T>,
            call().dtype, is_final ? call().output_wishes : nullptr};
  }

  /// The same for an op that has no operands to say where its result goes.
  [[nodiscard]] OfferedOutput made() const {
    OfferedOutput output = out();
    output.device = call().device;
    return output;
  }

  /// The destination for any of the outputs of an op that has several, where that has the type `R`.
  template <class R = T>
  [[nodiscard]] OfferedOutput output_at(std::size_t output) const {
    const TensorList& given = call().given_outputs;
    return {output < given.size() ? &given[output] : nullptr, dtype_of<R>, dtype_of<R>, call().output_wishes};
  }

  /// A numeric attribute, in the widest type of `T`'s kind.
  [[nodiscard]] auto number(std::string_view key) const {
    if constexpr (Exact<T>) {
      if (!attribute(key).serves_as(AttributeType::integer)) {
        fail<TypeError>("{}: for {}, the attribute '{}' must be an integer", name(), dtype_of<T>, key);
      }
      return integer(key);
    } else {
      return real(key);
    }
  }
};

/// The same where the call has sparse inputs in a `Storage`.
template <class T, class Storage>
struct SparseInputs : Inputs<T> {
  using Inputs<T>::Inputs;

  [[nodiscard]] Tensor<const T, Storage> sparse(std::int64_t input) const {
    return this->template as<T, Storage>(input);
  }
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
