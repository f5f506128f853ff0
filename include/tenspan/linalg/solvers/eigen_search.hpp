#pragma once

// From runs of Lanczos's method to all the wanted eigenpairs. A run sees only one vector of a repeated eigenvalue, so
// the search goes on until a new run finds nothing better than the worst that it has.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "tenspan/linalg/solvers/lanczos.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
class EigenSearch {
  using Product = typename SpectralProblem<T>::Product;

 public:
  /// Each pair is checked against `matrix`, which is the problem's own product unless that is an inverse. Only then is
  /// its norm needed.
  static linalg::EigenResult<real_t<T>, T> find(const SpectralProblem<T>& problem, Product matrix, double norm = 0) {
    EigenSearch search(problem, matrix, norm);
    while (search.locked() < problem.count)
      search.lock(search.lanczos_.run(search.locked(), problem.count - search.locked()));
    while (problem.count > 0 && problem.count < problem.size && search.improve()) {
    }
    return search.ascending();
  }

 private:
  EigenSearch(const SpectralProblem<T>& problem, Product matrix, double norm)
      : problem_(problem),
        matrix_(matrix),
        norm_(norm),
        lanczos_(problem),
        image_(allocate_tensor<T, Host>(problem.op, problem.size, default_device)),
        usual_row_(usual_row_length()) {}

  /// The median length of the matrix's rows that are not empty, roughly. A few huge entries, such as penalties, leave
  /// it alone, while their rounding errors may drown the values that are wanted.
  [[nodiscard]] double usual_row_length() const {
    if (problem_.form == SpectralForm::squared || problem_.count == 0) return infinity<double>;
    matrix_(ProbeSource().next<T>(problem_.op, problem_.size), image_);
    T* const first = image_.data();
    T* const end = std::remove(first, first + problem_.size, T(0));
    if (end == first) return infinity<double>;
    T* const middle = first + (end - first) / 2;
    std::nth_element(first, middle, end, [](T a, T b) { return std::abs(a) < std::abs(b); });
    return std::abs(*middle) * std::sqrt(static_cast<double>(problem_.size));
  }

  [[nodiscard]] std::int64_t locked() const { return std::ssize(values_); }

  /// For a value of the matrix, and that of the problem's operator.
  [[nodiscard]] double largest_residual(double value, double found) const {
    const bool is_inverse = problem_.form == SpectralForm::inverse;
    const double own_size = std::max({std::abs(value), usual_row_, is_inverse ? std::abs(1 / found) : 0});
    return std::min(
        std::max<double>(16 * problem_.rtol, half_precision<T>) * (is_inverse ? norm_ : lanczos_.norm_seen()),
        std::max<double>(16 * problem_.rtol, std::sqrt(half_precision<T>)) * own_size);
  }

  /// Locks a run's pairs, up to the first that the matrix itself does not bear out.
  void lock(const std::vector<double>& found) {
    for (std::size_t pair = 0; pair < found.size(); ++pair) {
      const Tensor<T> x = lanczos_.row(locked());
      const bool is_independent = polish(x);
      matrix_(x, image_);
      const double value = std::real(inner_product_of(x, image_));
      const double residual = is_independent ? add_and_measure(image_, -value, x) : infinity<double>;
      const double goal = largest_residual(value, found[pair]);
      if (!(residual <= goal) && pair > 0) return;
      if (!(residual <= goal)) lanczos_.give_up(linalg::StopReason::stalled, residual, goal, locked() + 1);
      values_.push_back(value);
      scores_.push_back(problem_.score(found[pair]));
    }
  }

  /// Rounding leaves the inverse of a nearly singular matrix far from symmetric. One more product mends that. False if
  /// nothing of the vector is left beside the locked ones.
  bool polish(const Tensor<T>& x) {
    if (problem_.form == SpectralForm::inverse) {
      problem_.product(x, image_);
      tenspan::copy(image_, into(x));
    }
    const double length = orthogonalise(x, lanczos_.rows_before(locked()));
    divide_vector(x, length);
    return length > 0;
  }

  /// Replaces the worst pair, if there is a better one.
  bool improve() {
    const std::int64_t worst = std::min_element(scores_.begin(), scores_.end()) - scores_.begin();
    const std::vector<double> found = lanczos_.run(locked(), 1, scores_[worst]);
    if (found.empty() || problem_.score(found[0]) <= scores_[worst] + 8 * lanczos_.tolerance(found[0])) return false;
    lock(found);
    tenspan::copy(lanczos_.row(locked() - 1), into(lanczos_.row(worst)));
    values_[worst] = values_.back();
    scores_[worst] = scores_.back();
    values_.pop_back();
    scores_.pop_back();
    return true;
  }

  /// Makes the largest element real and positive, so that a vector's sign does not depend on the search.
  static Tensor<T> turned_positive(const Tensor<T>& x) {
    const auto is_smaller = [](T a, T b) { return std::norm(a) < std::norm(b); };
    const T largest = *std::max_element(x.data(), x.data() + x.size(), is_smaller);
    blend_vectors(x, conjugated_number(largest) / std::abs(largest), 0, x);
    return x;
  }

  [[nodiscard]] linalg::EigenResult<real_t<T>, T> ascending() const {
    std::vector<std::int64_t> order(values_.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](std::int64_t a, std::int64_t b) { return std::pair(values_[a], a) < std::pair(values_[b], b); });
    const auto values = allocate_tensor<real_t<T>, Host>(problem_.op, locked(), default_device);
    const auto vectors = allocate_tensor<T, Host>(problem_.op, {problem_.size, locked()}, default_device);
    for (std::int64_t place = 0; place < locked(); ++place) {
      values(place) = static_cast<real_t<T>>(values_[order[place]]);
      tenspan::copy(turned_positive(lanczos_.row(order[place])), into(vectors.transpose().slice(place)));
    }
    return {values, vectors};
  }

  const SpectralProblem<T>& problem_;
  Product matrix_;
  double norm_;
  Lanczos<T> lanczos_;
  Tensor<T> image_;
  double usual_row_;
  /// For each locked row: the matrix's eigenvalue, and the score of the operator's.
  std::vector<double> values_;
  std::vector<double> scores_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
