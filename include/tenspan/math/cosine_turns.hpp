#pragma once

// What makes a cosine transform of a real Fourier transform of the same length, by Makhoul's method. Each functor does
// one stretch of the first half of a contiguous line, and its mirror image in the second.

#include <cstdint>

#include "tenspan/core/config.hpp"

namespace tenspan::detail {

/// Lines, each of whose first `length / 2 + 1` places are cut into stretches.
struct HalfLines {
  struct Stretch {
    std::int64_t line;
    std::int64_t begin;
    std::int64_t end;
  };

  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t places() const { return length / 2 + 1; }
  [[nodiscard]] TENSPAN_HOST_DEVICE std::int64_t stretches() const { return (places() + width - 1) / width; }

  /// It stops at the place `limit`.
  [[nodiscard]] TENSPAN_HOST_DEVICE Stretch stretch(std::int64_t index, std::int64_t limit) const {
    const std::int64_t begin = index % stretches() * width;
    return {index / stretches(), begin, begin + width < limit ? begin + width : limit};
  }

  std::int64_t length;
  std::int64_t width;
};

/// Puts the even samples first and the odd ones backwards after them, or undoes that.
template <class T, bool Undoes>
struct FoldSamples {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t length = lines.length;
    const HalfLines::Stretch own = lines.stretch(index, length - length / 2);
    const T* const from = source + own.line * length;
    T* const to = target + own.line * length;
    const auto move = [&](std::int64_t plain, std::int64_t folded) {
      to[Undoes ? plain : folded] = from[Undoes ? folded : plain];
    };
    for (std::int64_t place = own.begin; place < own.end; ++place) {
      move(2 * place, place);
      if (2 * place + 1 < length) move(2 * place + 1, length - 1 - place);
    }
  }

  HalfLines lines;
  T* target;
  const T* source;
};

/// From the folded samples' spectrum to the cosine coefficients, or back. Both are the same reflection.
template <class T, bool ToSpectrum>
struct TurnSpectrum {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t length = lines.length;
    const HalfLines::Stretch own = lines.stretch(index, lines.places());
    T* const spectrum = spectra + own.line * 2 * lines.places();
    T* const cosines = coefficients + own.line * length;
    if (own.begin == 0 && ToSpectrum) {
      spectrum[0] = cosines[0] * first_factor;
      spectrum[1] = 0;
    } else if (own.begin == 0) {
      cosines[0] = spectrum[0] * first_factor;
    }
    for (std::int64_t place = own.begin > 0 ? own.begin : 1; place < own.end; ++place) {
      const T low = ToSpectrum ? cosines[place] : spectrum[2 * place];
      const T high = ToSpectrum ? cosines[length - place] : spectrum[2 * place + 1];
      const T cosine = turns[2 * place];
      const T sine = turns[2 * place + 1];
      (ToSpectrum ? spectrum[2 * place + 1] : cosines[length - place]) = sine * low - cosine * high;
      (ToSpectrum ? spectrum[2 * place] : cosines[place]) = cosine * low + sine * high;
    }
  }

  HalfLines lines;
  T* spectra;
  T* coefficients;
  /// The cosine and the sine of `pi * place / (2 * length)`.
  const T* turns;
  T first_factor;
};

}  // namespace tenspan::detail
