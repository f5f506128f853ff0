#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "tenspan/autodiff/ops/recurrent.hpp"
#include "tenspan/autodiff/training/initializer.hpp"
#include "tenspan/core/named_tensors.hpp"

namespace tenspan::nn {

/// One of a model's named tensors.
template <class T, Space S = Host>
struct Parameter {
  /// What an optimizer writes to.
  Tensor<T, Dense<S>> tensor;
  /// The same elements, for ops. That of a buffer is a constant.
  Variable<T, S> variable;
};

/// The two parameters of a linear layer, a convolution or a normalisation.
template <class T, Space S = Host>
struct WeightAndBias {
  /// Named `<name>.weight`.
  Variable<T, S> weight;
  /// Named `<name>.bias`.
  Variable<T, S> bias;
};

/// A model's variables, by name. It is a handle, so a copy is the same set. Adding a name or a tensor twice throws
/// ValueError: to tie weights, use one variable in both places.
template <class T = float, Space S = Host>
class Parameters {
  static_assert(detail::RealFloat<T>, "parameters are float16, bfloat16, float or double");

 public:
  /// None yet. First values come from a generator that is split from the default one.
  Parameters() : Parameters(random::split()) {}

  /// The same from a given generator, and on a given device.
  explicit Parameters(const random::Generator& generator, NewResult place = {})
      : shared_(std::make_shared<Shared>(Shared{generator, place, {}, {}})) {}

  // With no move, there is no empty state.
  Parameters(const Parameters&) = default;
  Parameters& operator=(const Parameters&) = default;
  ~Parameters() = default;

  /// Adds a tensor, which it shares.
  Variable<T, S> add(std::string_view name, const Tensor<T, Dense<S>>& tensor) {
    return insert(name, {tensor, Variable<T, S>(tensor)}).variable;
  }

  /// Adds a new one.
  Variable<T, S> add(std::string_view name, const Shape& shape, const Initializer& initializer) {
    check_is_free(name);
    return add(name, initializer.make<T, S>(shared_->generator, shape, shared_->place));
  }

  /// Adds a tensor that is saved with the others but not trained, such as a running mean, and returns it.
  Tensor<T, Dense<S>> add_buffer(std::string_view name, const Tensor<T, Dense<S>>& tensor) {
    return insert(name, {tensor, detach(tensor)}).tensor;
  }

  /// Adds a weight of shape `(outputs, inputs, kernel...)` and its bias, drawn as PyTorch's `Linear` and `Conv` do.
  WeightAndBias<T, S> add_layer(std::string_view name, const Shape& weight) {
    if (weight.size() < 2) detail::fail<ShapeError>("add_layer: shape {} has no axes of outputs and inputs", weight);
    const Initializer initializer = uniform_over(detail::checked_size("add_layer", weight.without(0)));
    check_is_free(part_of(name, "bias"));
    return {add(part_of(name, "weight"), weight, initializer), add(part_of(name, "bias"), {weight[0]}, initializer)};
  }

  /// Adds a weight of ones and a bias of zeros, for a normalisation.
  WeightAndBias<T, S> add_norm(std::string_view name, const Shape& shape) {
    check_is_free(part_of(name, "bias"));
    return {add(part_of(name, "weight"), shape, Initializer::ones()),
            add(part_of(name, "bias"), shape, Initializer::zeros())};
  }

  /// Each adds the four weights of a recurrent layer, as PyTorch names and draws those of its first layer.
  RecurrentVariables<T, S> add_lstm(std::string_view name, std::int64_t width, std::int64_t units) {
    return add_recurrent(name, 4, width, units);
  }
  RecurrentVariables<T, S> add_gru(std::string_view name, std::int64_t width, std::int64_t units) {
    return add_recurrent(name, 3, width, units);
  }
  RecurrentVariables<T, S> add_rnn(std::string_view name, std::int64_t width, std::int64_t units) {
    return add_recurrent(name, 1, width, units);
  }

  /// The variable of that name. Throws IndexError if there is none.
  [[nodiscard]] const Variable<T, S>& operator[](std::string_view name) const {
    return shared_->named.at(name).variable;
  }

  /// Pairs of a name and a `Parameter`, in the order of the names.
  [[nodiscard]] auto begin() const { return shared_->named.cbegin(); }
  [[nodiscard]] auto end() const { return shared_->named.cend(); }

  /// Host copies of them all, buffers included.
  [[nodiscard]] NamedTensors state() const {
    NamedTensors named;
    for (const auto& [name, parameter] : *this) named[name] = to<Host>(parameter.tensor);
    return named;
  }

  /// Throws what `load_state` would, and changes nothing.
  void check_state(const NamedTensors& named) const {
    for (const auto& [name, parameter] : *this) {
      const AnyTensor& given = named.at(name);
      if (!given.template is<const T>()) {
        detail::fail<TypeError>("load_state: {} is {} in {} memory, not {} in host memory", name, given.dtype(),
                                given.space_name(), dtype_of<T>);
      }
      if (given.shape() != parameter.tensor.shape())
        detail::fail<ShapeError>("load_state: {} has shape {}, not {}", name, given.shape(), parameter.tensor.shape());
    }
  }

  /// Writes the tensor of each name over its own, and passes over any others. If one is missing or does not fit, it
  /// throws and changes nothing.
  void load_state(const NamedTensors& named) const {
    check_state(named);
    for (const auto& [name, parameter] : *this) to<S>(named.at(name).template as<const T>(), into(parameter.tensor));
  }

 private:
  struct Shared {
    random::Generator generator;
    NewResult place;
    detail::exposed::NamedMap<Parameter<T, S>> named;
    std::map<const T*, std::string> names_by_address;
  };

  static std::string part_of(std::string_view name, std::string_view part) {
    return std::string(name).append(".").append(part);
  }

  static Initializer uniform_over(std::int64_t fan) {
    const double bound = 1 / std::sqrt(static_cast<double>(std::max<std::int64_t>(fan, 1)));
    return Initializer::uniform(-bound, bound);
  }

  void check_is_free(std::string_view name) const {
    if (shared_->named.contains(name)) detail::fail<ValueError>("Parameters: the name '{}' is taken", name);
  }

  const Parameter<T, S>& insert(std::string_view name, Parameter<T, S> parameter) {
    check_is_free(name);
    if (!parameter.tensor.empty()) {
      const auto [twin, is_new] = shared_->names_by_address.try_emplace(parameter.tensor.data(), name);
      if (!is_new) {
        detail::fail<ValueError>("Parameters: '{}' is the tensor of '{}'; use that variable in both places", name,
                                 twin->second);
      }
    }
    return shared_->named.emplace(name, std::move(parameter)).first->second;
  }

  RecurrentVariables<T, S> add_recurrent(std::string_view name, std::int64_t gates, std::int64_t width,
                                         std::int64_t units) {
    const std::int64_t rows = detail::checked_multiply("Parameters", gates, units);
    const auto part = [&](std::string_view own, const Shape& shape) {
      return add(part_of(name, own), shape, uniform_over(units));
    };
    return {part("weight_ih_l0", {rows, width}), part("weight_hh_l0", {rows, units}), part("bias_ih_l0", {rows}),
            part("bias_hh_l0", {rows})};
  }

  std::shared_ptr<Shared> shared_;
};

}  // namespace tenspan::nn
