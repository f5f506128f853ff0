#pragma once

#include <cstdint>
#include <mutex>

#include "tenspan/core/platform.hpp"
#include "tenspan/math/random.hpp"

namespace tenspan {
namespace random {

/// Four random words.
struct Block {
  /// In the order of the stream.
  std::uint32_t words[4];

  /// One of the words as a float in [0, 1).
  [[nodiscard]] TENSPAN_HOST_DEVICE float uniform(int word) const { return detail::unit_fraction<float>(words + word); }
};

/// A place in a stream of Philox4x32-10 blocks. It is a plain value, which a CUDA kernel can take: a copy gives the
/// same numbers again, and `Generator(seed(), stream(), position())` restores one. Threads must not draw from the same
/// one.
class Generator {
 public:
  /// The seed is the key. The counter's low half is the position, and its high half the stream.
  TENSPAN_HOST_DEVICE constexpr explicit Generator(std::uint64_t seed = 0, std::uint64_t stream = 0,
                                                   std::uint64_t position = 0)
      : seed_(seed), stream_(stream), position_(position) {}

  /// The key.
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr std::uint64_t seed() const { return seed_; }
  /// Which of the seed's independent streams this is.
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr std::uint64_t stream() const { return stream_; }
  /// The number of blocks that have been used.
  [[nodiscard]] TENSPAN_HOST_DEVICE constexpr std::uint64_t position() const { return position_; }

  /// The block that lies `ahead` blocks on. It uses none up, so any number of threads may ask.
  [[nodiscard]] TENSPAN_HOST_DEVICE Block block(std::uint64_t ahead = 0) const {
    const auto made = detail::philox(seed_, stream_, position_ + ahead);
    return {{static_cast<std::uint32_t>(made.words[0]), static_cast<std::uint32_t>(made.words[1]),
             static_cast<std::uint32_t>(made.words[2]), static_cast<std::uint32_t>(made.words[3])}};
  }

  /// Uses up some blocks.
  TENSPAN_HOST_DEVICE constexpr void advance(std::uint64_t blocks) { position_ += blocks; }

  /// An independent generator, whose seed and stream are the next block of this one.
  [[nodiscard]] TENSPAN_HOST_DEVICE Generator split() {
    const auto made = detail::philox(seed_, stream_, position_++);
    return Generator(made.joined(0, 1), made.joined(2, 3));
  }

  /// Whether two will give the same numbers.
  friend constexpr bool operator==(const Generator&, const Generator&) = default;

 private:
  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t position_;
};

}  // namespace random

namespace detail {

struct DefaultGenerator {
  std::mutex mutex;
  random::Generator generator;
};

}  // namespace detail

namespace random {

/// A copy of the process's default generator, which starts with the seed 0.
inline Generator default_generator() {
  auto& shared = detail::process_wide<detail::DefaultGenerator>();
  const std::lock_guard lock(shared.mutex);
  return shared.generator;
}

/// Replaces the default generator.
inline void set_default_generator(const Generator& generator) {
  auto& shared = detail::process_wide<detail::DefaultGenerator>();
  const std::lock_guard lock(shared.mutex);
  shared.generator = generator;
}

/// Starts the default generator anew from a seed.
inline void seed(std::uint64_t number) { set_default_generator(Generator(number)); }

/// A generator that is split from the default one. Any thread may call it.
[[nodiscard]] inline Generator split() {
  auto& shared = detail::process_wide<detail::DefaultGenerator>();
  const std::lock_guard lock(shared.mutex);
  return shared.generator.split();
}

}  // namespace random
}  // namespace tenspan
