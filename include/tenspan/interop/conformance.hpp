#pragma once

// Checks for a memory space or a layout of your own. Run them under AddressSanitizer, which sees what they cannot.

#include "tenspan/core/hide_macros.inl"

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <future>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tenspan/core/any_tensor.hpp"
#include "tenspan/core/function_ref.hpp"
#include "tenspan/core/wrap.hpp"
#include "tenspan/ops/copy.hpp"

namespace tenspan {
namespace detail::inline TENSPAN_BUILD {

class Findings {
 public:
  /// Notes the rule if `holds()` is false or throws.
  void require(const char* rule, FunctionRef<bool()> holds) {
    try {
      if (!holds()) broken.emplace_back(rule);
    } catch (const std::exception& error) {
      broken.push_back(std::string(rule) + " (it threw: " + error.what() + ")");
    }
  }

  std::vector<std::string> broken;
};

inline constexpr std::size_t trial_sizes[] = {1, 7, 8, 100, 4096, 4097, (1 << 20) + 3};

/// Whether `test(block, bytes)` holds for a block of each size, while all the earlier ones are still in use.
template <class S>
bool holds_for_blocks(FunctionRef<bool(const Memory&, std::size_t)> test) {
  std::vector<Memory> blocks;
  for (const std::size_t bytes : trial_sizes) {
    if (!test(blocks.emplace_back(S::allocate(bytes)), bytes)) return false;
  }
  return true;
}

/// Whether blocks keep their own contents while others are made, written and dropped.
template <class S>
bool keeps_contents(std::int64_t seed) {
  std::vector<std::pair<std::vector<std::uint8_t>, Tensor<std::uint8_t, Dense<S>>>> kept;
  for (const std::size_t bytes : trial_sizes) {
    for (const bool is_kept : {true, false, true}) {
      std::vector<std::uint8_t> values(bytes, static_cast<std::uint8_t>(++seed));
      auto copied = to<S>(wrap(values, {bytes}));
      if (is_kept) kept.emplace_back(std::move(values), std::move(copied));
    }
  }
  for (const auto& [values, tensor] : kept) {
    if (to_vector(tensor) != values) return false;
  }
  return true;
}

/// The threads are its own, since the library's executor may have only one.
template <class S>
bool keeps_contents_on_threads() {
  std::vector<std::future<bool>> results;
  for (const std::int64_t seed : {0, 64, 128, 192})
    results.push_back(std::async(std::launch::async, keeps_contents<S>, seed));
  return std::all_of(results.begin(), results.end(), [](std::future<bool>& result) { return result.get(); });
}

template <class S>
bool refuses_too_much() {
  // Under AddressSanitizer, `new` ends the program instead of throwing.
  if (TENSPAN_ADDRESS_SANITIZER != 0) return true;
  try {
    return S::allocate(PTRDIFF_MAX / 2).data() == nullptr;
  } catch (const AllocationError&) {
    return true;
  } catch (const std::bad_alloc&) {
    return true;
  }
}

}  // namespace detail::inline TENSPAN_BUILD

inline namespace TENSPAN_BUILD {

/// The rules for a space that `S` breaks, each as a sentence; none if it conforms.
template <Space S>
[[nodiscard]] std::vector<std::string> check_space() {
  detail::Findings findings;
  findings.require("a block has at least the bytes that were asked for", [] {
    return detail::holds_for_blocks<S>(
        [](const Memory& block, std::size_t bytes) { return block.data() != nullptr && block.size() >= bytes; });
  });
  findings.require("a block is aligned for any element type", [] {
    return detail::holds_for_blocks<S>([](const Memory& block, std::size_t /*bytes*/) {
      return reinterpret_cast<std::uintptr_t>(block.data()) % alignof(std::complex<double>) == 0;
    });
  });
  // Writing to such blocks would not be safe.
  if (!findings.broken.empty()) return findings.broken;
  findings.require("asking for no bytes is no error", [] {
    static_cast<void>(S::allocate(0));
    return true;
  });
  findings.require("asking for too much throws AllocationError or std::bad_alloc, or gives no block",
                   detail::refuses_too_much<S>);
  findings.require("blocks that are in use share no bytes", [] { return detail::keeps_contents<S>(0); });
  if (!findings.broken.empty()) return findings.broken;
  findings.require("several threads can allocate and release at once", detail::keeps_contents_on_threads<S>);
  return findings.broken;
}

/// The rules for a layout that a sample of it breaks; none if it conforms. `values(tensor)` gives its elements in
/// row-major order, in anything that has `==` and `size()`. Move in the only handle to the sample.
template <class T, Storage S, class Values>
[[nodiscard]] std::vector<std::string> check_layout(Tensor<T, S> sample, Values values) {
  detail::Findings findings;
  const Shape shape = sample.shape();
  const int device = sample.device();
  const auto expected = values(sample);
  const auto is_same = [&](const auto& other) {
    return other.shape() == shape && other.device() == device && values(other) == expected;
  };
  findings.require("its shape has as many elements as it has values",
                   [&] { return std::cmp_equal(detail::checked_size("check_layout", shape), expected.size()); });
  findings.require("its device is not negative", [&] { return device >= 0; });
  findings.require("a copy of a handle has the same shape, device and values",
                   [&] { return is_same(Tensor<T, S>(sample)); });
  findings.require("an AnyTensor gives the same tensor back", [&] { return is_same(AnyTensor(sample).as<T, S>()); });
  findings.require("a read-only handle has the same shape, device and values", [&] {
    using Members = typename S::template Members<const T>;
    if constexpr (std::constructible_from<Members, const typename S::template Members<T>&>) {
      return is_same(Tensor<const T, S>(sample));
    } else {
      return false;
    }
  });
  findings.require("a copy keeps the elements alive once the first handle is gone", [&] {
    const Tensor<T, S> survivor = sample;
    {
      [[maybe_unused]] const Tensor<T, S> gone = std::move(sample);
    }
    return is_same(survivor);
  });
  return findings.broken;
}

}  // namespace TENSPAN_BUILD
}  // namespace tenspan

#include "tenspan/core/restore_macros.inl"
