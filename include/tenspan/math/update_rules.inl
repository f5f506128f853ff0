// One step of each optimizer, for a scalar or a batch. A rule updates the weight and its own `states` numbers in place.
// A third state is only read by it, and then set to the new weight.

namespace tenspan::detail::TENSPAN_TARGET {

/// How FTRL's weights follow from its state: algorithm 1 of McMahan et al., "Ad Click Prediction: a View from the
/// Trenches" (2013). `root` is that of its `n`.
template <class T>
struct FtrlFormula {
  template <class V>
  TENSPAN_ANYWHERE V shrunk(V z) const {
    return smaller(V(l1), larger(V(-l1), z)) - z;
  }

  template <class V>
  TENSPAN_ANYWHERE V divisor(V root) const {
    return multiply_add(root, V(inverse_alpha), V(least_divisor));
  }

  /// The `z` from which a weight follows.
  template <class V>
  TENSPAN_ANYWHERE V z_for(V weight, V root) const {
    return choose(weight == V(0), V(0), -weight * divisor(root) - with_sign_of(weight, V(l1)));
  }

  /// Whether a weight is what the state gives, but for rounding. If not, someone else has written it.
  template <class V>
  TENSPAN_ANYWHERE auto gives(V weight, V z, V root) const {
    const V slack = multiply_add(magnitude(weight), V(weight_rounding), V(least_weight)) * divisor(root);
    return magnitude(multiply_subtract(weight, divisor(root), shrunk(z))) <=
           multiply_add(magnitude(z), V(state_rounding), slack);
  }

  T inverse_alpha;
  T l1;
  /// `beta / alpha + l2`.
  T least_divisor;
  /// How much storing a weight may change it, as a share and near zero.
  T weight_rounding;
  T least_weight;

 private:
  static constexpr T state_rounding = T(4) / T(std::uint64_t{1} << fraction_bits<T>);
};

/// A step that goes on from the weight as it is, even if someone else has written it. Once the options have changed,
/// the formula no longer tells that, and a third state `Remembers` the weights as the last step left them.
template <class T, bool Remembers>
struct FtrlRule {
  static constexpr int states = Remembers ? 3 : 2;

  template <class V>
  TENSPAN_ANYWHERE void operator()(V& weight, V gradient, V& z, V& n, V last) const {
    const V earlier_root = square_root(n);
    const auto is_untouched = Remembers ? weight == last : formula.gives(weight, z, earlier_root);
    if (any_lane(!is_untouched)) [[unlikely]]
      z = choose(is_untouched, z, formula.z_for(weight, earlier_root));
    n = multiply_add(gradient, gradient, n);
    const V root = square_root(n);
    z = subtract_product((root - earlier_root) * V(formula.inverse_alpha), weight, z + gradient);
    // The formula gives the same weight again, but for rounding. Keeping it makes a dense step equal a sparse one.
    weight = choose(gradient == V(0), weight, formula.shrunk(z) / formula.divisor(root));
  }

  FtrlFormula<T> formula;
};

template <class T>
struct AdagradRule {
  static constexpr int states = 1;

  template <class V>
  TENSPAN_ANYWHERE void operator()(V& weight, V gradient, V& squares, V& /*unused*/, V /*last*/) const {
    gradient = multiply_add(V(weight_decay), weight, gradient);
    squares = multiply_add(gradient, gradient, squares);
    weight = subtract_product(V(rate), gradient / (square_root(squares) + V(epsilon)), weight);
  }

  T rate;
  T weight_decay;
  T epsilon;
};

template <class T>
struct AdamRule {
  static constexpr int states = 2;

  template <class V>
  TENSPAN_ANYWHERE void operator()(V& weight, V gradient, V& mean, V& mean_square, V /*last*/) const {
    gradient = multiply_add(V(coupled_decay), weight, gradient);
    mean = multiply_add(gradient - mean, V(first_share), mean);
    // In this order a square overflows as late as it can, and then stays infinite instead of turning to NaN.
    mean_square = multiply_add(V(second_share) * gradient, gradient, V(beta2) * mean_square);
    const V divisor = multiply_add(square_root(mean_square), V(root_correction), V(epsilon));
    weight = subtract_product(V(corrected_rate), mean / divisor, weight * V(kept_share));
  }

  T corrected_rate;
  T root_correction;
  /// One less each beta.
  T first_share;
  T second_share;
  T beta2;
  T epsilon;
  T coupled_decay;
  /// What decoupled decay leaves of a weight.
  T kept_share;
};

template <class T, bool HasMomentum>
struct SgdRule {
  static constexpr int states = HasMomentum ? 1 : 0;

  template <class V>
  TENSPAN_ANYWHERE void operator()(V& weight, V gradient, [[maybe_unused]] V& velocity, V& /*unused*/,
                                   V /*last*/) const {
    gradient = multiply_add(V(weight_decay), weight, gradient);
    if constexpr (HasMomentum) {
      velocity = multiply_add(V(momentum), velocity, gradient);
      gradient = nesterov ? multiply_add(V(momentum), velocity, gradient) : velocity;
    }
    weight = subtract_product(V(rate), gradient, weight);
  }

  T rate;
  T weight_decay;
  T momentum;
  bool nesterov;
};

/// A rule's place in the list names it in every target.
template <class T>
using ListedRules =
    TypeList<FtrlRule<T, false>, FtrlRule<T, true>, AdagradRule<T>, AdamRule<T>, SgdRule<T, false>, SgdRule<T, true>>;

/// Applies a rule to the `V` at a weight, at a position in the gradient, and at a position in the states.
template <class V, class Rule, class T>
TENSPAN_ANYWHERE void apply_rule(const Rule& rule, const RowUpdate<T>& update, T* weight, std::int64_t position,
                                 std::int64_t state) {
  V value = load<V>(weight);
  V first(0);
  V second(0);
  V last(0);
  if constexpr (Rule::states > 0) first = load<V>(update.states[0] + state);
  if constexpr (Rule::states > 1) second = load<V>(update.states[1] + state);
  if constexpr (Rule::states > 2) last = load<V>(update.states[2] + state);
  rule(value, load<V>(update.gradient + position), first, second, last);
  if constexpr (Rule::states > 0) store(update.states[0] + state, first);
  if constexpr (Rule::states > 1) store(update.states[1] + state, second);
  store(weight, value);
  if constexpr (Rule::states > 2) store(update.states[2] + state, load<V>(weight));
}

}  // namespace tenspan::detail::TENSPAN_TARGET
