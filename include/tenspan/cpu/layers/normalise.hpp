#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "tenspan/cpu/table/table.hpp"
#include "tenspan/cpu/threads/parallel.hpp"
#include "tenspan/math/functions.hpp"

namespace tenspan::detail {

template <class T>
struct RowNormalisation {
  const T* input;
  T* output;
  std::int64_t rows;
  std::int64_t length;
  /// Both are contiguous. The bias may be null.
  const T* weight;
  const T* bias;
  T epsilon;
  bool centers;
  /// The rows take so many sets of weights in turn.
  std::int64_t groups = 1;
  /// How many neighbouring elements share a weight.
  std::int64_t run = 1;
};

template <class T>
struct NormalisationLoop {
  static constexpr Builds builds = hot_loops<T>;
  void (*run)(const RowNormalisation<T>& given, std::int64_t begin, std::int64_t end);
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/layers/normalise.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
void normalise_rows(const RowNormalisation<T>& given) {
  const auto run = chosen<NormalisationLoop<T>>().run;
  Partition(given.rows, given.length).run([&](std::int64_t begin, std::int64_t end, std::int64_t /*member*/) {
    run(given, begin, end);
  });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
