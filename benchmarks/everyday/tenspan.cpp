#include "libraries/tenspan.hpp"

#include <tenspan/linalg.hpp>

namespace bench {
namespace {

/// A row's operands by their places: `a` to `d` where they hold doubles, and `i` to `k` where they hold integers.
struct Operands {
  explicit Operands(const Problem& problem) {
    ts::Tensor<double>* const doubles[] = {&a, &b, &c, &d};
    ts::Tensor<std::int64_t>* const integers[] = {&i, &j, &k};
    for (std::size_t place = 0; const Buffer& input : problem.inputs) {
      if (input.operand().element == Element::float64) *doubles[place] = tenspan_view<double>(input);
      if (input.operand().element == Element::int64) *integers[place] = tenspan_view<std::int64_t>(input);
      ++place;
    }
  }

  ts::Tensor<double> a, b, c, d;
  ts::Tensor<std::int64_t> i, j, k;
};

/// A form of `make(operands)`, which returns a new result.
template <class Make>
auto made(Make make) {
  return
      [=](const Problem& problem) { return timed_new(problem, [make, in = Operands(problem)] { return make(in); }); };
}

/// A form of `change(output, operands)`, where the output starts as a copy of the first operand.
template <class Change>
Trial changed(const Problem& problem, Change change) {
  return timed([change, in = Operands(problem), y = tenspan_view<double>(problem.output)] {
    ts::copy(in.a, ts::into(y));
    change(y, in);
  });
}

Trial put_at(const Problem& problem) {
  return changed(problem, [](auto& y, auto& in) { ts::put_at(y, {in.j, in.k}, in.d); });
}

Trial add_at(const Problem& problem) {
  return changed(problem, [](auto& y, auto& in) { ts::add_at(y, {in.j, in.k}, in.d); });
}

Trial put_where(const Problem& problem) {
  const auto a = tenspan_view<double>(problem.inputs[0]);
  return changed(problem,
                 [mask = a > 0, values = -ts::extract(a > 0, a)](auto& y, auto&) { ts::put_where(y, mask, values); });
}

const std::vector<Form> forms{
    {"nansum", made([](auto& in) { return ts::nansum(in.a, {0}); })},
    {"nanmean", made([](auto& in) { return ts::nanmean(in.a, {0}); })},
    {"nanvar", made([](auto& in) { return ts::nanvar(in.a, {0}); })},
    {"nanstd", made([](auto& in) { return ts::nanstd(in.a, {1}); })},
    {"nanmin", made([](auto& in) { return ts::nanmin(in.a, {0}); })},
    {"nanmax", made([](auto& in) { return ts::nanmax(in.a, {1}); })},
    {"nanmedian", made([](auto& in) { return ts::nanmedian(in.a, {0}); })},
    {"nanquantile", made([](auto& in) { return ts::nanquantile(in.a, 0.9); })},
    {"nan_to_num", made([](auto& in) { return ts::nan_to_num(in.a); })},
    {"average", made([](auto& in) { return ts::average(in.a, in.b, {0}); })},
    {"ptp", made([](auto& in) { return ts::ptp(in.a, {1}); })},
    {"cov", made([](auto& in) { return ts::cov(in.a, {.rowvar = false}); })},
    {"cov_wide", made([](auto& in) { return ts::cov(in.a); })},
    {"corrcoef", made([](auto& in) { return ts::corrcoef(in.a, {.rowvar = false}); })},
    {"histogram", made([](auto& in) { return ts::histogram(in.a, 100).counts; })},
    {"histogram_edges", made([](auto& in) { return ts::histogram(in.a, in.b).counts; })},
    {"histogram2d", made([](auto& in) { return ts::histogram2d(in.a, in.b, 30).counts; })},
    {"digitize", made([](auto& in) { return ts::digitize(in.a, in.b); })},
    {"partition", made([](auto& in) { return ts::partition(in.a, in.a.size() / 2).slice(in.a.size() / 2); })},
    {"partition_rows", made([](auto& in) { return ts::clone(ts::partition(in.a, 10).slice(ts::whole, 10)); })},
    {"argpartition", made([](auto& in) { return ts::argpartition(in.a, in.a.size() / 2).slice(in.a.size() / 2); })},
    {"argpartition_rows", made([](auto& in) { return ts::clone(ts::argpartition(in.a, 10).slice(ts::whole, 10)); })},
    {"lexsort", made([](auto& in) { return ts::lexsort(in.a, in.j); })},
    {"isin", made([](auto& in) { return ts::isin(in.i, in.j); })},
    {"isin_doubles", made([](auto& in) { return ts::isin(in.a, in.b); })},
    {"repeat", made([](auto& in) { return ts::repeat(in.a, 3); })},
    {"repeat_counts", made([](auto& in) { return ts::repeat(in.a, in.j); })},
    {"meshgrid", made([](auto& in) { return ts::meshgrid(in.a, in.b)[1]; })},
    {"hstack", made([](auto& in) { return ts::hstack({in.a, in.b}); })},
    {"vstack", made([](auto& in) { return ts::vstack({in.a, in.b}); })},
    {"diag", made([](auto& in) { return ts::diag(in.a); })},
    {"logspace", made([](auto& in) { return ts::logspace<double>(-3, 3, in.a.size()); })},
    {"one_hot", made([](auto& in) { return ts::one_hot<double>(in.i, 200); })},
    {"trace", made([](auto& in) { return ts::trace(in.a, 0, 1, 2); })},
    {"cross", made([](auto& in) { return ts::cross(in.a, in.b); })},
    {"kron", made([](auto& in) { return ts::kron(in.a, in.b); })},
    {"tensordot", made([](auto& in) { return ts::tensordot(in.a, in.b, {0, 2}, {0, 1}); })},
    {"vecdot", made([](auto& in) { return ts::vecdot(in.a, in.b); })},
    {"unravel_index", made([](auto& in) { return ts::unravel_index(in.i, {30, 17}); })},
    {"ravel_multi_index", made([](auto& in) { return ts::ravel_multi_index({in.i, in.j}, {300, 300}); })},
    {"take_at", made([](auto& in) { return ts::take_at(in.a, {in.j, in.k}); })},
    {"interp", made([](auto& in) { return ts::interp(in.a, in.b, in.c); })},
    {"interp_sorted", made([](auto& in) { return ts::interp(in.a, in.b, in.c); })},
    {"gradient", made([](auto& in) { return ts::gradient(in.a, 0.1, 1); })},
    {"gradient_uneven", made([](auto& in) { return ts::gradient(in.a, in.b, 0); })},
    {"trapezoid", made([](auto& in) { return ts::trapezoid(in.a, in.b); })},
    {"polyval", made([](auto& in) { return ts::polyval(in.b, in.a); })},
    {"polyfit", made([](auto& in) { return ts::polyfit(in.a, in.b, 5); })},
    {"logaddexp", made([](auto& in) { return ts::logaddexp(in.a, in.b); })},
    {"cdist", made([](auto& in) { return ts::cdist(in.a, in.b); })},
    {"cdist_few", made([](auto& in) { return ts::cdist(in.a, in.b); })},
    {"cdist_cosine", made([](auto& in) { return ts::cdist(in.a, in.b, ts::Metric::cosine); })},
    {"erfc", made([](auto& in) { return ts::erfc(in.a); })},
    {"erfinv", made([](auto& in) { return ts::erfinv(in.a); })},
    {"lgamma", made([](auto& in) { return ts::lgamma(in.a); })},
    {"put_at", put_at},
    {"add_at", add_at},
    {"put_where", put_where},
};

const Forms registration("Tenspan", forms);

}  // namespace
}  // namespace bench
