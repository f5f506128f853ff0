#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "linalg/sparse_matrices.hpp"

namespace tenspan_test {
namespace {

namespace ts = tenspan;
namespace la = tenspan::linalg;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Holds the pairs against the dense solver's values.
template <class T>
void check_eigsh(const ts::Tensor<T>& dense, int count, const la::EigshOptions& options) {
  const MatrixMaker maker(ts::dtype_of<T>, 0);
  std::vector<double> all;
  for (const Plain::Value value : plain(la::eigvalsh(dense)).values) all.push_back(value.real());
  const double scale = std::max(-all.front(), all.back());
  std::ranges::sort(all, {}, [&](double value) {
    if (options.sigma) return std::abs(value - *options.sigma);
    return options.which == la::Which::smallest ? value
                                                : (options.which == la::Which::largest ? -value : -std::abs(value));
  });
  std::sort(all.begin(), all.begin() + count);
  const auto found = la::eigsh(ts::to_csr(dense), count, options);
  const Plain vectors = plain(found.eigenvectors);
  for (int index = 0; index < count; ++index)
    EXPECT_NEAR(found.eigenvalues(index), all[index], 100 * maker.epsilon * scale);
  EXPECT_TRUE(maker.is_orthonormal(vectors));
  EXPECT_TRUE(maker.is_small(plain(dense) * vectors - vectors.with_columns_times(plain(found.eigenvalues)), scale,
                             vectors.rows));
}

template <class T>
void check_svds(const Plain& given, int count) {
  const MatrixMaker maker(ts::dtype_of<T>, 0);
  const auto dense = tensor_of<T>(given);
  const Plain all = plain(la::svdvals(dense));
  const double scale = all(0, 0).real();
  const auto [u, s, vh] = la::svds(ts::to_csr(dense), count);
  EXPECT_TRUE(maker.is_small(plain(s) - all.first(count, 1), scale, 20));
  EXPECT_TRUE(maker.is_orthonormal(plain(u)));
  EXPECT_TRUE(maker.is_orthonormal(plain(vh).adjoint()));
  EXPECT_TRUE(maker.is_small(given * plain(vh).adjoint() - plain(u).with_columns_times(plain(s)), scale, 100));
  EXPECT_TRUE(
      maker.is_small(given.adjoint() * plain(u) - plain(vh).adjoint().with_columns_times(plain(s)), scale, 100));
}

template <class T>
class Spectra : public testing::Test {
 protected:
  MatrixMaker maker{ts::dtype_of<T>, 6};
};
using SomeTypes = testing::Types<double, std::complex<float>>;
TYPED_TEST_SUITE(Spectra, SomeTypes, );

TYPED_TEST(Spectra, EigshFindsEachEndAndTheMiddle) {
  for (const int size : {1, 2, 5, 31, 70}) {
    const Plain half = scattered_entries(this->maker, size, size, 4);
    const auto a = tensor_of<TypeParam>(half + half.adjoint());
    const int count = std::min(size, 1 + this->maker.pick(5));
    SCOPED_TRACE(size);
    for (const la::Which which : {la::Which::largest_magnitude, la::Which::largest, la::Which::smallest})
      check_eigsh(a, count, {.which = which});
    check_eigsh(a, count, {.sigma = 0.3});
  }
}

TYPED_TEST(Spectra, SvdsFindsTheLargestOfAnyShapeRankAndScale) {
  check_svds<TypeParam>(scattered_entries(this->maker, 60, 45, 4), 4);
  check_svds<TypeParam>(scattered_entries(this->maker, 3, 50, 9), 3);
  check_svds<TypeParam>(scattered_entries(this->maker, 40, 40, 3).times(0x1p90), 2);
  check_svds<TypeParam>(this->maker.random(50, 2) * this->maker.random(2, 40), 4);
  check_svds<TypeParam>(Plain(30, 40), 2);
  std::vector<double> falling(40);
  for (std::size_t index = 0; index < falling.size(); ++index) falling[index] = std::pow(0.02, index);
  check_svds<TypeParam>(this->maker.with_values(falling, 50, 40), 7);
}

TEST(Eigsh, FindsEachCopyOfARepeatedValue) {
  EntryList copies{5 * 16};
  const EntryList one = grid_laplacian(4, 4, 0);
  for (int first = 0; first < copies.size; first += 16) {
    for (std::size_t entry = 0; entry < one.values.size(); ++entry)
      copies.add(first + one.rows[entry], first + one.columns[entry], one.values[entry]);
  }
  for (const auto& a : {ts::to_dense(copies.csr()), ts::to_dense(grid_laplacian(9, 9, 0).csr())}) {
    check_eigsh(a, 6, {.which = la::Which::smallest});
    check_eigsh(a, 6, {});
    check_eigsh(a, 6, {.sigma = 0});
    check_eigsh(a, 3, {.sigma = la::eigvalsh(a)(6)});
  }
  check_eigsh(ts::eye<double>(40), 4, {});
  check_eigsh(ts::zeros<double>({40, 40}), 4, {});
  check_eigsh(ts::zeros<double>({40, 40}), 2, {.sigma = 0});
}

TEST(Eigsh, ReturnsNoRoundingErrorsOfHugeEntriesAsValues) {
  const auto chain = [](double below) {
    return 2 * ts::eye<double>(60) - ts::eye<double>(60, 60, 1) + below * ts::eye<double>(60, 60, -1);
  };
  for (const double penalty : {1e16, 1e30}) {
    const auto held = chain(-1);
    held(0, 0) = held(59, 59) = penalty;
    EXPECT_THROW(la::eigsh(held, 3, {.which = la::Which::smallest}), ts::ConvergenceError);
    EXPECT_NEAR(la::eigsh(held, 3, {.sigma = 0}).eigenvalues(0), 2 - 2 * std::cos(std::acos(-1.0) / 59), 1e-12);
  }
  const auto lopsided = chain(-1.02);
  lopsided(0, 0) = 1e12;
  EXPECT_THROW(la::eigsh(lopsided, 3, {.sigma = 0}), ts::Error);
  EXPECT_NEAR(la::eigsh(ts::diag(ts::arange<double>(60)), 1, {.which = la::Which::smallest}).eigenvalues(0), 0, 1e-12);
}

TEST(Eigsh, TakesACallableWithAShape) {
  const auto weights = ts::arange<double>(50);
  const auto scale = [&](const auto& x) { return x * weights; };
  const la::LinearOperator<double> a({50, 50}, scale, scale);
  EXPECT_TRUE(ts::allclose(la::eigsh(a, 2).eigenvalues, ts::tensor<double>({2}, {48, 49})));
  EXPECT_TRUE(ts::allclose(la::svds(a, 2).s, ts::tensor<double>({2}, {49, 48})));
  EXPECT_EQ(la::eigsh(a, 0).eigenvectors.shape(), (ts::Shape{50, 0}));
  EXPECT_EQ(la::svds(a, 0).vh.shape(), (ts::Shape{0, 50}));
  EXPECT_THAT([&] { la::eigsh(a, 2, {.sigma = 1}); }, ThrowsMessage<ts::ValueError>(HasSubstr("needs a matrix")));
  EXPECT_THAT([&] { la::eigsh(la::LinearOperator<double>(scale), 2); },
              ThrowsMessage<ts::ValueError>(HasSubstr("shape")));
  EXPECT_THAT([&] { la::svds(la::LinearOperator<double>({50, 50}, scale, [](const auto& x) { return x; }), 2); },
              ThrowsMessage<ts::ValueError>(HasSubstr("not the adjoint")));
}

TEST(Eigsh, RefusesWhatItCannotDo) {
  const auto refused = [](const char* words) { return ThrowsMessage<ts::ValueError>(HasSubstr(words)); };
  EntryList entries = grid_laplacian(1, 200, 0);
  const auto a = entries.csr();
  EXPECT_THAT([&] { la::eigsh(a, 201); }, refused("cannot find 201"));
  EXPECT_THAT([&] { la::eigsh(a, 5, {.basis_size = 6}); }, refused("basis_size"));
  EXPECT_THAT([&] { la::eigsh(a, 1, {.sigma = NAN}); }, refused("sigma"));
  EXPECT_THAT([&] { la::eigsh(a, 1, {.which = la::Which::smallest, .sigma = 1}); }, refused("not both"));
  EXPECT_THAT([&] { la::eigsh(a, 2, {.max_iterations = 30}); },
              ThrowsMessage<ts::ConvergenceError>(HasSubstr("converge")));
  EXPECT_THAT([&] { la::svds(a * NAN, 2); }, ThrowsMessage<ts::LinalgError>(HasSubstr("NaN")));
  EXPECT_THROW(la::eigsh(ts::ones<double>({2, 3}), 1), ts::ShapeError);
  entries.add(3, 100, 0.01);
  EXPECT_THAT([&] { la::eigsh(entries.csr(), 2); }, refused("not symmetric"));
}

}  // namespace
}  // namespace tenspan_test
