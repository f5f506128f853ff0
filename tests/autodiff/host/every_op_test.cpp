// The rest of the rules. They are made of ops that have their own tests on a device.

#include "autodiff/differences.hpp"

namespace tenspan_test {
namespace {

namespace linalg = ts::linalg;
namespace fft = ts::fft;
using Complex = std::complex<double>;

const Shapes line{{5}};
const Shapes block{{2, 3, 4}};
const Shapes broadcast{{2, 1, 3}, {4, 1}};

TEST(EveryGradient, OfOneElement) {
  EXPECT_GRADIENTS_IN(
      double, line, positive,
      together({ts::cbrt(x[0]),  ts::reciprocal(x[0]), ts::exp2(x[0]),        ts::expm1(x[0]),      ts::log(x[0]),
                ts::log2(x[0]),  ts::log10(x[0]),      ts::log1p(x[0]),       ts::sin(x[0]),        ts::cos(x[0]),
                ts::tan(x[0]),   ts::arcsin(x[0]),     ts::arccos(x[0]),      ts::arctan(x[0]),     ts::sinh(x[0]),
                ts::cosh(x[0]),  ts::arcsinh(x[0]),    ts::arccosh(x[0] + 1), ts::arctanh(x[0]),    ts::erf(x[0]),
                ts::erfc(x[0]),  ts::erfinv(x[0]),     ts::lgamma(x[0]),      ts::lgamma(x[0] - 3), ts::sigmoid(x[0]),
                ts::floor(x[0]), ts::sign(x[0]),       ts::round(x[0], 1),    ts::nan_to_num(x[0])}));
}

TEST(EveryGradient, OfSeveralElements) {
  EXPECT_GRADIENTS(broadcast,
                   together({ts::minimum(x[0], x[1]), ts::maximum(x[0], 0.1), ts::hypot(x[0], x[1]),
                             ts::arctan2(x[0], x[1]), ts::logaddexp(x[0], x[1]), ts::copysign(x[0], x[1]),
                             ts::clip(x[0], x[1], 1), ts::clip(x[0], -1, x[1]), ts::pow(x[0], 3), ts::pow(x[0], 2)}));
  EXPECT_GRADIENTS_IN(double, broadcast, positive,
                      together({ts::pow(x[0], x[1]), ts::pow(2, x[0]), ts::remainder(-x[0], x[1]), -x[0] % x[1]}));
}

TEST(EveryGradient, OfComplexNumbers) {
  const auto both = [](const Variable<Complex>& a, const Variable<>& b) { return a + ts::astype<Complex>(b); };
  EXPECT_GRADIENTS_IN(Complex, broadcast, either_sign,
                      both(x[0] * ts::conj(x[1]) / x[1] + ts::exp(x[0]), ts::abs(x[1])));
  EXPECT_GRADIENTS_IN(Complex, line, either_sign,
                      both(ts::sign(x[0]), ts::real(x[0]) * ts::imag(x[0]) + ts::angle(x[0])));
  EXPECT_GRADIENTS_IN(Complex, (Shapes{{2, 3}, {3, 2}}), either_sign, both(ts::matmul(x[0], x[1]), ts::norm(x[0])));
}

TEST(EveryGradient, OfReductions) {
  for (const ts::Axes& axes : {ts::Axes{1}, ts::Axes{-1, 0}}) {
    EXPECT_GRADIENTS(
        block, together({ts::prod(x[0], axes), ts::min(x[0], axes), ts::var(x[0], axes, ts::ddof(1)),
                         ts::std(x[0], axes), ts::logsumexp(x[0], axes), ts::median(x[0], axes),
                         ts::quantile(x[0], 0.3, axes, ts::keepdims), ts::ptp(x[0], axes), ts::nanmean(x[0], axes)}));
    for (const double order : {2.0, 1.0, 0.0, 3.5, -1.5, HUGE_VAL, -HUGE_VAL})
      EXPECT_GRADIENTS(block, ts::norm(x[0], axes, ts::ord(order)));
  }
  EXPECT_GRADIENTS(block, together({ts::cumprod(x[0], 1), ts::diff(x[0], 2), ts::diff(x[0], 3, 0), ts::cumsum(x[0])}));
  const auto with_zeros = make<double>({3, 3}, {1, 0, 2, 0, 3, 0, 2, 3, 0});
  EXPECT_TRUE(ts::check_gradients([](const Variable<>& x) { return together({ts::prod(x, {1}), ts::cumprod(x, 1)}); },
                                  with_zeros));
}

TEST(EveryGradient, OfChoosingAndSorting) {
  const auto places = indices({1, 1, 3}, {2, 0, 2});
  const auto mask = make<bool>({3}, {1, 0, 1});
  EXPECT_GRADIENTS(
      block, together({ts::sort(x[0], 1), ts::topk(x[0], 2).values, ts::partition(x[0], 1), ts::take(x[0], places),
                       ts::compress(mask, x[0], 1), ts::extract(mask.unsqueeze(1).broadcast_to({2, 3, 4}), x[0]),
                       ts::take_at(x[0], {indices({2}, {1, 1}), indices({2}, {2, 2})}),
                       ts::take_at(x[0], {indices({2, 1}, {-1, 0}), indices({2}, {-2, 1})})}));
  EXPECT_GRADIENTS((Shapes{{2, 3, 4}, {3, 3}}),
                   together({ts::scatter(x[0], places, x[1], 2), ts::scatter_add(x[0], places, x[1], 2)}));
  const auto rows = indices({3}, {1, 0, 1});
  EXPECT_GRADIENTS(
      (Shapes{{2, 2}, {3, 2}, {3}}),
      together({ts::scatter_add_rows(x[0], rows, x[1]), ts::scatter_add_rows(x[0], rows, x[1], x[2]),
                ts::segment_sum(x[1], rows, 3), ts::segment_mean(x[1], rows, 3), ts::bincount(rows, x[2])}));
}

TEST(EveryGradient, OfRearranging) {
  const Shapes matrix{{2, 3}};
  for (const auto mode :
       {ts::PadMode::constant, ts::PadMode::edge, ts::PadMode::reflect, ts::PadMode::symmetric, ts::PadMode::wrap})
    EXPECT_GRADIENTS(matrix, ts::pad(x[0], {{0, 1}, {5, 2}}, mode));
  EXPECT_GRADIENTS(
      matrix, together({ts::tile(x[0], {2, 1, 3}), ts::repeat(x[0], 2, 0), ts::repeat(x[0], indices({3}, {2, 0, 1}), 1),
                        ts::roll(x[0], {1, -4}, {0, 1}), ts::roll(x[0], 2), ts::tril(x[0]), ts::triu(x[0], 1),
                        ts::diag(x[0], 1), ts::diag(x[0].slice(0), -1), ts::hstack({x[0], x[0]}),
                        ts::vstack({x[0], x[0].slice(0)}), ts::column_stack({x[0], x[0].slice(ts::whole, 0)})}));
}

TEST(EveryGradient, OfProducts) {
  EXPECT_GRADIENTS((Shapes{{2, 3}, {2, 3, 3}}),
                   together({ts::dot(x[0], x[1]), ts::dot(x[1], x[0].transpose()), ts::dot(x[0].slice(0, 0), x[1]),
                             ts::outer(x[0], x[1]), ts::kron(x[0], x[1]), ts::tensordot(x[0], x[1]),
                             ts::tensordot(x[0], x[1], {1, 0}, {-1, 0}), ts::cross(x[0].unsqueeze(1), x[1]),
                             ts::vecdot(x[0].unsqueeze(1), x[1]), ts::trace(x[1], 1, 1, 2),
                             ts::gemm(2, x[0], x[1].slice(0), 3, x[0].slice(0))}));
  for (const char* equation : {"ij,ijk->k", "ij,ikk->j", "...j,...kj", "ij,klm->", "ij,ijj->ij", "ij,klm->mi"})
    EXPECT_GRADIENTS((Shapes{{2, 3}, {2, 3, 3}}), ts::einsum(equation, x[0], x[1]));
  EXPECT_GRADIENTS((Shapes{{2, 1}, {3, 2}, {3, 3}}),
                   together({ts::einsum("ij,jk,jj->ik", x[0], x[1], x[2]), ts::einsum("ii", x[2])}));
}

TEST(EveryGradient, OfLinearAlgebra) {
  const auto steady = [](const Variable<>& a) { return a + ts::eye<double>(3) * 7; };
  const auto symmetric = [&](const Variable<>& a) {
    return steady(a + a.transpose(-1, -2) * 0.99 + a.transpose(-1, -2) * 0.01) + ts::eye<double>(3) * 7;
  };
  const Shapes system{{2, 3, 3}, {3, 2}};
  EXPECT_GRADIENTS(system,
                   together({linalg::solve(steady(x[0]), x[1]), linalg::solve(steady(x[0]), x[1].slice(ts::whole, 0)),
                             linalg::solve_triangular(steady(x[0]), x[1]),
                             linalg::solve_triangular(x[0], x[1], {.lower = true, .unit_diagonal = true}),
                             linalg::inv(steady(x[0])), linalg::det(x[0]), linalg::slogdet(steady(x[0])).logabsdet}));
  EXPECT_GRADIENTS(system,
                   together({linalg::cholesky(symmetric(x[0])), linalg::cholesky(symmetric(x[0]), {.upper = true}),
                             linalg::eigvalsh(symmetric(x[0])), linalg::svdvals(x[1])}));
  expect_gradients("eigh", system, either_sign, [&](const Variables& x) {
    const auto [values, vectors] = linalg::eigh(symmetric(x[0]));
    return together({values, ts::square(vectors)});
  });
  for (const Integers& shape : Shapes{{3, 3}, {2, 4, 2}, {2, 4}}) {
    expect_gradients("svd", {shape}, either_sign, [&](const Variables& x) {
      const auto [u, s, vh] = linalg::svd(x[0]);
      return together({ts::square(u), s, ts::square(vh), ts::matmul(u, vh)});
    });
  }
  EXPECT_TRUE(
      ts::check_gradients([](const Variable<>& a) { return linalg::det(a); }, make<double>({2, 2}, {1, 2, 2, 4})));
}

TEST(EveryGradient, OfFourierTransforms) {
  const auto parts = [](const Variable<Complex>& z) { return together({ts::real(z), ts::imag(z)}); };
  for (const fft::Norm norm : {fft::Norm::backward, fft::Norm::ortho, fft::Norm::forward}) {
    for (const int64_t length : {1, 3, 4, 9}) {
      const fft::Options along{length, -1, norm};
      const fft::AxesOptions both{{2, length}, {1, 0}, norm};
      expect_gradients("transforms", {{3, 4}, {3, 4}}, either_sign, [&](const Variables& x) {
        const auto z = ts::astype<Complex>(x[0]) + ts::astype<Complex>(x[1]) * Complex(0, 1);
        return together({parts(fft::fft(z, along)), parts(fft::fft(x[0], along)), parts(fft::ifftn(z, both)),
                         parts(fft::rfft(x[0], along)), parts(fft::rfft2(x[0], both)), fft::irfft(z, along),
                         fft::irfftn(z, both), fft::hfft(z, along), parts(fft::ihfft(x[0], along)),
                         fft::dct(x[0], {2, length, 0, norm}), fft::dct(x[0], {3, length, 1, norm}),
                         fft::idct(x[0], {2, length, 0, norm}), fft::idct(x[0], {3, length, 1, norm}),
                         fft::fftshift(x[0]), fft::ifftshift(x[0], {0})});
      });
    }
  }
}

}  // namespace
}  // namespace tenspan_test
