#pragma once

// A file's elements as another type, by the rules for numbers in text.

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>

#include "tenspan/core/erased_tensor.hpp"
#include "tenspan/io/arrays/sparse_file.hpp"
#include "tenspan/io/text/decimal.hpp"

namespace tenspan::detail {

/// The nearest `T` to a real number, unless that overflows. To or from an integer type, only the very same number.
template <class T, class From>
std::optional<T> faithfully(From value) {
  if constexpr (Complex<T>) {
    const std::optional<real_t<T>> real = faithfully<real_t<T>>(real_and_imaginary(value).first);
    const std::optional<real_t<T>> imaginary = faithfully<real_t<T>>(real_and_imaginary(value).second);
    return real && imaginary ? std::optional(T(*real, *imaginary)) : std::nullopt;
  } else if constexpr (Complex<From>) {
    return value.imag() == 0 ? faithfully<T>(value.real()) : std::nullopt;
  } else if constexpr (Exact<T> || Exact<From>) {
    const std::optional<WholeNumber> number = whole_number_of(value);
    return number ? exactly<T>(*number) : std::nullopt;
  } else {
    const auto wide = static_cast<double>(value);
    const auto nearest = static_cast<T>(wide);
    return std::isinf(static_cast<double>(nearest)) == std::isinf(wide) ? std::optional(nearest) : std::nullopt;
  }
}

/// A tensor that was just loaded, as `T` and in the same order. Throws `Kind` for an element that `T` cannot hold.
template <class T, class Kind>
Tensor<T> converted_elements(const std::string& context, const AnyTensor& loaded) {
  if (loaded.dtype() == dtype_of<T>) return loaded.as<T>();
  const ErasedTensor source = ErasedTensor::of(loaded);
  const Tensor<T> flat = allocate_tensor<T, Host>(context.c_str(), {source.layout.size()}, default_device);
  visit_dtype(source.dtype, [&]<class From>(std::type_identity<From>) {
    const auto* elements = static_cast<const From*>(source.data);
    for (std::int64_t place = 0; place < flat.size(); ++place) {
      const std::optional<T> element = faithfully<T>(elements[place]);
      if (!element) {
        fail<Kind>("{}: {} cannot hold the element at position {}; the file has {}{}", context, dtype_of<T>, place,
                   source.dtype, Complex<From> ? "" : wider_type_hint<T>("0"));
      }
      flat.data()[place] = *element;
    }
  });
  return {flat.memory(), flat.data(), source.layout, flat.device()};
}

}  // namespace tenspan::detail
