#pragma once

// What the optimizers share. A method gives its `name`, `Options`, `Changes`, `state_names`, `each_option(visit,
// sets...)`, `check(options)`, `state_count(options)`, `first_state(options, weights, index)` and
// `with_rule<T>(options, progress, use)`. One that computes its weights from its state also gives `last_weights`.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "tenspan/cpu/optim/row_update.hpp"
#include "tenspan/optim/saved_state.hpp"
#include "tenspan/sparse/convert.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// Throws ValueError unless an option is finite, not negative, and `allowed`.
inline void check_option(const char* op, const char* name, double value, bool allowed = true,
                         const char* rule = "finite and not negative") {
  if (!std::isfinite(value) || value < 0 || !allowed)
    fail<ValueError>("{}: {} must be {}, not {}", op, name, rule, value);
}

struct Progress {
  /// The step to take, counted from 1.
  std::int64_t step;
  /// How many states there are.
  std::size_t states;
};

template <class Rule, class T>
struct UpdateOneElement {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t position) const {
    const std::int64_t row = update.row_at(position / update.width);
    const std::int64_t column = position % update.width;
    T* const weight = update.weights + row * update.row_stride + column * update.column_stride;
    apply_rule<compute_t<T>>(rule, update, weight, position, row * update.width + column);
  }

  Rule rule;
  RowUpdate<T> update;
};

/// A state with one value for each weight.
template <class T, class S>
DenseIn<compute_t<T>, S> uniform_state(const char* op, const DenseIn<T, S>& weights, double value) {
  return filled<compute_t<T>, S>(op, weights.shape(), value, on_device(weights.device()));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::detail::exposed::inline TENSPAN_BUILD {

template <class Method, class T, class S>
class Optimizer {
  static_assert(RealFloat<T>, "an optimizer's weights are float16, bfloat16, float or double, and not const");
  using State = compute_t<T>;

 public:
  /// The settings.
  using Options = typename Method::Options;
  /// Some of them.
  using Changes = typename Method::Changes;

  /// Shares the weights, which each step changes in place. Throws ValueError for an option that is out of range, and
  /// ShapeError for a view that overlaps itself, or whose rows no single stride walks.
  explicit Optimizer(Tensor<T, Dense<S>> weights, const Options& options = {})
      : Optimizer(std::move(weights), options, {}, 0) {}

  Optimizer(Optimizer&&) noexcept = default;
  Optimizer& operator=(Optimizer&&) noexcept = default;
  ~Optimizer() = default;

  /// Updates every weight. Throws ShapeError unless the gradient has their shape.
  template <DenseOperand Gradient>
  void step(const Gradient& gradient) {
    check_gradient(gradient.shape(), gradient.device());
    const auto values = apart_from_weights(as_tensor(checked_span<T, S>(gradient)));
    RowUpdate<T> update = update_of(values.data(), nullptr, table_.shape()[0]);
    if (table_.is_contiguous()) {
      update.width *= std::exchange(update.count, 1);
      update.column_stride = 1;
    }
    run(update);
  }

  /// Merges repeated rows, and updates the named rows and their state. No other is touched, by momentum or decay
  /// either.
  template <SparseOperand Gradient>
  void step(const Gradient& gradient) {
    static_assert(format_of<Gradient> == Format::row_sparse,
                  "a sparse gradient is RowSparse: convert it with to_row_sparse");
    if constexpr (format_of<Gradient> == Format::row_sparse) {
      check_gradient(gradient.shape(), gradient.device());
      const auto merged = merged_rows(Method::name, gradient);
      const auto values = apart_from_weights(as_tensor(checked_span<T, S>(merged.values)));
      const auto rows = astype<std::int64_t>(merged.major);
      run(update_of(values.data(), rows.data(), rows.size()));
    }
  }

  /// The weights that it updates.
  [[nodiscard]] Tensor<T, Dense<S>> weights() const { return weights_; }
  /// The number of steps so far.
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  /// The settings now in force.
  [[nodiscard]] Options options() const { return options_; }

  /// Changes the settings that it names for later steps, as in `set_options({.rate = 0.05})`. The others keep their
  /// values.
  void set_options(const Changes& changes) {
    Options options = options_;
    Method::each_option([](const char* /*name*/, auto& value, const auto& given) { value = given.value_or(value); },
                        options, changes);
    set_options(options);
  }

  /// Replaces every setting. It is a template so that a list in braces means the changes.
  template <std::same_as<Options> Whole>
  void set_options(const Whole& options) {
    Method::check(options);
    start_states(options, Method::state_count(options));
    if constexpr (follows_from_state) {
      if (state_count_ < most_states && differ(options, options_)) {
        states_[2] = Method::last_weights(options_, weights_, states_[0], states_[1]);
        state_count_ = most_states;
      }
    }
    options_ = options;
  }

  /// Host copies of the weights, the state, the options and the number of steps, with a format version. Each name
  /// starts with the prefix, so that several optimizers can share a file.
  [[nodiscard, gnu::noinline]] NamedTensors state(std::string_view prefix = "") const {
    const StateNames<Method> names(prefix);
    NamedTensors named = names.start(options_, steps_);
    named[names.of("weights")] = to<Host>(weights_);
    for (std::size_t index = 0; index < state_count_; ++index)
      named[names.of(Method::state_names[index])] = to<Host>(states_[index]);
    return named;
  }

  /// Throws what `load_state` would, and changes nothing.
  void check_state(const NamedTensors& named, std::string_view prefix = "") const {
    const SavedState<Method> saved(named, prefix, options_);
    static_cast<void>(saved.template part<T>("weights", weights_.shape()));
    for (std::size_t index = 0; index < saved.state_count(); ++index)
      static_cast<void>(saved.template part<State>(Method::state_names[index], weights_.shape()));
  }

  /// Goes back to what `state` gave, weights and options included. If anything is missing or does not fit, it throws
  /// and changes nothing.
  [[gnu::noinline]] void load_state(const NamedTensors& named, std::string_view prefix = "") {
    const SavedState<Method> saved(named, prefix, options_);
    const auto weights = saved.template part<T>("weights", weights_.shape());
    Tensor<const State> states[most_states];
    std::size_t count = saved.state_count();
    for (std::size_t index = 0; index < count; ++index)
      states[index] = saved.template part<State>(Method::state_names[index], weights_.shape());
    // The first format does not say under which options the weights were written.
    if (follows_from_state && !saved.has_options() && count < most_states) states[count++] = astype<State>(weights);
    Tensor<State, Dense<S>> targets[most_states];
    for (std::size_t index = 0; index < count; ++index)
      targets[index] = index < state_count_ ? states_[index] : uniform_state(Method::name, weights_, 0);
    to<S>(weights, into(weights_));
    for (std::size_t index = 0; index < count; ++index) to<S>(states[index], into(targets[index]));
    std::ranges::move(targets, states_);
    state_count_ = count;
    options_ = saved.options();
    steps_ = saved.steps();
  }

 protected:
  /// Goes on from the first states, which it shares. They are contiguous, apart, and have the weights' shape.
  [[gnu::noinline]] Optimizer(Tensor<T, Dense<S>> weights, const Options& options, List<Tensor<State, Dense<S>>> states,
                              std::int64_t steps)
      : weights_(std::move(weights)), options_(options), steps_(steps) {
    const Layout& layout = weights_.layout();
    const Shape rows{layout.rank() > 0 ? layout.shape()[0] : 1, product(layout.shape(), 1, layout.rank())};
    if (may_overlap_itself(layout) || !reshape_layout(Method::name, layout, rows)) {
      fail<ShapeError>("{}: weights of shape {} and strides {} are not separate rows; clone them", Method::name,
                       layout.shape(), layout.strides());
    }
    table_ = weights_.view(rows);
    for (const auto& given : states) states_[state_count_++] = given;
    Method::check(options);
    start_states(options, Method::state_count(options));
  }

  [[nodiscard]] List<Tensor<State, Dense<S>>> states() const { return {states_, state_count_}; }

 private:
  static constexpr bool follows_from_state =
      requires(const Options& options, const DenseIn<T, S>& weights, const DenseIn<State, S>& state) {
        Method::last_weights(options, weights, state, state);
      };

  static bool differ(const Options& first, const Options& second) {
    bool found = false;
    Method::each_option([&](const char* /*name*/, auto one, auto other) { found = found || one != other; }, first,
                        second);
    return found;
  }

  /// Makes those of the first `count` states that it does not have yet.
  void start_states(const Options& options, std::size_t count) {
    for (; state_count_ < count; ++state_count_)
      states_[state_count_] = Method::first_state(options, weights_, state_count_);
  }

  void check_gradient(const Shape& shape, int device) const {
    if (shape != weights_.shape())
      fail<ShapeError>("{}: the gradient has shape {}, but the weights have shape {}", Method::name, shape,
                       weights_.shape());
    check_same_device(Method::name, weights_.device(), device);
  }

  [[nodiscard, gnu::noinline]] DenseIn<const T, S> apart_from_weights(const DenseIn<const T, S>& gradient) const {
    const bool overlaps =
        may_overlap(checked_input(weights_.tensor_span()).view, checked_input(gradient.tensor_span()).view);
    return gradient.is_contiguous() && !overlaps ? gradient : DenseIn<const T, S>(cloned(Method::name, gradient));
  }

  [[nodiscard]] RowUpdate<T> update_of(const T* gradient, const std::int64_t* rows, std::int64_t count) const {
    return {table_.data(),
            table_.strides()[0],
            table_.strides()[1],
            gradient,
            rows,
            count,
            table_.shape()[1],
            {states_[0].data(), states_[1].data(), states_[2].data()}};
  }

  [[gnu::noinline]] void run(const RowUpdate<T>& update) {
    announce_write(checked_input(weights_.tensor_span()).view);
    Method::template with_rule<T>(options_, {steps_ + 1, state_count_}, [&]<class Rule>(const Rule& rule) {
      if constexpr (HostAccessible<S>) {
        update_rows_kernel(Cpu{}, rule, update);
      } else {
        each_index_kernel(typename S::backend{}, weights_.device(), update.count * update.width,
                          UpdateOneElement<Rule, T>{rule, update});
      }
    });
    ++steps_;
  }

  Tensor<T, Dense<S>> weights_;
  /// The weights as a matrix.
  Tensor<T, Dense<S>> table_;
  Tensor<State, Dense<S>> states_[most_states];
  std::size_t state_count_ = 0;
  Options options_;
  std::int64_t steps_ = 0;
};

}  // namespace tenspan::detail::exposed::inline TENSPAN_BUILD
