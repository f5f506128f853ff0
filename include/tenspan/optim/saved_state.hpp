#pragma once

// The named tensors in which an optimizer is saved. Format 2 is format 1 with the options.

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

#include "tenspan/core/named_tensors.hpp"
#include "tenspan/ops/create.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

inline constexpr std::int64_t optimizer_format = 2;

template <class Method>
class StateNames {
 public:
  explicit StateNames(std::string_view prefix) : start_(std::string(prefix).append(Method::name).append(".")) {}

  [[nodiscard]] std::string of(std::string_view part) const { return std::string(start_).append(part); }
  [[nodiscard]] std::string of_option(std::string_view name) const { return of("options.").append(name); }

  /// All the scalars of a saved state.
  [[nodiscard]] NamedTensors start(const typename Method::Options& options, std::int64_t steps) const {
    NamedTensors named;
    named[of("format_version")] = full<std::int64_t>({}, optimizer_format);
    named[of("steps")] = full<std::int64_t>({}, steps);
    Method::each_option([&](const char* name, double value) { named[of_option(name)] = full<double>({}, value); },
                        options);
    return named;
  }

 private:
  std::string start_;
};

/// A saved state whose scalars have been checked.
template <class Method>
class SavedState {
  using Options = typename Method::Options;

 public:
  /// The `current` options stand for those that the first format lacks.
  SavedState(const NamedTensors& named, std::string_view prefix, const Options& current)
      : named_(named), names_(prefix), version_(part<std::int64_t>("format_version", {}).item()), options_(current) {
    if (version_ < 1 || version_ > optimizer_format) {
      fail<ValueError>("load_state: format version {} is not from 1 to {}; a later release may have written it",
                       version_, optimizer_format);
    }
    steps_ = part<std::int64_t>("steps", {}).item();
    if (steps_ < 0 || steps_ == INT64_MAX)
      fail<ValueError>("load_state: the number of steps, {}, is out of range", steps_);
    const auto read = [&]<class Value>(const char* name, Value& value) {
      value = static_cast<Value>(stored<double>(names_.of_option(name), {}).item());
    };
    if (has_options()) Method::each_option(read, options_);
    Method::check(options_);
  }

  [[nodiscard]] bool has_options() const { return version_ > 1; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] std::int64_t steps() const { return steps_; }

  /// The states that the options need, and any more that were saved, which later options may need.
  [[nodiscard]] std::size_t state_count() const {
    std::size_t count = Method::state_count(options_);
    while (count < std::size(Method::state_names) && named_.contains(names_.of(Method::state_names[count]))) ++count;
    return count;
  }

  template <class Stored>
  [[nodiscard]] Tensor<const Stored> part(std::string_view name, const Shape& shape) const {
    return stored<Stored>(names_.of(name), shape);
  }

 private:
  template <class Stored>
  [[nodiscard]] Tensor<const Stored> stored(const std::string& name, const Shape& shape) const {
    if (!named_.contains(name))
      fail<IndexError>("load_state: there is no {}; was this saved by another optimizer, or with another prefix?",
                       name);
    const AnyTensor& found = named_.at(name);
    if (!found.is<const Stored>())
      fail<TypeError>("load_state: {} is {} in {} memory, not {} in host memory", name, found.dtype(),
                      found.space_name(), dtype_of<Stored>);
    if (found.shape() != shape) fail<ShapeError>("load_state: {} has shape {}, not {}", name, found.shape(), shape);
    return found.as<const Stored>();
  }

  const NamedTensors& named_;
  StateNames<Method> names_;
  std::int64_t version_;
  Options options_;
  std::int64_t steps_ = 0;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
