// Matrices that are large enough for threads, and so too slow for a build that is not optimised.

#include <vector>

#include "support/plain_matrix.hpp"
#include "tenspan/linalg.hpp"

namespace tenspan_test {
namespace {

namespace ts = tenspan;
namespace la = tenspan::linalg;

TEST(LinearAlgebra, ResultsDoNotDependOnTheThreads) {
  MatrixMaker maker(ts::DType::float32, 5);
  const auto large = tensor_of<float>(maker.random(1100, 1100));
  const auto square = large.slice(ts::range(0, 600), ts::range(0, 600));
  const auto definite = ts::matmul(square, square.transpose()) + ts::eye<float>(600);
  const auto run = [&](std::int64_t threads) {
    const auto before = ts::set_executor(nullptr);
    ts::set_num_threads(threads);
    std::vector results{la::inv(square),
                        la::cholesky(definite),
                        la::qr(square).q,
                        la::svd(square).u,
                        la::eigh(large).eigenvectors,
                        la::svd(large.view({-1, 10})).u,
                        la::try_inv(large.view({-1, 5, 5})).result,
                        ts::real(la::eig(square.slice(ts::range(0, 200), ts::range(0, 200))).eigenvectors)};
    ts::set_executor(before);
    return results;
  };
  const auto alone = run(1);
  const auto shared = run(3);
  for (std::size_t index = 0; index < alone.size(); ++index)
    EXPECT_TRUE(ts::allclose(alone[index], shared[index], {0, 0, true})) << index;
  // These sizes take the paths for large matrices, which the other tests are too small for.
  const ts::Tolerance close{.atol = 2e-3};
  EXPECT_TRUE(ts::allclose(ts::matmul(square, alone[0]), ts::eye<float>(600), {.atol = 0.02}));
  EXPECT_TRUE(ts::allclose(ts::matmul(alone[1], alone[1].transpose()), definite, close));
  EXPECT_TRUE(ts::allclose(ts::tril(ts::matmul(alone[2].transpose(), square), -1), 0, close));
  const auto symmetric = ts::tril(large) + ts::tril(large, -1).transpose();
  EXPECT_TRUE(ts::allclose(ts::matmul(symmetric, alone[4]), alone[4] * la::eigvalsh(large), close));
}

}  // namespace
}  // namespace tenspan_test
