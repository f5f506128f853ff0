#include "libraries/numpy.hpp"

namespace bench {
namespace {

const std::vector<Form> forms{
    {"nansum", python_expression("np.nansum(a, 0)")},
    {"nanmean", python_expression("np.nanmean(a, 0)")},
    {"nanvar", python_expression("np.nanvar(a, 0)")},
    {"nanstd", python_expression("np.nanstd(a, 1)")},
    {"nanmin", python_expression("np.nanmin(a, 0)")},
    {"nanmax", python_expression("np.nanmax(a, 1)")},
    {"nanmedian", python_expression("np.nanmedian(a, 0)")},
    {"nanquantile", python_expression("np.nanquantile(a, 0.9)")},
    {"nan_to_num", python_expression("np.nan_to_num(a)")},
    {"average", python_expression("np.average(a, 0, b)")},
    {"ptp", python_expression("np.ptp(a, 1)")},
    {"cov", python_expression("np.cov(a, rowvar=False)")},
    {"cov_wide", python_expression("np.cov(a)")},
    {"corrcoef", python_expression("np.corrcoef(a, rowvar=False)")},
    {"histogram", python_expression("np.histogram(a, 100)[0]")},
    {"histogram_edges", python_expression("np.histogram(a, b)[0]")},
    {"histogram2d", python_expression("np.histogram2d(a, b, 30)[0]")},
    {"digitize", python_expression("np.digitize(a, b)")},
    {"partition", python_expression("np.partition(a, a.size // 2)[a.size // 2]")},
    {"partition_rows", python_expression("np.partition(a, 10)[:, 10].copy()")},
    {"argpartition", python_expression("np.argpartition(a, a.size // 2)[a.size // 2]")},
    {"argpartition_rows", python_expression("np.argpartition(a, 10)[:, 10].copy()")},
    {"lexsort", python_expression("np.lexsort((a, b))")},
    {"isin", python_expression("np.isin(a, b)")},
    {"isin_doubles", python_expression("np.isin(a, b)")},
    {"repeat", python_expression("np.repeat(a, 3)")},
    {"repeat_counts", python_expression("np.repeat(a, b)")},
    {"meshgrid", python_expression("np.meshgrid(a, b)[1]")},
    {"hstack", python_expression("np.hstack((a, b))")},
    {"vstack", python_expression("np.vstack((a, b))")},
    {"diag", python_expression("np.diag(a)")},
    {"logspace", python_expression("np.logspace(-3, 3, a.size)")},
    {"one_hot", python_expression("np.eye(200)[a]")},
    {"trace", python_expression("np.trace(a, 0, 1, 2)")},
    {"cross", python_expression("np.cross(a, b)")},
    {"kron", python_expression("np.kron(a, b)")},
    {"tensordot", python_expression("np.tensordot(a, b, ((0, 2), (0, 1)))")},
    {"vecdot", python_expression("np.vecdot(a, b)")},
    {"unravel_index", python_expression("np.unravel_index(a, (30, 17))")},
    {"ravel_multi_index", python_expression("np.ravel_multi_index((a, b), (300, 300))")},
    {"take_at", python_expression("a[b, c]")},
    {"interp", python_expression("np.interp(a, b, c)")},
    {"interp_sorted", python_expression("np.interp(a, b, c)")},
    {"gradient", python_expression("np.gradient(a, 0.1, axis=1)")},
    {"gradient_uneven", python_expression("np.gradient(a, b, axis=0)")},
    {"trapezoid", python_expression("np.trapezoid(a, b)")},
    {"polyval", python_expression("np.polyval(b, a)")},
    {"polyfit", python_expression("np.polyfit(a, b, 5)")},
    {"logaddexp", python_expression("np.logaddexp(a, b)")},
    {"put_at", python_statement("y[...] = a; y[b, c] = d")},
    {"add_at", python_statement("y[...] = a; np.add.at(y, (b, c), d)")},
    {"put_where", python_statement("y[...] = a; y[mask] = values", "mask = a > 0; values = -a[mask]")},
};

auto scipy(const std::string& expression) {
  return python_expression(expression,
                           "from scipy.spatial.distance import cdist; from scipy.special import erfc, erfinv, gammaln");
}

const std::vector<Form> scipy_forms{
    {"cdist", scipy("cdist(a, b)")},
    {"cdist_few", scipy("cdist(a, b)")},
    {"cdist_cosine", scipy("cdist(a, b, 'cosine')")},
    {"erfc", scipy("erfc(a)")},
    {"erfinv", scipy("erfinv(a)")},
    {"lgamma", scipy("gammaln(a)")},
};

const Forms registrations[] = {{"NumPy", forms}, {"SciPy", scipy_forms}};

}  // namespace
}  // namespace bench
