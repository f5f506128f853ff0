#include <gmock/gmock.h>

#include <cmath>

#include "linalg/sparse_matrices.hpp"

namespace tenspan_test {
namespace {

namespace ts = tenspan;
namespace la = tenspan::linalg;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class T>
class SparseFactors : public testing::Test {
 protected:
  Plain definite(int size, int each) {
    const Plain half = scattered_entries(maker, size, size, each);
    const Plain a = half + half.adjoint();
    return plain(tensor_of<T>(a + Plain::identity(size).times(1 + a.norm())));
  }

  /// Solves for a vector, and for a matrix that is any view.
  void check(const Plain& a, const auto& factors) {
    for (const int columns : {1, 3}) {
      const ts::Tensor<T> b = tensor_of<T>(maker.random(a.rows, columns), maker.pick(3));
      const Plain x = plain(factors.solve(columns == 1 ? b.slice(ts::whole, 0) : b));
      EXPECT_TRUE(maker.is_small(a * x - plain(b), a.norm() * x.norm(), 4)) << "size " << a.rows;
    }
  }

  MatrixMaker maker{ts::dtype_of<T>, 5};
};
using SomeTypes = testing::Types<double, std::complex<float>>;
TYPED_TEST_SUITE(SparseFactors, SomeTypes, );

TYPED_TEST(SparseFactors, CholeskyTakesEitherTriangleOrBoth) {
  for (const int size : {1, 2, 3, 5, 9, 17, 40, 90, 150}) {
    for (const int each : {0, 1, 2, 9}) {
      Plain a = this->definite(size, each);
      Plain half = a;
      for (int row = 0; row < size; ++row) std::fill_n(&half(row, 0), row, 0);
      const Plain choices[] = {a, half, half.adjoint()};
      this->check(a, la::SparseCholesky(ts::to_csr(tensor_of<TypeParam>(choices[this->maker.pick(3)]))));
    }
  }
}

TYPED_TEST(SparseFactors, LuTakesAnyPatternAndDiagonal) {
  for (const int size : {1, 2, 3, 5, 9, 17, 40, 90, 150}) {
    for (const int each : {0, 1, 2, 9}) {
      Plain a = scattered_entries(this->maker, size, size, each);
      if (this->maker.pick(2) == 0) a = a + a.adjoint();
      const int offset = this->maker.pick(2) * this->maker.pick(size);
      for (int row = 0; row < size; ++row) a(row, (row + offset) % size) += 2.5;
      this->check(plain(tensor_of<TypeParam>(a)), la::SparseLu(ts::to_csr(tensor_of<TypeParam>(a))));
    }
  }
}

/// Factors a matrix, and returns the largest error in a solution that is known.
template <template <class> class Factors>
double error_in_solving(const auto& a, std::int64_t most_entries) {
  const auto x = ts::linspace<double>(1, 2, a.extent(0));
  const Factors<double> factors(a);
  EXPECT_LE(factors.nnz(), most_entries);
  return ts::max(ts::abs(factors.solve(ts::matmul(a, x)) - x)).item();
}

TEST(SparseOrders, KeepTheFactorsOfAGridSparse) {
  // In its own order, the factor would have 125,000 entries.
  const auto a = grid_laplacian(50, 50, 0.01).coo();
  EXPECT_LT(error_in_solving<la::SparseCholesky>(a, 42'000), 1e-11);
  EXPECT_LT(error_in_solving<la::SparseLu>(a, 80'000), 1e-11);
}

TEST(SparseOrders, PutCrowdedRowsLast) {
  constexpr int size = 2000;
  EntryList star = grid_laplacian(1, size, 1);
  EntryList turned = star;
  for (int point = 1; point < size; ++point) {
    star.join(0, point);
    turned.add(7, point, 5 + std::sin(point));
  }
  for (int& row : turned.rows) row = (row * 7 + 3) % size;
  EXPECT_LT(error_in_solving<la::SparseCholesky>(star.csr(), 4 * size), 1e-10);
  EXPECT_LT(error_in_solving<la::SparseLu>(turned.csr(), 6 * size), 1e-10);
  EXPECT_LT(
      la::cg(star.csr(), ts::ones<double>({size}), {.preconditioner = la::IncompleteCholesky(star.csr())}).iterations,
      9);
}

TEST(SparseCholesky, FactorsABlockThatIsTooLargeForOneLoop) {
  constexpr int size = 400;
  EntryList entries = grid_laplacian(1, size, 1);
  for (int row = 0; row < 340; ++row) {
    for (int column = 0; column < row; column += 1 + row % 2) entries.join(row, column, 0.01);
  }
  EXPECT_LT(error_in_solving<la::SparseCholesky>(entries.csr(), size * size / 2), 1e-12);
}

TEST(SparseCholesky, ReusesAnAnalysisWhereTheEntriesFit) {
  EntryList entries = grid_laplacian(9, 9, 1);
  const auto a = entries.csr();
  const la::CholeskyAnalysis analysis(a * 0);
  const la::SparseCholesky first(a, analysis);
  const auto b = ts::linspace<double>(1, 2, 81);
  EXPECT_EQ(analysis.nnz(), la::SparseCholesky(a).nnz());
  EXPECT_TRUE(ts::allclose(la::SparseCholesky(a * 3, first.analysis()).solve(b * 3), first.solve(b)));
  EXPECT_TRUE(ts::allclose(la::SparseCholesky(ts::eye<double>(81), analysis).solve(b), b));
  entries.join(0, 80);
  EXPECT_THAT([&] { la::SparseCholesky(entries.csr(), analysis); },
              ThrowsMessage<ts::ValueError>(HasSubstr("no room")));
  EXPECT_THROW(la::SparseCholesky(ts::eye<double>(3), analysis), ts::ShapeError);
}

TEST(SparseCholesky, TakesStoredZerosForNoEntries) {
  EntryList entries{3, {0, 1, 2, 1, 0, 0}, {0, 1, 2, 0, 1, 2}, {4, 2, 1, 2, 0, 0}};
  const auto b = ts::tensor<double>({3}, {8, 6, 3});
  EXPECT_TRUE(ts::allclose(la::SparseCholesky(entries.csr()).solve(b), ts::tensor<double>({3}, {1, 2, 3})));
  entries.add(0, 1, 2);
  EXPECT_TRUE(ts::allclose(la::SparseCholesky(entries.csr()).solve(b), ts::tensor<double>({3}, {1, 2, 3})));
}

TEST(SparseFactorisations, MakeUpForUnits) {
  EntryList both = grid_laplacian(8, 8, 0.1);
  EntryList apart = both;
  const auto unit = [](int index) { return std::pow(10.0, 40 * std::sin(index * index)); };
  for (std::size_t entry = 0; entry < both.values.size(); ++entry) {
    both.values[entry] *= unit(both.rows[entry]) * unit(both.columns[entry]);
    apart.values[entry] *= unit(apart.rows[entry] + 64) * unit(apart.columns[entry]);
  }
  const auto x = ts::empty<double>({64});
  for (int index = 0; index < 64; ++index) x(index) = 1 / unit(index);
  EXPECT_TRUE(
      ts::allclose(la::SparseCholesky(both.csr()).solve(ts::matmul(both.csr(), x)) / x, ts::ones<double>({64})));
  EXPECT_TRUE(ts::allclose(la::SparseLu(apart.csr()).solve(ts::matmul(apart.csr(), x)) / x, ts::ones<double>({64})));
}

TEST(SparseFactorisations, RefuseBadMatrices) {
  const auto refused = [](const char* words) { return ThrowsMessage<ts::LinalgError>(HasSubstr(words)); };
  for (const int side : {1, 2, 7, 20, 33}) {
    const auto floating = grid_laplacian(side, side + 1, 0).csr() * 0.3;
    EXPECT_THROW(la::SparseCholesky{floating}, ts::LinalgError) << side;
    EXPECT_THAT([&] { la::SparseLu{floating}; }, refused("singular")) << side;
  }
  const auto spoilt = grid_laplacian(3, 3, NAN).csr();
  EXPECT_THAT([&] { la::SparseCholesky{spoilt}; }, refused("NaN"));
  EXPECT_THAT([&] { la::SparseLu{spoilt}; }, refused("NaN"));
  EXPECT_THAT([] { la::SparseCholesky{grid_laplacian(3, 3, -1).csr()}; }, refused("not positive definite"));
  EXPECT_THAT([] { la::SparseLu{ts::tensor<double>({{1, 0}, {1, 0}})}; }, refused("singular"));
  EXPECT_THAT([] { la::SparseCholesky{ts::tensor<double>({{4, 1}, {2, 3}})}; },
              ThrowsMessage<ts::ValueError>(HasSubstr("not symmetric, as its elements (1, 0) and (0, 1)")));
  EXPECT_THROW(la::SparseLu{ts::ones<double>({2, 3})}, ts::ShapeError);
}

TEST(SparseFactorisations, TakeEmptyOperandsAndGivenOutputs) {
  const ts::Tensor<double, ts::Csr<>> none;
  EXPECT_EQ(la::SparseCholesky(none).solve(ts::empty<double>({0})).shape(), ts::Shape{0});
  EXPECT_EQ(la::SparseLu(none).solve(ts::empty<double>({0, 2})).shape(), (ts::Shape{0, 2}));
  const la::SparseLu factors(ts::eye<double>(3) * 2);
  const auto b = ts::ones<double>({3, 2});
  factors.solve(b, ts::into(b));
  EXPECT_TRUE(ts::array_equal(b, ts::full<double>({3, 2}, 0.5)));
  EXPECT_EQ(factors.solve(ts::empty<double>({3, 0})).shape(), (ts::Shape{3, 0}));
  EXPECT_THROW(factors.solve(ts::ones<double>({4})), ts::ShapeError);
}

}  // namespace
}  // namespace tenspan_test
