#pragma once

// What every function of the C library does at its edge: it checks its arguments, and lets no exception out.

#include <cstddef>
#include <cstdint>
#include <span>

#include "tenspan/io/files/byte_source.hpp"
#include "tenspan/io/files/path.hpp"
#include "tenspan/runtime/c_values.hpp"
#include "tenspan/tenspan.h"

namespace tenspan::detail::c {

/// The status for the exception that is being handled, whose message becomes the thread's last error.
TenspanStatus record_failure() noexcept;

template <class Body>
TenspanStatus guarded(const Body& body) noexcept {
  try {
    body();
    return TENSPAN_OK;
  } catch (...) {
    return record_failure();
  }
}

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) fail<ValueError>("the argument '{}' is null", name);
  return *pointer;
}

inline const char* required_text(const char* text, const char* name) { return &required(text, name); }

/// Windows can name no file by bytes that are not UTF-8.
inline std::filesystem::path required_path(const char* path) {
  const std::string_view text = required_text(path, "path");
  if (TENSPAN_WINDOWS != 0 && !is_utf8(text)) fail<ValueError>("the path {} is not UTF-8", quoted_name(text));
  return path_from_text(text);
}

/// Sets `*place` to what `make` returns, or to nothing if that fails.
template <class Result, class Make>
TenspanStatus give(Result* place, const Make& make) noexcept {
  return guarded([&] {
    required(place, "result");
    try {
      // Not cleared first, since the place may also be one of the inputs.
      *place = make();
    } catch (...) {
      *place = Result{};
      throw;
    }
  });
}

template <class T>
std::span<T> items_of(T* items, std::int64_t count, const char* name) {
  if (count < 0) fail<ValueError>("the length of '{}' is {}, which is negative", name, count);
  if (count > 0) required(items, name);
  return {items, static_cast<std::size_t>(count)};
}

/// A map from distinct names to what `convert` makes of their values.
template <class Map, class Value, class Convert>
Map paired(const char* const* names, Value* values, std::int64_t count, const Convert& convert) {
  Map map;
  const std::span<Value> items = items_of(values, count, "values");
  for (const char* const name : items_of(names, count, "names")) {
    if (!map.emplace(required_text(name, "names"), convert(items[map.size()])).second)
      fail<ValueError>("the name {} is given twice", quoted_name(name));
  }
  return map;
}

inline Shape shape_of(const std::int64_t* extents, std::int64_t rank) { return items_of(extents, rank, "shape"); }

inline DType dtype_from(std::int32_t number) {
  if (number < TENSPAN_BOOL || number > TENSPAN_COMPLEX128) fail<TypeError>("{} is not an element type", number);
  return static_cast<DType>(number);
}

}  // namespace tenspan::detail::c
