#pragma once

// Filling a result from a distribution. Element `i`, in row-major order, comes from the same words on every backend.

#include <cstdint>

#include "tenspan/cpu/random/random.hpp"
#include "tenspan/ops/result.hpp"
#include "tenspan/random/generator.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class Distribution, class T>
struct DrawBlock {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    constexpr int per_block = 4 / Distribution::words;
    const random::Block block = generator.block(static_cast<std::uint64_t>(index));
    compute_t<T> drawn[per_block];
    for (int slot = 0; slot < per_block; ++slot) drawn[slot] = distribution.at(block.words, slot);
    for (int slot = 0; slot < per_block; ++slot) {
      if (index * per_block + slot < count) store(values + index * per_block + slot, drawn[slot]);
    }
  }

  Distribution distribution;
  random::Generator generator;
  T* values;
  std::int64_t count;
};

template <class Distribution, class T, class S>
void draw_contiguous(const Distribution& distribution, random::Generator& generator, const TensorSpan<T, S>& target) {
  const std::int64_t blocks = divide_up(target.size(), 4 / Distribution::words);
  if constexpr (HostAccessible<S>) {
    random_kernel(Cpu{}, distribution, {generator.seed(), generator.stream(), generator.position()}, target.data(),
                  target.size());
  } else {
    each_index_kernel(typename S::backend{}, target.device(), blocks,
                      DrawBlock<Distribution, T>{distribution, generator, target.data(), target.size()});
  }
  generator.advance(static_cast<std::uint64_t>(blocks));
}

template <class T, class S, class Distribution, Destination Out>
auto draw(const char* op, const Distribution& distribution, random::Generator& generator, const Shape& shape,
          const Out& out) {
  const auto fill = [&](const TensorSpan<T, S>& target) { draw_contiguous(distribution, generator, target); };
  return produce<T, S>(op, out, shape, InPlace::never, [&](const TensorSpan<T, S>& target) {
    target.is_contiguous() ? fill(target) : produce_apart<T, S>(op, target, fill);
  });
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
