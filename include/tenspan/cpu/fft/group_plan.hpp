#pragma once

// The passes that transform a group of lines, one line in each lane.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/fft/loops.hpp"
#include "tenspan/cpu/fft/roots.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// The radices of a length, in rising order so that the dearest pass is the one with no twiddles.
class Radices {
 public:
  explicit Radices(std::int64_t length) : rest_(length) {
    const int twos = std::countr_zero(static_cast<std::uint64_t>(length));
    if (twos == 1) take(2);
    for (int fours = twos == 1 ? 0 : (3 - twos % 3) % 3; fours > 0; --fours) take(4);
    while (rest_ % 8 == 0) take(8);
    for (std::int64_t radix = 3; radix <= largest_radix && rest_ > 1; radix += 2) {
      while (rest_ % radix == 0) take(radix);
    }
  }

  /// Whether passes can do the whole length.
  [[nodiscard]] bool are_enough() const { return rest_ == 1; }
  [[nodiscard]] const std::uint8_t* begin() const { return radices_; }
  [[nodiscard]] const std::uint8_t* end() const { return radices_ + count_; }

  /// About how many cycles the passes take for each point.
  [[nodiscard]] std::int64_t cost() const {
    std::int64_t total = 0;
    for (const int radix : *this) total += radix <= 4 ? 3 : (radix <= 8 ? 4 : 2 + radix / 2);
    return total;
  }

 private:
  void take(std::int64_t radix) {
    int place = count_++;
    for (; place > 0 && radices_[place - 1] > radix; --place) radices_[place] = radices_[place - 1];
    radices_[place] = static_cast<std::uint8_t>(radix);
    rest_ /= radix;
  }

  std::int64_t rest_;
  std::uint8_t radices_[40]{};
  int count_ = 0;
};

/// For a length whose radices are enough.
template <class T>
class GroupPlan {
 public:
  GroupPlan(const char* /*op*/, std::int64_t length) : GroupPlan(length, Radices(length)) {}
  GroupPlan(const GroupPlan&) = delete;

  [[nodiscard]] FourierPasses<T> passes() const {
    return {std::ssize(places_) - 1, passes_.data(), passes_.data() + passes_.size(), places_.data()};
  }
  [[nodiscard]] std::int64_t bytes() const { return twiddles_.bytes() + 4 * std::ssize(places_); }

 private:
  GroupPlan(std::int64_t length, const Radices& radices)
      : twiddles_(length + std::distance(radices.begin(), radices.end())),
        places_(static_cast<std::size_t>(length) + 1) {
    const RootsOfUnity root(length);
    std::int64_t blocks = 1;
    for (const std::int64_t radix : radices) {
      const std::int64_t span = length / blocks / radix;
      const T* const roots = next_twiddle();
      for (std::int64_t power = 0; power < radix; ++power) twiddles_.set(filled_++, root(power * span * blocks));
      passes_.push_back({radix, span, next_twiddle(), roots});
      for (std::int64_t butterfly = 1; butterfly < span; ++butterfly) {
        for (std::int64_t power = 1; power < radix; ++power) twiddles_.set(filled_++, root(power * butterfly * blocks));
      }
      spread_places(blocks, radix, span);
      blocks *= radix;
    }
    places_.back() = static_cast<std::uint32_t>(length);
  }

  [[nodiscard]] const T* next_twiddle() const { return twiddles_.data() + 2 * filled_; }

  /// A pass sorts the frequencies by their next digit.
  void spread_places(std::int64_t known, std::int64_t radix, std::int64_t span) {
    std::uint32_t* const places = places_.data();
    for (std::int64_t frequency = known; frequency < known * radix; ++frequency)
      places[frequency] = places[frequency - known] + static_cast<std::uint32_t>(span);
  }

  TwiddleTable<T> twiddles_;
  std::int64_t filled_ = 0;
  std::vector<FourierPass<T>> passes_;
  std::vector<std::uint32_t> places_;
};

/// For a real line of so many pairs: what `unpair` turns by.
template <class T>
struct PairTurns : TwiddleTable<T> {
  PairTurns(const char* /*op*/, std::int64_t pairs) : TwiddleTable<T>(pairs / 2 + 1) {
    const RootsOfUnity root(2 * pairs);
    for (std::int64_t index = 0; index <= pairs / 2; ++index) {
      const std::complex<double> value = root(index);
      this->set(index, {value.imag(), -value.real()});
    }
  }
};

/// How many groups are moved together. Several make the most of each visit to a distant page, while they fit the cache.
template <class T>
std::int64_t groups_together(std::int64_t length, std::int64_t lanes) {
  const std::int64_t point_bytes = 2 * lanes * static_cast<std::int64_t>(sizeof(T));
  return std::clamp<std::int64_t>((256 << 10) / (length * point_bytes), 1,
                                  std::max<std::int64_t>(256 / point_bytes, 1));
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
