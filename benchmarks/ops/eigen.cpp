#include <Eigen/Core>
#include <array>
#include <unsupported/Eigen/CXX11/Tensor>
#include <unsupported/Eigen/SpecialFunctions>

#include "support/contender.hpp"

namespace bench {
namespace {

using Eigen::Dynamic;
using Eigen::Index;

template <class T = float>
using Matrix = Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor>;

template <class T = float>
auto flat(const Buffer& buffer) {
  return Eigen::Map<Eigen::Array<T, 1, Dynamic>, Eigen::Aligned64>(buffer.data<T>(), buffer.size());
}

template <class T = float>
auto matrix(const Buffer& buffer) {
  return Eigen::Map<Matrix<T>, Eigen::Aligned64>(buffer.data<T>(), buffer.extent(0), buffer.extent(1));
}

template <int Rank>
auto tensor(const Buffer& buffer) {
  std::array<Index, Rank> shape{};
  std::ranges::copy(buffer.shape(), shape.begin());
  return Eigen::TensorMap<Eigen::Tensor<float, Rank, Eigen::RowMajor>, Eigen::Aligned>(buffer.data(), shape);
}

/// Makes a form of `call(input, output)`, given how to view each.
template <class Input, class Output, class Call>
auto unary(Input input, Output output, Call call) {
  return [=](const Problem& problem) {
    return timed([=, a = input(problem.inputs[0]), y = output(problem.output)]() mutable { call(a, y); });
  };
}

template <class Call>
auto elementwise(Call call) {
  return unary(flat<>, flat<>, call);
}

template <class Call>
auto reduction(Call call) {
  return unary(matrix<>, flat<>, call);
}

Trial add_new(const Problem& problem) {
  const Eigen::ArrayXf a = flat(problem.inputs[0]), b = flat(problem.inputs[1]);
  return timed_new(problem, [=]() -> Eigen::ArrayXf { return a + b; });
}

Trial multiply_add_new(const Problem& problem) {
  const auto a = flat(problem.inputs[0]), b = flat(problem.inputs[1]), c = flat(problem.inputs[2]);
  return timed_new(problem, [=]() -> Eigen::Array<float, 1, Dynamic> { return a * b + c; });
}

Trial multiply_add(const Problem& problem) {
  const auto a = flat(problem.inputs[0]), b = flat(problem.inputs[1]), c = flat(problem.inputs[2]);
  return timed([=, y = flat(problem.output)]() mutable { y = a * b + c; });
}

template <int Width>
Trial add_row(const Problem& problem) {
  using Rows = Eigen::Map<Eigen::Array<float, Dynamic, Width, Eigen::RowMajor>, Eigen::Aligned64>;
  const Index rows = problem.output.extent(0), columns = problem.output.extent(1);
  if (Width != Dynamic && Width != columns) return {};
  const Rows a(problem.inputs[0].data(), rows, columns);
  const Eigen::Array<float, 1, Width> b = flat(problem.inputs[1]);
  return timed([=, y = Rows(problem.output.data(), rows, columns)]() mutable { y = a.rowwise() + b; });
}

constexpr auto add_up_rows = [](auto& a, auto& y) {
  y.setZero();
  for (const auto& row : a.rowwise()) y += row.array();
};

constexpr auto argmax = [](auto& a, auto& y) {
  for (Index row = 0; row < a.rows(); ++row) a.row(row).maxCoeff(&y[row]);
};

constexpr auto softmax = [](auto& a, auto& y) {
  for (Index row = 0; row < a.rows(); ++row) {
    y.row(row) = (a.row(row).array() - a.row(row).maxCoeff()).exp();
    y.row(row) *= 1 / y.row(row).sum();
  }
};

constexpr auto transpose_each_image = [](auto& a, auto& y) {
  const Index pixels = a.dimension(1) * a.dimension(2), channels = a.dimension(3);
  for (Index offset = 0; offset < a.size(); offset += pixels * channels) {
    Matrix<>::Map(y.data() + offset, channels, pixels) = Matrix<>::Map(a.data() + offset, pixels, channels).transpose();
  }
};

template <class T>
Trial matmul(const Problem& problem) {
  const auto a = matrix<T>(problem.inputs[0]), b = matrix<T>(problem.inputs[1]);
  return timed([=, y = matrix<T>(problem.output)]() mutable { y.noalias() = a * b; });
}

Trial matrix_vector(const Problem& problem) {
  const auto a = matrix(problem.inputs[0]);
  const auto b = Eigen::VectorXf::MapAligned(problem.inputs[1].data(), a.cols());
  return timed(
      [=, y = Eigen::VectorXf::MapAligned(problem.output.data(), a.rows())]() mutable { y.noalias() = a * b; });
}

const std::vector<Form> forms{
    {"add_new", add_new},
    {"exp", elementwise([](auto& a, auto& y) { y = a.exp(); })},
    {"tanh", elementwise([](auto& a, auto& y) { y = a.tanh(); })},
    {"log", elementwise([](auto& a, auto& y) { y = a.log(); })},
    {"sigmoid", elementwise([](auto& a, auto& y) { y = a.logistic(); })},
    {"erf", elementwise([](auto& a, auto& y) { y = a.erf(); })},
    {"multiply_add_new", multiply_add_new},
    {"multiply_add", multiply_add},
    {"add_row", add_row<Dynamic>},
    {"add_row", add_row<3>, "fixed width"},
    {"sum_axis_0", reduction([](auto& a, auto& y) { y = a.colwise().sum(); })},
    {"sum_axis_0", reduction(add_up_rows), "row by row"},
    {"sum_axis_1", reduction([](auto& a, auto& y) { y = a.rowwise().sum(); })},
    {"sum_all", elementwise([](auto& a, auto& y) { y[0] = a.sum(); })},
    {"max_axis_1", reduction([](auto& a, auto& y) { y = a.rowwise().maxCoeff(); })},
    {"argmax_axis_1", unary(matrix<>, flat<std::int64_t>, argmax)},
    {"transpose", unary(matrix<>, matrix<>, [](auto& a, auto& y) { y = a.transpose(); })},
    {"transpose", unary(tensor<2>, tensor<2>, [](auto& a, auto& y) { y = a.shuffle(std::array{1, 0}); }), "Tensor"},
    {"channels_first", unary(tensor<4>, tensor<4>, transpose_each_image)},
    {"channels_first", unary(tensor<4>, tensor<4>, [](auto& a, auto& y) { y = a.shuffle(std::array{0, 3, 1, 2}); }),
     "Tensor"},
    {"softmax", unary(matrix<>, matrix<>, softmax)},
    {"cumsum", unary(tensor<1>, tensor<1>, [](auto& a, auto& y) { y = a.cumsum(0); }), "Tensor"},
    {"matmul", matmul<float>},
    {"matmul_double", matmul<double>},
    {"matrix_vector", matrix_vector},
};

const Forms registration("Eigen", forms);

}  // namespace
}  // namespace bench
