#pragma once

// The discrete cosine transforms of types 2 and 3, each of which is the other's inverse.

#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <optional>

#include "tenspan/cpu/threads/each.hpp"
#include "tenspan/fft/steps.hpp"
#include "tenspan/math/cosine_turns.hpp"

namespace tenspan::fft {

/// The options of `dct` and `idct`.
struct CosineOptions {
  /// 2 or 3.
  std::int64_t type = 2;
  /// The length to which the input is cut or padded with zeros. By default it is the input's.
  std::optional<std::int64_t> length = {};
  /// The axis to transform. The others are a batch.
  Axis axis = -1;
  /// Which direction divides by twice the length.
  Norm norm = Norm::backward;
};

}  // namespace tenspan::fft

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
struct CosineTurns : TwiddleTable<T> {
  CosineTurns(const char* /*op*/, std::int64_t length) : TwiddleTable<T>(length / 2 + 1) {
    const RootsOfUnity root(4 * length);
    for (std::int64_t place = 0; place <= length / 2; ++place) this->set(place, std::conj(root(place)));
  }
};

/// The transforms along the last axis of contiguous lines.
template <class T, class S>
class CosineLines {
 public:
  CosineLines(const char* op, const Shape& shape, int device, double scale, bool is_orthonormal)
      : op_(op),
        lines_{shape[-1], HostAccessible<S> ? 512 : 1},
        scale_(scale),
        is_orthonormal_(is_orthonormal),
        table_(cached_plan<CosineTurns<T>>(op, shape[-1])),
        turns_(placed(TensorSpan<const T>(table_->data(), {2 * lines_.places()}), device)),
        folded_(allocate_tensor<T, S>(op, shape, device)),
        spectra_(allocate_tensor<std::complex<T>, S>(op, shape.with(-1, lines_.places()), device)) {}

  void of_type_2(const TensorSpan<T, S>& target, const T* source) const {
    each_stretch(FoldSamples<T, false>{lines_, folded_.data(), source});
    transform_axis(op_, FourierKind::from_real, target.rank() - 1, 2 * scale_, spectra_.tensor_span(),
                   folded_.tensor_span());
    each_stretch(turning<false>(target.data(), std::numbers::sqrt2_v<T> / 2));
  }

  void of_type_3(const TensorSpan<T, S>& target, const T* source) const {
    each_stretch(turning<true>(const_cast<T*>(source), std::numbers::sqrt2_v<T>));
    transform_axis(op_, FourierKind::to_real, target.rank() - 1, scale_, folded_.tensor_span(), spectra_.tensor_span());
    each_stretch(FoldSamples<T, true>{lines_, target.data(), folded_.data()});
  }

 private:
  static Tensor<const T, Dense<S>> placed(const TensorSpan<const T>& values, [[maybe_unused]] int device) {
    if constexpr (std::same_as<S, Host>) {
      return as_tensor(values);
    } else {
      return to<S>(values, NewResult{device});
    }
  }

  template <bool ToSpectrum>
  TurnSpectrum<T, ToSpectrum> turning(T* coefficients, T orthonormal_factor) const {
    return {lines_, reinterpret_cast<T*>(spectra_.data()), coefficients, turns_.data(),
            is_orthonormal_ ? orthonormal_factor : 1};
  }

  void each_stretch(const auto& function) const {
    each_index_kernel(typename S::backend{}, spectra_.device(), spectra_.size() / lines_.places() * lines_.stretches(),
                      function);
  }

  const char* op_;
  HalfLines lines_;
  double scale_;
  bool is_orthonormal_;
  std::shared_ptr<const CosineTurns<T>> table_;
  Tensor<const T, Dense<S>> turns_;
  Tensor<T, Dense<S>> folded_;
  Tensor<std::complex<T>, Dense<S>> spectra_;
};

template <class T, class S>
void write_cosines(const FourierSteps& steps, const fft::CosineOptions& options, const TensorSpan<T, S>& target,
                   const TensorSpan<const T, S>& source) {
  const bool is_orthonormal = options.norm == fft::Norm::ortho;
  const bool is_inverse = steps.kind == FourierKind::inverse;
  const bool divides = options.norm == (is_inverse ? fft::Norm::backward : fft::Norm::forward);
  const double scale = steps.scale / (is_orthonormal ? std::numbers::sqrt2 : (divides ? 2 : 1));
  const auto given = ascontiguousarray(source.moveaxis(options.axis, -1));
  const auto wanted = target.moveaxis(options.axis, -1);
  const auto result =
      wanted.is_contiguous() ? as_tensor(wanted) : allocate_tensor<T, S>(steps.op, wanted.shape(), wanted.device());
  const CosineLines<T, S> lines(steps.op, wanted.shape(), wanted.device(), scale, is_orthonormal);
  (options.type == 2) != is_inverse ? lines.of_type_2(result.tensor_span(), given.data())
                                    : lines.of_type_3(result.tensor_span(), given.data());
  if (!wanted.is_contiguous()) copy(result, into(wanted));
}

TENSPAN_FUNCTION_INSTANCE(write_cosines<float, Host>);
TENSPAN_FUNCTION_INSTANCE(write_cosines<double, Host>);

template <DenseOperand A, Destination Out>
auto cosine_transform(const char* op, FourierKind kind, const A& a, const fft::CosineOptions& options, const Out& out) {
  using T = fourier_t<A>;
  static_assert(!Complex<element_t<A>>, "the cosine transform is for real signals: transform each part");
  if (options.type != 2 && options.type != 3) fail<ValueError>("{}: the type must be 2 or 3, not {}", op, options.type);
  const FourierSteps steps(op, kind, a.shape(), fft::Options{options.length, options.axis, options.norm});
  const auto source = fitted<T>(op, a, steps.signal);
  const auto kernel = [&](const TensorSpan<T, space_t<A>>& target) {
    if (!target.empty()) write_cosines(steps, options, target, source.const_tensor_span());
  };
  return produce<T, space_t<A>>(op, out, steps.signal, InPlace::never, kernel, source.const_tensor_span());
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD

namespace tenspan::fft::inline TENSPAN_BUILD {

/// The discrete cosine transform of a real signal, scaled as SciPy's is. Throws ValueError unless the type is 2 or 3.
template <DenseOperand A, Destination Out = NewResult>
auto dct(const A& a, const CosineOptions& options = {}, const Out& out = {}) {
  return detail::cosine_transform("dct", detail::FourierKind::forward, a, options, out);
}

/// The inverse of `dct` with the same options.
template <DenseOperand A, Destination Out = NewResult>
auto idct(const A& a, const CosineOptions& options = {}, const Out& out = {}) {
  return detail::cosine_transform("idct", detail::FourierKind::inverse, a, options, out);
}

}  // namespace tenspan::fft::inline TENSPAN_BUILD
