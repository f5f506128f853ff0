#include <cmath>

#include "sparse/samples.hpp"
#include "support/plain_matrix.hpp"
#include "tenspan/linalg.hpp"

namespace tenspan_test {
namespace {

namespace la = ts::linalg;

template <class T>
using Options = la::IterativeOptions<T, Space>;
template <class T>
using Operator = la::LinearOperator<T, Space>;
template <class T>
using Solver = la::IterativeResult<T, Space> (*)(const Operator<T>&, const Tensor<T>&, const Options<T>&);

template <class T>
std::vector<Solver<T>> all_solvers() {
  return {
      [](const Operator<T>& a, const Tensor<T>& b, const Options<T>& options) { return la::cg(a, b, options); },
      [](const Operator<T>& a, const Tensor<T>& b, const Options<T>& options) { return la::bicgstab(a, b, options); },
      [](const Operator<T>& a, const Tensor<T>& b, const Options<T>& options) { return la::gmres(a, b, options); },
      [](const Operator<T>& a, const Tensor<T>& b, const Options<T>& options) { return la::lsqr(a, b, options); }};
}

template <class T>
Tensor<T> placed(const Plain& given) {
  return ts::to<Space>(given.columns == 1 ? tensor_of<T>(given).slice(ts::whole, 0) : tensor_of<T>(given));
}

/// Rows of uneven lengths, under a diagonal that outweighs them.
Plain scattered(MatrixMaker& maker, int size, bool is_hermitian) {
  Plain a(size, size);
  const Plain values = maker.random(2 * size, 1);
  for (const Plain::Value value : values.values) a(maker.pick(size), maker.pick(size)) = value;
  if (is_hermitian) a = a + a.adjoint();
  for (int row = 0; row < size; ++row) {
    a(row, row) = 1;
    for (int column = 0; column < size; ++column) a(row, row) += column == row ? 0 : std::abs(a(row, column));
  }
  return a;
}

/// The second differences of a line of points.
Plain chain(int size) {
  Plain a = Plain::identity(size).times(2);
  for (int row = 1; row < size; ++row) a(row, row - 1) = a(row - 1, row) = -1;
  return a;
}

template <class T>
testing::AssertionResult solves(const la::IterativeResult<T, Space>& result, const Plain& a, const Plain& b,
                                double rtol) {
  const double residual = (a * plain(result.solution) - b).norm() / b.norm();
  if (result.converged && residual <= 1.1 * rtol && std::abs(result.residual / b.norm() - residual) <= 0.1 * rtol)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the residual is " << residual << ", and said to be "
                                     << result.residual / b.norm();
}

template <class T>
void check_each_solver(int size, double rtol) {
  MatrixMaker maker(dtype_of<T>, 1);
  for (const Solver<T> solve : all_solvers<T>()) {
    const bool is_first = solve == all_solvers<T>().front();
    const Plain a = scattered(maker, size, is_first);
    const Plain b = maker.random(size, 1);
    EXPECT_TRUE(solves(solve(ts::to_csr(placed<T>(a)), placed<T>(b), {.rtol = rtol}), a, b, rtol));
  }
}

TEST(IterativeSolvers, MeetTheirTolerance) {
  check_each_solver<float>(is_device ? 21 : 163, 1e-5);
  check_each_solver<Complex128>(is_device ? 7 : 37, 1e-11);
}

class SmallSystem : public testing::Test {
 protected:
  /// A test that is skipped for lack of a device is still constructed.
  void SetUp() override {
    dense = placed<float>(a);
    sparse = ts::to_csr(dense);
    side = placed<float>(b);
  }

  MatrixMaker maker{DType::float32, 2};
  const Plain a = scattered(maker, 9, true);
  const Plain b = maker.random(9, 1);
  Tensor<float> dense;
  ts::Tensor<float, Csr> sparse;
  Tensor<float> side;
};

TEST_F(SmallSystem, MayBeAnyLayoutOrACallable) {
  const auto returning = [&](const auto& x) { return ts::matmul(sparse, x); };
  const auto writing = [&](const auto& x, const auto& y) { ts::matmul(sparse, x, ts::into(y)); };
  const Tensor<float> spread = ts::to<Space>(tensor_of<float>(b * Plain::identity(3).first(1, 3))).slice(ts::whole, 0);
  EXPECT_TRUE(solves(la::cg(sparse.transpose(), spread), a, b, 1e-5));
  EXPECT_TRUE(solves(la::cg(ts::to_coo(sparse), side), a, b, 1e-5));
  EXPECT_TRUE(solves(la::cg(returning, side), a, b, 1e-5));
  EXPECT_TRUE(solves(la::cg(writing, side, {.preconditioner = la::Jacobi(dense)}), a, b, 1e-5));
  EXPECT_TRUE(solves(la::lsqr(dense, side), a, b, 1e-5));
  EXPECT_TRUE(solves(la::lsqr(Operator<float>({9, 9}, returning, writing), side), a, b, 1e-5));
}

TEST_F(SmallSystem, MayHaveAnyScale) {
  for (const Solver<float> solve : all_solvers<float>()) {
    for (const double scale : {0x1p-100, 0x1p100}) {
      EXPECT_TRUE(solves(solve(sparse, placed<float>(b.times(scale)), {}), a, b.times(scale), 1e-5));
      EXPECT_TRUE(solves(solve(placed<float>(a.times(scale)), side, {}), a.times(scale), b, 1e-5));
    }
  }
}

TEST_F(SmallSystem, NeedsNoStepFromZeroOrFromTheSolution) {
  const Tensor<float> nothing = placed<float>(Plain(9, 1));
  const Tensor<float> solution = la::cg(sparse, side).solution;
  for (const Solver<float> solve : all_solvers<float>()) {
    EXPECT_EQ(plain(solve(sparse, nothing, {.guess = side}).solution).norm(), 0);
    EXPECT_EQ(solve(sparse, side, {.guess = solution}).iterations, 0);
    EXPECT_EQ(solve(sparse, side, {.atol = 100}).iterations, 0);
    EXPECT_EQ(solve(ts::Tensor<float, Csr>(), make<float>({0}, {}), {}).solution.size(), 0);
  }
}

TEST_F(SmallSystem, ReportsEachStepToTheCallback) {
  for (const Solver<float> solve : all_solvers<float>()) {
    int64_t calls = 0;
    const auto watch = [&](const la::SolverProgress<float, Space>& progress) {
      EXPECT_EQ(progress.iteration, ++calls);
      EXPECT_NEAR(progress.residual, (a * plain(progress.solution()) - b).norm(), 1e-5);
    };
    const int64_t iterations =
        solve(sparse, side, {.rtol = 1e-3, .restart = 2, .guess = side, .callback = watch}).iterations;
    EXPECT_EQ(calls, iterations);
    EXPECT_GT(calls, 1);
  }
}

TEST_F(SmallSystem, ThrowsWithTheLastIterateUnlessAskedNotTo) {
  for (const Solver<float> solve : all_solvers<float>()) {
    const auto quiet = solve(sparse, side, {.max_iterations = 2, .throws = false});
    EXPECT_TRUE(!quiet.converged && quiet.iterations == 2 && quiet.reason == la::StopReason::iteration_limit);
    try {
      solve(sparse, side, {.max_iterations = 2});
      ADD_FAILURE() << "it did not throw";
    } catch (const ts::ConvergenceError& error) {
      const Plain iterate = plain(error.iterate().as<float, ts::Dense<Space>>());
      EXPECT_EQ((iterate - plain(quiet.solution)).norm(), 0);
      EXPECT_NEAR(error.residual(), (a * iterate - b).norm(), 1e-5);
      EXPECT_EQ(error.iterations(), 2);
    }
  }
}

TEST_F(SmallSystem, SaysWhyItCannotConverge) {
  Plain spoilt = a;
  spoilt(3, 3) = NAN;
  for (const Solver<float> solve : all_solvers<float>()) {
    EXPECT_ERROR(ConvergenceError, solve(placed<float>(spoilt), side, {}), "converge", "NaN");
    EXPECT_ERROR(ConvergenceError, solve(sparse, placed<float>(b.times(INFINITY)), {}), "infinity");
  }
  EXPECT_ERROR(ConvergenceError, la::cg(sparse, side, {.rtol = 1e-12, .max_iterations = 9999}), "stopped falling");
  EXPECT_ERROR(ConvergenceError, la::cg(placed<float>(a.times(-1)), side), "not positive definite");
  EXPECT_ERROR(ConvergenceError, la::gmres(placed<float>(Plain(9, 9)), side), "stopped falling");
  EXPECT_ERROR(ConvergenceError, la::bicgstab(placed<float>(Plain(9, 9)), side), "stopped falling");
}

TEST_F(SmallSystem, RefusesWhatDoesNotFit) {
  const Tensor<float> shorter = side.slice(ts::range(0, 4));
  const Tensor<float> wide = dense.slice(ts::range(0, 4));
  EXPECT_ERROR(ShapeError, la::cg(sparse, shorter), "cg", "(9, 9)", "(4,)");
  EXPECT_ERROR(ShapeError, la::cg(sparse, dense), "must be a vector");
  EXPECT_ERROR(ShapeError, la::gmres(wide, shorter), "gmres", "not square");
  EXPECT_ERROR(ShapeError, la::cg(side, side), "not a matrix");
  EXPECT_ERROR(ShapeError, la::cg(sparse, side, {.guess = shorter}), "guess");
  EXPECT_ERROR(ShapeError, la::cg(sparse, side, {.preconditioner = wide}), "preconditioner");
  EXPECT_ERROR(ShapeError, la::cg([&](const auto& /*x*/) { return side.slice(ts::range(0, 4)); }, side), "callable",
               "(4,)");
  EXPECT_ERROR(ValueError, la::cg(sparse, side, {.rtol = NAN}), "rtol");
  EXPECT_ERROR(ValueError, la::cg(sparse, side, {.max_iterations = -1}), "max_iterations");
  EXPECT_ERROR(ValueError, la::cg(sparse, side, {.damp = 1}), "only lsqr");
  EXPECT_ERROR(ValueError, la::gmres(sparse, side, {.restart = 0}), "restart");
  EXPECT_ERROR(ValueError, la::lsqr([](const auto& x) { return x; }, side), "adjoint");
  EXPECT_ERROR(ValueError, la::cg(Operator<float>(), side), "empty");
}

TEST(IterativeSolvers, GetPastAResidualThatIsOrthogonalToItsImage) {
  Plain turn(2, 2);
  turn(0, 1) = 1;
  turn(1, 0) = -1;
  const Plain b = Plain::identity(2).first(2, 1);
  EXPECT_TRUE(solves(la::bicgstab(placed<float>(turn), placed<float>(b)), turn, b, 1e-5));
  EXPECT_TRUE(solves(la::gmres(placed<float>(turn), placed<float>(b)), turn, b, 1e-5));
}

TEST(Lsqr, SolvesTheNormalEquationsWithAnyDampingGuessAndPreconditioner) {
  MatrixMaker maker(DType::complex128, 3);
  const Plain a = maker.random(11, 4);
  const Plain b = maker.random(11, 1);
  const auto sparse = ts::to_csr(placed<Complex128>(a));
  const Operator<Complex128> scaling = la::Jacobi(placed<Complex128>(a.adjoint() * a));
  for (const double damp : {0.0, 0.75}) {
    for (const Operator<Complex128>& preconditioner : {Operator<Complex128>(), scaling}) {
      const auto guess = placed<Complex128>(maker.random(4, 1));
      const Plain x = plain(la::lsqr(sparse, placed<Complex128>(b),
                                     {.rtol = 1e-12, .damp = damp, .guess = guess, .preconditioner = preconditioner})
                                .solution);
      EXPECT_LT((a.adjoint() * (b - a * x) - x.times(damp * damp)).norm(), 1e-10);
    }
  }
  const Plain shortest = a * maker.random(4, 1);
  const auto found =
      la::lsqr(placed<Complex128>(a.adjoint()), placed<Complex128>(a.adjoint() * shortest), {.rtol = 1e-12});
  EXPECT_LT((plain(found.solution) - shortest).norm(), 1e-10);
}

TEST(Lsqr, AcceptsAFitThatOnlyRoundingSpoils) {
  MatrixMaker maker(DType::float32, 4);
  const Plain a = maker.random(12, 4);
  const Plain x = maker.random(4, 1);
  const auto found = la::lsqr(placed<float>(a), placed<float>(a * x + maker.random(12, 1).times(1e-4)));
  EXPECT_LT((plain(found.solution) - x).norm(), 1e-3);
}

TEST(Preconditioners, AreExactWhereTheyDropNothing) {
  const Plain a = chain(12);
  const Plain b = MatrixMaker(DType::float32, 4).random(12, 1);
  const auto sparse = ts::to_csr(placed<float>(a));
  const auto side = placed<float>(b);
  EXPECT_EQ(la::cg(sparse, side, {.preconditioner = la::IncompleteCholesky(sparse)}).iterations, 1);
  EXPECT_EQ(la::bicgstab(sparse, side, {.preconditioner = la::IncompleteLu(sparse)}).iterations, 1);
  EXPECT_EQ(la::gmres(sparse, side, {.preconditioner = la::IncompleteLu(sparse)}).iterations, 1);
  EXPECT_EQ((plain(la::Jacobi(sparse).solve(placed<float>(a))) - a.times(0.5)).norm(), 0);
  EXPECT_EQ(la::IncompleteCholesky(sparse).nnz(), 23);
}

TEST(Preconditioners, ShiftABadPivotAndRefuseABadMatrix) {
  // Kershaw's matrix is definite, but its incomplete factor has a negative pivot.
  const auto kershaw = ts::to_csr(make<float>({4, 4}, {3, -2, 0, 2, -2, 3, -2, 0, 0, -2, 3, -2, 2, 0, -2, 3}));
  const auto swap = ts::to_csr(make<float>({2, 2}, {0, 1, 1, 0}));
  EXPECT_TRUE(
      la::cg(kershaw, make<float>({4}, {1, 2, 3, 4}), {.preconditioner = la::IncompleteCholesky(kershaw)}).converged);
  EXPECT_TRUE(la::gmres(swap, make<float>({2}, {1, 2}), {.preconditioner = la::IncompleteLu(swap)}).converged);
  EXPECT_ERROR(LinalgError, la::Jacobi{swap}, "zero in row 0");
  EXPECT_ERROR(LinalgError, la::Jacobi{make<float>({1, 1}, {NAN})}, "NaN");
  EXPECT_ERROR(LinalgError, la::IncompleteCholesky{swap}, "not positive definite");
  EXPECT_ERROR(LinalgError, la::IncompleteLu{ts::to_csr(make<float>({2, 2}, {1, 1, 0, 0}))}, "singular");
}

}  // namespace
}  // namespace tenspan_test
