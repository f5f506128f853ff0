// The worked examples for the Fourier transforms and their companions.
#pragma once

#include "cases.hpp"

namespace tenspan_test {

inline std::vector<Case> fourier_cases() {
  const Array signal = line({1, 2, 4, 8});
  const Array half = line({15, {-3, 6}, -5});
  const Array flat = line({1, 1});
  const Array segments{{2, 2}, {1.5, 6, -0.5, -2}};
  const ts::Attributes side_by_side{{"overlap", 0}, {"centered", 0}};
  return {{"Fft", {signal}, {}, {line({15, {-3, 6}, -5, {-3, -6}})}},
          {"Fft",
           {{{{2, 2}, {1, 2, 4, 8}}}},
           {{"axes", Integers{0, 1}}, {"norm", "ortho"}},
           {{{2, 2}, {7.5, -2.5, -4.5, 1.5}}}},
          {"Ifft", {signal}, {{"shape", 2}}, {line({1.5, -0.5})}},
          {"Rfft", {signal}, {}, {half}},
          {"Irfft", {half}, {}, {signal}},
          {"Dct", {flat}, {}, {line({4, 0})}},
          {"Idct", {line({4})}, {{"length", 2}}, {flat}},
          {"Stft", {signal, flat}, side_by_side, {segments, line({0, 0.5}), line({1, 3})}},
          {"Istft", {{{{2, 2}, {3, 5, -3, -5}}}}, {{"segment", 2}}, {line({3})}},
          {"FftWindow", {}, {{"length", 4}, {"periodic", 1}}, {line({0, 0.5, 1, 0.5})}},
          {"FftWindow", {}, {{"length", 2}, {"kind", "kaiser"}, {"beta", 0}}, {flat}},
          {"FftFrequencies", {}, {{"length", 4}, {"spacing", 0.25}}, {line({0, 1, -2, -1})}},
          {"FftFrequencies", {}, {{"length", 4}, {"real", 1}}, {line({0, 0.25, 0.5})}},
          {"FftShift", {line({1, 2, 3})}, {}, {line({3, 1, 2})}},
          {"FftShift", {line({1, 2, 3})}, {{"inverse", 1}}, {line({2, 3, 1})}},
          {"Convolve", {signal, line({1, -1})}, {}, {line({1, 1, 2, 4, -8})}},
          {"Correlate", {signal, line({1, -1})}, {}, {line({-1, -2, -4})}}};
}

}  // namespace tenspan_test
