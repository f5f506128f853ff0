#include <tuple>

#include "options.hpp"
#include "table.hpp"
#include "tenspan/fft.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

#if TENSPAN_CUDA_KERNELS && !TENSPAN_CUDA_FFT

void add_fourier(const Table& /*table*/) {}

#else

namespace {

constexpr TypeSet real_signals = set_of<float, double>;
constexpr TypeSet signals = real_signals | complexes;

fft::ShortTimeOptions short_time_options(const Arguments& in, double rate) {
  return {rate, in.optional_integer("segment"), in.optional_integer("overlap"), in.optional_integer("length"),
          in.flag("centered")};
}

/// The second input, or else the usual window.
template <class T>
Array<const real_t<T>> taper_of(const Inputs<T>& in, const fft::ShortTimeOptions& options) {
  if (in.has(1)) return in.template as<real_t<T>>(1);
  return usual_window(in.span(0), options);
}

ConvolveMode convolve_mode(const Arguments& in) {
  return static_cast<ConvolveMode>(in.choice("mode", {"full", "same", "valid"}));
}

ConvolveMethod convolve_method(const Arguments& in) {
  return static_cast<ConvolveMethod>(in.choice("method", {"quickest", "direct"}));
}

#define TENSPAN_TRANSFORM(name) name "(input; axes: ints = [-1], shape: ints = [], norm: string = 'backward') -> output"
#define TENSPAN_COSINES(name) \
  name "(input; type: int = 2, length?: int, axis: int = -1, norm: string = 'backward') -> output"
#define TENSPAN_SEGMENTS "segment?: int, overlap?: int, length?: int, centered: int = 1"

void add_transforms(const Table& table) {
  table.add<signals>(TENSPAN_TRANSFORM("Fft"), "`fft::fftn`",
                     [](const auto& in) { return fft::fftn(in.span(0), axes_options(in), in.out()); });
  table.add<signals>(TENSPAN_TRANSFORM("Ifft"), "`fft::ifftn`",
                     [](const auto& in) { return fft::ifftn(in.span(0), axes_options(in), in.out()); });
  table.add<real_signals>(TENSPAN_TRANSFORM("Rfft"), "`fft::rfftn`",
                          [](const auto& in) { return fft::rfftn(in.span(0), axes_options(in), in.out()); });
  table.add<complexes>(TENSPAN_TRANSFORM("Irfft"), "`fft::irfftn`",
                       [](const auto& in) { return fft::irfftn(in.span(0), axes_options(in), in.out()); });
  table.add<real_signals>(TENSPAN_COSINES("Dct"), "`fft::dct`",
                          [](const auto& in) { return fft::dct(in.span(0), cosine_options(in), in.out()); });
  table.add<real_signals>(TENSPAN_COSINES("Idct"), "`fft::idct`",
                          [](const auto& in) { return fft::idct(in.span(0), cosine_options(in), in.out()); });
  table.add<real_signals>(
      "Stft(signal, window?; rate: float = 1, " TENSPAN_SEGMENTS ") -> spectrum, frequencies, times", "`fft::stft`",
      [](const auto& in) {
        const fft::ShortTimeOptions options = short_time_options(in, in.real("rate"));
        const auto [frequencies, times, spectrum] = fft::stft(in.span(0), taper_of(in, options), options);
        return std::tuple(spectrum, frequencies, times);
      });
  table.add<complexes>("Istft(spectrum, window?: any; " TENSPAN_SEGMENTS ") -> signal", "`fft::istft`",
                       [](const auto& in) {
                         const fft::ShortTimeOptions options = short_time_options(in, 1);
                         return fft::istft(in.span(0), taper_of(in, options), options);
                       });
}

template <class T>
Array<T> chosen_window(const Inputs<T>& in) {
  const std::int64_t length = in.integer("length");
  const fft::Window ending = in.flag("periodic") ? fft::Window::periodic : fft::Window::symmetric;
  const int kind = in.choice("kind", {"hann", "hamming", "blackman", "kaiser"});
  if ((kind == 3) != in.has("beta"))
    fail<ValueError>("{}: the attribute 'beta' goes with the kind 'kaiser'", in.name());
  if (kind == 0) return fft::hann<T, Here>(length, ending, in.place());
  if (kind == 1) return fft::hamming<T, Here>(length, ending, in.place());
  if (kind == 2) return fft::blackman<T, Here>(length, ending, in.place());
  return fft::kaiser<T, Here>(length, in.real("beta"), ending, in.place());
}

template <class T>
Array<T> chosen_frequencies(const Inputs<T>& in) {
  if (in.flag("real")) return fft::rfftfreq<T, Here>(in.integer("length"), in.real("spacing"), in.place());
  return fft::fftfreq<T, Here>(in.integer("length"), in.real("spacing"), in.place());
}

void add_companions(const Table& table) {
  table.add<real_signals>(
      TENSPAN_MAKES("FftWindow", "length: int, kind: string = 'hann', beta?: float, periodic: int = 0", "float64"),
      "`fft::hann`, `hamming`, `blackman` or `kaiser`", [](const auto& in) { return chosen_window(in); });
  table.add<real_signals>(TENSPAN_MAKES("FftFrequencies", "length: int, spacing: float = 1, real: int = 0", "float64"),
                          "`fft::fftfreq`, or `rfftfreq`", [](const auto& in) { return chosen_frequencies(in); });
  table.add<signals>("FftShift(input; axes: ints = [], inverse: int = 0) -> output", "`fft::fftshift`, or `ifftshift`",
                     [](const auto& in) {
                       return in.flag("inverse") ? fft::ifftshift(in.span(0), in.axes(), in.out())
                                                 : fft::fftshift(in.span(0), in.axes(), in.out());
                     });
  table.add<signals>(
      "Convolve(a, b; mode: string = 'full', method: string = 'quickest') -> output", "`convolve`",
      [](const auto& in) { return convolve(in.span(0), in.span(1), convolve_mode(in), convolve_method(in)); });
  table.add<signals>(
      "Correlate(a, b; mode: string = 'valid', method: string = 'quickest') -> output", "`correlate`",
      [](const auto& in) { return correlate(in.span(0), in.span(1), convolve_mode(in), convolve_method(in)); });
}

#undef TENSPAN_SEGMENTS
#undef TENSPAN_COSINES
#undef TENSPAN_TRANSFORM

}  // namespace

void add_fourier(const Table& table) {
  add_transforms(table);
  add_companions(table);
}

#endif

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
