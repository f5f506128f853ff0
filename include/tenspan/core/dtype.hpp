#pragma once

#include <bit>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "tenspan/core/error.hpp"
#include "tenspan/core/half.hpp"

namespace tenspan {
namespace detail {

template <class T, class... Candidates>
concept OneOf = (std::same_as<T, Candidates> || ...);

template <class T>
concept Integer = OneOf<T, signed char, short, int, long, long long, unsigned char, unsigned short, unsigned,
                        unsigned long, unsigned long long>;

template <class T>
concept HalfFloat = OneOf<T, float16, bfloat16>;

template <class T>
concept RealFloat = OneOf<T, float, double> || HalfFloat<T>;

/// Whether `T` is the complex type that a device's kernels compute in, since they cannot call `std::complex`.
template <class T>
inline constexpr bool is_device_complex = false;

template <class T>
concept Complex = OneOf<T, std::complex<float>, std::complex<double>> || is_device_complex<T>;

template <class T>
concept Inexact = RealFloat<T> || Complex<T>;

template <class T>
concept Exact = Integer<T> || std::same_as<T, bool>;

/// The type in which arithmetic on `T` happens.
template <class T>
using compute_t = std::conditional_t<HalfFloat<T>, float, T>;

template <class T>
struct RealPart {
  using type = T;
};
template <Complex T>
struct RealPart<T> {
  using type = typename T::value_type;
};

/// The type of a complex number's parts; any other type itself.
template <class T>
using real_t = typename RealPart<T>::type;

/// The unsigned integer of the given size.
template <std::size_t Bytes>
using unsigned_t = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// The element at an address. In another library's memory a true bool may be any byte but 0, which C++ must not read
/// as a bool.
template <class T>
TENSPAN_ANYWHERE T value_of(const T* element) {
  if constexpr (std::same_as<T, bool>) {
    return *reinterpret_cast<const std::uint8_t*>(element) != 0;
  } else {
    return *element;
  }
}

/// What indexing gives: a reference, but for a read-only bool its value.
template <class T>
using element_reference_t = std::conditional_t<std::same_as<T, const bool>, bool, T&>;

template <class T>
TENSPAN_ANYWHERE element_reference_t<T> element_at(T* element) {
  if constexpr (std::same_as<T, const bool>) {
    return value_of(element);
  } else {
    return *element;
  }
}

}  // namespace detail

/// A type that a tensor can hold, possibly const: bool, an 8- to 64-bit integer, `float16`, `bfloat16`, float,
/// double, or a `std::complex` of float or double.
template <class T>
concept Element = (detail::Exact<std::remove_const_t<T>> || detail::Inexact<std::remove_const_t<T>>) &&
                  !detail::is_device_complex<std::remove_const_t<T>>;

// GCC takes the enumerators `float16` and `bfloat16` to hide the types of those names.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#endif
/// An element type as a run-time value.
enum class DType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};
#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

namespace detail {

template <class T>
consteval DType find_dtype() {
  if (Integer<T>) {
    const DType narrowest = std::is_signed_v<T> ? DType::int8 : DType::uint8;
    return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
  }
  if (Complex<T>) return sizeof(T) == 8 ? DType::complex64 : DType::complex128;
  if (HalfFloat<T>) return std::same_as<T, float16> ? DType::float16 : DType::bfloat16;
  if (RealFloat<T>) return sizeof(T) == 4 ? DType::float32 : DType::float64;
  return DType::boolean;
}

}  // namespace detail

/// The run-time name of the element type `T`.
template <Element T>
inline constexpr DType dtype_of = detail::find_dtype<std::remove_const_t<T>>();

namespace detail {

inline constexpr int type_count = static_cast<int>(DType::complex128) + 1;

/// The first element type for which the predicate holds.
std::optional<DType> dtype_where(const auto& holds) {
  for (int number = 0; number < type_count; ++number) {
    if (holds(static_cast<DType>(number))) return static_cast<DType>(number);
  }
  return std::nullopt;
}

}  // namespace detail

/// Calls `visitor(std::type_identity<T>{})` with the element type that `dtype` names, and returns its result.
template <class Visitor>
constexpr decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  switch (dtype) {
      // clang-format off
    case DType::boolean: return visitor(std::type_identity<bool>{});
    case DType::int8: return visitor(std::type_identity<std::int8_t>{});
    case DType::int16: return visitor(std::type_identity<std::int16_t>{});
    case DType::int32: return visitor(std::type_identity<std::int32_t>{});
    case DType::int64: return visitor(std::type_identity<std::int64_t>{});
    case DType::uint8: return visitor(std::type_identity<std::uint8_t>{});
    case DType::uint16: return visitor(std::type_identity<std::uint16_t>{});
    case DType::uint32: return visitor(std::type_identity<std::uint32_t>{});
    case DType::uint64: return visitor(std::type_identity<std::uint64_t>{});
    case DType::float16: return visitor(std::type_identity<float16>{});
    case DType::bfloat16: return visitor(std::type_identity<bfloat16>{});
    case DType::float32: return visitor(std::type_identity<float>{});
    case DType::float64: return visitor(std::type_identity<double>{});
    case DType::complex64: return visitor(std::type_identity<std::complex<float>>{});
    case DType::complex128: return visitor(std::type_identity<std::complex<double>>{});
      // clang-format on
  }
  detail::fail<TypeError>("visit_dtype: {} is not an element type", static_cast<int>(dtype));
}

/// The bytes that one element takes.
constexpr std::size_t size_of(DType dtype) {
  return visit_dtype(dtype, []<class T>(std::type_identity<T>) { return sizeof(T); });
}

/// NumPy's name for the type, such as "float32".
constexpr std::string_view to_string(DType dtype) {
  constexpr std::string_view names[] = {"bool",     "int8",    "int16",   "int32",     "int64",
                                        "uint8",    "uint16",  "uint32",  "uint64",    "float16",
                                        "bfloat16", "float32", "float64", "complex64", "complex128"};
  return dtype <= DType::complex128 ? names[static_cast<std::size_t>(dtype)] : "unknown";
}

}  // namespace tenspan
