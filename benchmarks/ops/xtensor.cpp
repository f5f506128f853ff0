#include <algorithm>
#include <array>
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/containers/xarray.hpp>
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/core/xmath.hpp>
#include <xtensor/core/xnoalias.hpp>
#include <xtensor/misc/xmanipulation.hpp>
#include <xtensor/misc/xsort.hpp>
#include <xtensor/views/xview.hpp>

#include "support/contender.hpp"

namespace bench {
namespace {

constexpr auto immediate = xt::evaluation_strategy::immediate;

template <std::size_t Rank, class T = float>
auto view(const Buffer& buffer) {
  std::array<std::size_t, Rank> shape{};
  std::copy_n(buffer.shape().begin(), Rank, shape.begin());
  return xt::adapt(buffer.data<T>(), static_cast<std::size_t>(buffer.size()), xt::no_ownership(), shape);
}

/// Makes a form that assigns `expression(input)` to the output, with no temporary in between.
template <std::size_t InputRank, std::size_t OutputRank, class Result = float, class Expression>
auto unary(Expression expression) {
  return [=](const Problem& problem) {
    return timed([=, a = view<InputRank>(problem.inputs[0]), y = view<OutputRank, Result>(problem.output)]() mutable {
      xt::noalias(y) = expression(a);
    });
  };
}

/// With xsimd on, xarray's default allocator calls posix_memalign, which is about half the cost of a small result.
using UnalignedArray = xt::xarray<float, xt::layout_type::row_major, std::allocator<float>>;

/// With an xarray, whose rank is a run-time value like a Tenspan tensor's.
template <class Array>
Trial add_new(const Problem& problem) {
  const Array a = view<1>(problem.inputs[0]), b = view<1>(problem.inputs[1]);
  return timed_new(problem, [=]() -> Array { return a + b; });
}

Trial multiply_add_new(const Problem& problem) {
  const auto a = view<1>(problem.inputs[0]), b = view<1>(problem.inputs[1]), c = view<1>(problem.inputs[2]);
  return timed_new(problem, [=]() -> xt::xtensor<float, 1> { return a * b + c; });
}

Trial multiply_add(const Problem& problem) {
  const auto a = view<1>(problem.inputs[0]), b = view<1>(problem.inputs[1]), c = view<1>(problem.inputs[2]);
  return timed([=, y = view<1>(problem.output)]() mutable { xt::noalias(y) = a * b + c; });
}

Trial add_row(const Problem& problem) {
  const auto a = view<2>(problem.inputs[0]);
  const auto b = view<1>(problem.inputs[1]);
  return timed([=, y = view<2>(problem.output)]() mutable { xt::noalias(y) = a + b; });
}

Trial sum_all(const Problem& problem) {
  return timed([a = view<2>(problem.inputs[0]), y = problem.output.data()] { *y = xt::sum(a, immediate)(); });
}

Trial softmax(const Problem& problem) {
  return timed([a = view<2>(problem.inputs[0]), y = view<2>(problem.output)]() mutable {
    xt::noalias(y) = xt::exp(a - xt::amax(a, {1}, xt::keep_dims | immediate));
    xt::noalias(y) = y / xt::sum(y, {1}, xt::keep_dims | immediate);
  });
}

const std::vector<Form> forms{
    {"add_new", add_new<xt::xarray<float>>},
    {"add_new", add_new<UnalignedArray>, "std::allocator"},
    {"exp", unary<1, 1>([](auto& a) { return xt::exp(a); })},
    {"tanh", unary<1, 1>([](auto& a) { return xt::tanh(a); })},
    {"log", unary<1, 1>([](auto& a) { return xt::log(a); })},
    {"sigmoid", unary<1, 1>([](auto& a) { return 1.0F / (1.0F + xt::exp(-a)); })},
    {"erf", unary<1, 1>([](auto& a) { return xt::erf(a); })},
    {"multiply_add_new", multiply_add_new},
    {"multiply_add", multiply_add},
    {"add_row", add_row},
    {"sum_axis_0", unary<2, 1>([](auto& a) { return xt::sum(a, {0}, immediate); })},
    {"sum_axis_1", unary<2, 1>([](auto& a) { return xt::sum(a, {1}, immediate); })},
    {"sum_all", sum_all},
    {"max_axis_1", unary<2, 1>([](auto& a) { return xt::amax(a, {1}, immediate); })},
    {"argmax_axis_1", unary<2, 1, std::int64_t>([](auto& a) { return xt::argmax(a, 1); })},
    {"transpose", unary<2, 2>([](auto& a) { return xt::transpose(a); })},
    {"channels_first", unary<4, 4>([](auto& a) { return xt::transpose(a, {0, 3, 1, 2}); })},
    {"softmax", softmax},
    {"sort", unary<1, 1>([](auto& a) { return xt::sort(a); })},
    {"cumsum", unary<1, 1>([](auto& a) { return xt::cumsum(a, 0); })},
};

const Forms registration("xtensor", forms);

}  // namespace
}  // namespace bench
