#include <cstdint>

#include "tenspan/fft/transform.hpp"
#include "tenspan/linalg.hpp"
#include "trial.hpp"

namespace bench {
namespace {

template <class T = float, class Call>
auto unary(Call call) {
  return [call](Inputs inputs) { return timed([call, a = load<T>(inputs[0])] { return call(a); }); };
}

template <class T = float, class U = T, class Call>
auto binary(Call call) {
  return [call](Inputs inputs) {
    return timed([call, a = load<T>(inputs[0]), b = load<U>(inputs[1])] { return call(a, b); });
  };
}

struct MultiplyAdd {
  template <class V>
  TENSPAN_HOST_DEVICE V operator()(V a, V b, V c) const {
    return a * b + c;
  }
};

Trial multiply_add(Inputs inputs) {
  const auto a = load<float>(inputs[0]), b = load<float>(inputs[1]), c = load<float>(inputs[2]);
  return timed([=] { return ts::map(MultiplyAdd{}, a, b, c); });
}

Trial add_into(Inputs inputs) {
  const auto a = load<float>(inputs[0]), b = load<float>(inputs[1]), output = ts::zeros_like(a);
  return timed([=] {
    ts::add(a, b, ts::into(output));
    return output;
  });
}

const auto add = [](const auto& a, const auto& b) { return a + b; };
const auto matmul = [](const auto& a, const auto& b) { return ts::matmul(a, b); };

const auto matmul_in_tf32 = [](const auto& a, const auto& b) {
  const ts::cuda::Tf32Scope scope;
  return ts::matmul(a, b);
};

}  // namespace

const Forms& tenspan_forms() {
  static const Forms forms{
      {"add", binary(add)},
      {"add_float16", binary<ts::float16>(add)},
      {"add_bfloat16", binary<ts::bfloat16>(add)},
      {"add_into", add_into},
      {"multiply_add", multiply_add},
      {"exp", unary([](const auto& a) { return ts::exp(a); })},
      {"tanh", unary([](const auto& a) { return ts::tanh(a); })},
      {"astype", unary([](const auto& a) { return ts::astype<ts::float16>(a); })},
      {"transpose", unary([](const auto& a) { return ts::clone(a.transpose(-2, -1)); })},
      {"sum_inner", unary([](const auto& a) { return ts::sum(a, {-1}); })},
      {"sum_inner_float16", unary<ts::float16>([](const auto& a) { return ts::sum(a, {-1}); })},
      {"sum_outer", unary([](const auto& a) { return ts::sum(a, {0}); })},
      {"sum_all", unary([](const auto& a) { return ts::sum(a); })},
      {"argmax", unary([](const auto& a) { return ts::argmax(a, -1); })},
      {"softmax", unary([](const auto& a) { return ts::softmax(a, -1); })},
      {"cumsum", unary([](const auto& a) { return ts::cumsum(a, -1); })},
      {"cumsum_outer", unary([](const auto& a) { return ts::cumsum(a, 0); })},
      {"take", binary<float, std::int64_t>([](const auto& a, const auto& rows) { return ts::take(a, rows, 0); })},
      {"sort", unary([](const auto& a) { return ts::sort(a, -1); })},
      {"argsort", unary([](const auto& a) { return ts::argsort(a, -1); })},
      {"topk", unary([](const auto& a) { return ts::topk(a, 16).values; })},
      {"matmul", binary(matmul)},
      {"matmul_tf32", binary(matmul_in_tf32)},
      {"matmul_float16", binary<ts::float16>(matmul)},
      {"solve", binary([](const auto& a, const auto& b) { return ts::linalg::solve(a, b); })},
      {"cholesky", unary([](const auto& a) { return ts::linalg::cholesky(a); })},
      {"qr", unary([](const auto& a) { return ts::abs(ts::linalg::qr(a).r); })},
      {"eigh", unary([](const auto& a) { return ts::linalg::eigh(a).eigenvalues; })},
      {"svd", unary([](const auto& a) { return ts::linalg::svd(a).s; })},
      {"rfft", unary([](const auto& a) { return ts::abs(ts::fft::rfft(a)); })},
      {"rfft2", unary([](const auto& a) { return ts::abs(ts::fft::rfft2(a)); })},
  };
  return forms;
}

}  // namespace bench
