// NumPy's everyday functions, on doubles as a NumPy script would have them, and raced against NumPy and SciPy alone.

#include <algorithm>
#include <cmath>
#include <span>

#include "support/problem.hpp"

namespace bench {
namespace {

Operand doubles(const Extents& shape, Values values = Values::normal) { return {shape, Element::float64, values}; }

/// Most are below 100.
Operand integers(const Extents& shape) { return {shape, Element::int64}; }

template <class T = double>
std::span<T> elements(const Problem& problem, std::size_t input) {
  return {problem.inputs[input].data<T>(), static_cast<std::size_t>(problem.inputs[input].size())};
}

void leave_gaps(const Problem& problem) {
  for (double& value : elements(problem, 0)) value = std::abs(value) < 0.1 ? NAN : value;
}

void sort_second(const Problem& problem) { std::ranges::sort(elements(problem, 1)); }

void sort_both(const Problem& problem) {
  std::ranges::sort(elements(problem, 0));
  sort_second(problem);
}

void keep_within_one(const Problem& problem) {
  for (double& value : elements(problem, 0)) value = std::erf(value / std::sqrt(2));
}

/// So the size of the result is known.
void make_pairs_add_up_to_three(const Problem& problem) {
  const auto counts = elements<std::int64_t>(problem, 1);
  for (std::size_t index = 0; index < counts.size(); index += 2) {
    counts[index] %= 4;
    counts[index + 1] = 3 - counts[index];
  }
}

/// Adds the rows at one size.
class Rows {
 public:
  Rows(std::string sizes, std::int64_t side)
      : sizes_(std::move(sizes)),
        side_(side),
        count_(side * side),
        line_(doubles({count_})),
        square_(doubles({side, side})) {
    add_missing();
    add_statistics();
    add_orders();
    add_grids();
    add_products();
    add_indexing();
    add_functions();
  }

 private:
  void add(const std::string& name, std::vector<Operand> inputs, Operand output,
           void (*arrange)(const Problem&) = nullptr) const {
    Work work{name, name + ", " + text(inputs[0].shape), std::move(inputs), std::move(output), 1e-9};
    work.arrange = arrange;
    work.has_limit = false;
    all_rows().push_back({"extra", "everyday_" + name, sizes_, std::move(work)});
  }

  void add_missing() const {
    for (const char* name : {"nansum", "nanmean", "nanvar", "nanstd", "nanmin", "nanmax", "nanmedian"})
      add(name, {square_}, doubles({side_}), leave_gaps);
    add("nanquantile", {line_}, doubles({}), leave_gaps);
    add("nan_to_num", {line_}, line_, leave_gaps);
  }

  void add_statistics() const {
    add("average", {square_, doubles({side_}, Values::positive)}, doubles({side_}));
    add("ptp", {square_}, doubles({side_}));
    add("cov", {doubles({8 * side_, 32})}, doubles({32, 32}));
    add("cov_wide", {square_}, square_);
    add("corrcoef", {doubles({8 * side_, 32})}, doubles({32, 32}));
    add("histogram", {line_}, integers({100}));
    add("histogram_edges", {line_, doubles({101})}, integers({100}), sort_second);
    add("histogram2d", {line_, line_}, integers({30, 30}));
    add("digitize", {line_, doubles({100})}, integers({count_}), sort_second);
  }

  void add_orders() const {
    add("partition", {line_}, doubles({1}));
    add("partition_rows", {square_}, doubles({side_}));
    add("argpartition", {line_}, integers({1}));
    add("argpartition_rows", {square_}, integers({side_}));
    add("lexsort", {line_, integers({count_})}, integers({count_}));
    add("isin", {integers({count_}), integers({40})}, {{count_}, Element::uint8});
    add("isin_doubles", {line_, doubles({1000})}, {{count_}, Element::uint8});
  }

  void add_grids() const {
    add("repeat", {line_}, doubles({3 * count_}));
    add("repeat_counts", {doubles({2 * count_}), integers({2 * count_})}, doubles({3 * count_}),
        make_pairs_add_up_to_three);
    add("meshgrid", {doubles({side_}), doubles({side_})}, square_);
    add("hstack", {square_, square_}, doubles({side_, 2 * side_}));
    add("vstack", {square_, square_}, doubles({2 * side_, side_}));
    add("diag", {doubles({side_})}, square_);
    add("logspace", {line_}, line_);
    add("one_hot", {integers({8 * side_})}, doubles({8 * side_, 200}));
  }

  void add_products() const {
    const Operand points = doubles({count_ / 4, 3});
    add("trace", {doubles({count_ / 16, 4, 4})}, doubles({count_ / 16}));
    add("cross", {points, points}, points);
    add("kron", {doubles({side_ / 4, side_ / 4}), doubles({4, 4})}, doubles({side_ / 4 * 4, side_ / 4 * 4}));
    add("tensordot", {doubles({16, side_, 16}), doubles({16, 16, 64})}, doubles({side_, 64}));
    add("vecdot", {points, points}, doubles({count_ / 4}));
    add("cdist", {doubles({side_, 32}), doubles({side_, 32})}, square_);
    add("cdist_few", {points, doubles({5, 3})}, doubles({count_ / 4, 5}));
    add("cdist_cosine", {doubles({side_, 256}), doubles({side_, 256})}, square_);
  }

  void add_indexing() const {
    const Operand indices = integers({count_});
    add("unravel_index", {indices}, integers({2, count_}));
    add("ravel_multi_index", {indices, indices}, indices);
    add("take_at", {square_, indices, indices}, line_);
    add("put_at", {square_, indices, indices, line_}, square_);
    add("add_at", {square_, indices, indices, line_}, square_);
    add("put_where", {line_}, line_);
  }

  void add_functions() const {
    add("interp", {line_, doubles({1000}), doubles({1000})}, line_, sort_second);
    add("interp_sorted", {line_, line_, line_}, line_, sort_both);
    add("gradient", {square_}, square_);
    add("gradient_uneven", {square_, doubles({side_})}, square_, sort_second);
    add("trapezoid", {line_, line_}, doubles({}), sort_second);
    add("polyval", {line_, doubles({6})}, line_);
    add("polyfit", {doubles({16 * side_}), doubles({16 * side_})}, doubles({6}));
    add("logaddexp", {line_, line_}, line_);
    add("erfc", {line_}, line_);
    add("erfinv", {line_}, line_, keep_within_one);
    add("lgamma", {doubles({count_}, Values::positive)}, line_);
  }

  std::string sizes_;
  std::int64_t side_;
  std::int64_t count_;
  Operand line_;
  Operand square_;
};

const Rows rows[] = {{"yardstick", 512}, {"odd", 509}};

}  // namespace
}  // namespace bench
