// sample docs/solvers.md 1

void solvers(ts::Tensor<double, ts::Csr<>> a, ts::Tensor<double> b, ts::Tensor<double> x) {
  // sample docs/solvers.md 2
  // sample docs/solvers.md 3
  // sample docs/solvers.md 4
  // sample docs/solvers.md 5
  // sample docs/solvers.md 6
}
