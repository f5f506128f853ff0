#include <cmath>

#include "support/plain_matrix.hpp"
#include "tenspan/linalg.hpp"

namespace tenspan_test {
namespace {

namespace ts = tenspan;
namespace la = tenspan::linalg;

template <class T>
class Exponential : public testing::Test {};
TYPED_TEST_SUITE(Exponential, FactorableTypes, );

TYPED_TEST(Exponential, OfANormalMatrixIsThatOfItsEigenvalues) {
  MatrixMaker maker(ts::dtype_of<TypeParam>, 4);
  for (const std::int64_t size : {1, 2, 5, 40}) {
    for (const double scale : {0.0, 0.005, 0.1, 0.6, 1.5, 4.0, 30.0}) {
      Plain turn = maker.with_values(std::vector<double>(size, 1), size, size);
      // One of Newton's steps makes it unitary to the last place.
      turn = turn.times(1.5) - (turn * turn.adjoint() * turn).times(0.5);
      const Plain values = maker.random(size, 1).times(scale);
      Plain exponentials = values;
      for (Plain::Value& value : exponentials.values) value = std::exp(value);
      const Plain found =
          plain(la::expm(tensor_of<TypeParam>(turn.with_columns_times(values) * turn.adjoint(), maker.pick(3))));
      EXPECT_TRUE(maker.is_small(found - turn.with_columns_times(exponentials) * turn.adjoint(),
                                 (1 + scale) * exponentials.norm(), size))
          << size << " " << scale;
    }
  }
}

TEST(Exponential, HardCases) {
  const ts::Tolerance tight{.rtol = 1e-13, .atol = 0};
  const double e = std::exp(1.0);
  // A norm far above the eigenvalues, which must not decide the scaling.
  EXPECT_TRUE(ts::allclose(la::expm(ts::tensor<double>({{1, 1e17}, {0, -1}})),
                           ts::tensor<double>({{e, 1e17 * std::sinh(1.0)}, {0, 1 / e}}), tight));
  EXPECT_TRUE(ts::allclose(la::expm(ts::tensor<double>({{-1e10, 0}, {1, 1}})),
                           ts::tensor<double>({{0, 0}, {e / (1e10 + 1), e}}), tight));
  EXPECT_TRUE(ts::allclose(la::expm(ts::tensor<double>({{0, 1e3, 0}, {0, 0, 1e3}, {0, 0, 0}})),
                           ts::tensor<double>({{1, 1e3, 5e5}, {0, 1, 1e3}, {0, 0, 1}}), tight));
  EXPECT_TRUE(ts::allclose(
      la::expm(ts::tensor<double>({{0, 1e12}, {-1e-12, 0}})),
      ts::tensor<double>({{std::cos(1.0), 1e12 * std::sin(1.0)}, {-1e-12 * std::sin(1.0), std::cos(1.0)}}), tight));
  const auto moler = la::expm(ts::tensor<double>({{-49, 24}, {-64, 31}}));
  EXPECT_NEAR(moler(0, 0), 3 * std::exp(-17.0) - 2 / e, 1e-12);
  EXPECT_TRUE(ts::all(la::expm(ts::tensor<double>({{-1e300, 1}, {1, -1e300}})) == 0).item());
}

TEST(MatrixPower, MultipliesOrInverts) {
  const auto fibonacci = ts::tensor<std::int64_t>({{1, 1}, {1, 0}});
  std::int64_t earlier = 0;
  for (std::int64_t exponent = 0, later = 1; exponent < 40; ++exponent, earlier = std::exchange(later, later + earlier))
    EXPECT_EQ(la::matrix_power(fibonacci, exponent)(0, 1), earlier);
  EXPECT_NE(la::matrix_power(fibonacci, 1).data(), fibonacci.data());
  EXPECT_TRUE(
      ts::allclose(la::matrix_power(ts::astype<double>(fibonacci), -3), ts::tensor<double>({{-1, 2}, {2, -3}})));
  EXPECT_TRUE(ts::array_equal(la::matrix_power(ts::eye<double>(2), INT64_MIN), ts::eye<double>(2)));
  EXPECT_THROW(la::matrix_power(fibonacci, -1), ts::ValueError);
  EXPECT_THROW(la::matrix_power(ts::ones<double>({2, 2}), -1), ts::LinalgError);
}

TEST(MatrixNorm, EachOrderHasNumPysValue) {
  const auto a = ts::tensor<double>({{1, 0, -1}, {0, 1, 0}, {1, 0, 1}});
  const auto b = ts::arange<double>(-4, 5).view({3, 3});
  const struct {
    la::MatrixOrder order;
    double norm;
    double condition;
  } cases[] = {{"fro", 7.745966692414834, 3.1622776601683795},
               {"nuc", 9.797958971132712, 9.242640687119286},
               {INFINITY, 9, 2},
               {-INFINITY, 2, 1},
               {1, 7, 2},
               {-1, 6, 1},
               {ts::ord(2), 7.348469228349534, 1.4142135623730951},
               {-2, 0, 0.7071067811865475}};
  for (const auto& [order, norm, condition] : cases) {
    EXPECT_NEAR(la::matrix_norm(ts::stack({a, b}), order)(1), norm, 1e-14);
    EXPECT_NEAR(la::cond(ts::stack({a, b}), order)(0), condition, 1e-14);
    EXPECT_EQ(la::cond(ts::zeros<double>({2, 2}), order).item(), INFINITY);
  }
  EXPECT_NEAR(la::matrix_norm(b).item(), 7.745966692414834, 1e-14);
  EXPECT_EQ(la::matrix_norm(ts::empty<double>({0, 2}), 2).item(), 0);
  EXPECT_THROW(la::matrix_norm(b, 3), ts::ValueError);
  EXPECT_THROW(la::matrix_norm(b, "max"), ts::ValueError);
  EXPECT_THROW(la::cond(ts::ones<double>({2, 3}), 1), ts::ShapeError);
}

TEST(Destinations, NeedNoOptionsBeforeThem) {
  const auto a = ts::tensor<double>({{4, 0}, {0, 16}});
  const auto matrix = ts::zeros<double>({2, 2});
  const auto vector = ts::zeros<double>({2});
  const auto rank = ts::zeros<std::int64_t>({});
  la::cholesky(a, ts::into(matrix));
  EXPECT_TRUE(ts::array_equal(matrix, ts::sqrt(a)));
  la::pinv(a, ts::into(matrix));
  EXPECT_TRUE(ts::allclose(matrix, la::inv(a)));
  la::eigvalsh(a, ts::into(vector));
  EXPECT_TRUE(ts::array_equal(vector, a.diagonal()));
  la::solve_triangular(a, a.diagonal(), ts::into(vector));
  la::cond(a, ts::into(vector.slice(0)));
  EXPECT_EQ(ts::to_vector(vector), (std::vector<double>{4, 1}));
  la::matrix_rank(a, ts::into(rank));
  EXPECT_EQ(rank.item(), 2);
}

}  // namespace
}  // namespace tenspan_test
