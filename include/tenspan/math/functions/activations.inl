namespace tenspan::detail::TENSPAN_TARGET {

/// An activation of a kind that is known, with its numbers in the type `T` that it computes in.
template <ActivationKind Kind, class T>
struct Activate : OnRealFloats {
  TENSPAN_HOST_DEVICE explicit Activate(const ActivationSetting& setting)
      : first(static_cast<T>(setting.first)), second(static_cast<T>(setting.second)) {}

  TENSPAN_CALL(V, V x) {
    using enum ActivationKind;
    if constexpr (Kind == clip) return bounded(x, first, second);
    if constexpr (Kind == leaky_relu) return choose(x < V(0), first == 0 ? V(0) : x * V(first), x);
    if constexpr (Kind == elu) return choose(x < V(0), V(first) * expm1_saturating(saturated(x)), x);
    if constexpr (Kind == sigmoid) return Sigmoid{}(x);
    if constexpr (Kind == tanh) return Tanh{}(x);
    if constexpr (Kind == silu) return gated(x, Sigmoid{}(x));
    if constexpr (Kind == gelu)
      return gated(x, multiply_add(erf_of(x * V(std::numbers::sqrt2_v<T> / 2)), V(0.5), V(0.5)));
    if constexpr (Kind == gelu_tanh) return gated(x, Sigmoid{}(x * multiply_add(x * x, V(0.044715 * twice), V(twice))));
    if constexpr (Kind == hard_sigmoid) return bounded(multiply_add(x, V(first), V(second)), 0, 1);
    if constexpr (Kind == hard_swish) return gated(x, bounded(x + V(3), 0, 6) * V(1.0 / 6));
    if constexpr (Kind == softplus) return larger(V(0), x) + Log1p{}(exponential(-magnitude(x)));
    if constexpr (Kind == none) return x;
  }

  /// The gradient for `x`, from that for the result. At a kink it is PyTorch's. For `clip`, the result serves as `x`.
  template <class V>
  TENSPAN_ANYWHERE V carry_back(V x, V gradient) const {
    using enum ActivationKind;
    if constexpr (Kind == clip) {
      return between(x, first, second < infinity<T> ? second : not_a_number<T>, gradient);
    } else if constexpr (Kind == hard_sigmoid) {
      const T start = -second / first;
      const T stop = (1 - second) / first;
      return between(x, first > 0 ? start : stop, first > 0 ? stop : start, gradient * V(first));
    } else {
      return gradient * slope_at(x);
    }
  }

  T first;
  T second;

 private:
  /// Twice the root of 2 / pi, since (1 + tanh(u)) / 2 is sigmoid(2 u).
  static constexpr double twice = 1.59576912160573071;

  template <class V>
  TENSPAN_ANYWHERE static V between(V x, T low, T high, V inside) {
    return choose(either(x <= V(low), x >= V(high)), V(0), inside);
  }

  template <class V>
  TENSPAN_ANYWHERE V slope_at(V given) const {
    using enum ActivationKind;
    // Past this bound every slope is as it is at infinity, where the formulas would give NaN.
    const V x = bounded(given, -1000, 1000);
    if constexpr (Kind == leaky_relu) return choose(x > V(0), V(1), V(first));
    if constexpr (Kind == elu) return choose(x > V(0), V(1), V(first) * exponential(x));
    if constexpr (Kind == sigmoid) return Sigmoid{}(x)*Sigmoid{}(-x);
    if constexpr (Kind == tanh) return V(4) * Sigmoid{}(x + x) * Sigmoid{}(-x - x);
    if constexpr (Kind == silu) return gate_slope(Sigmoid{}(x), x);
    if constexpr (Kind == gelu) {
      const V density = exponential(x * x * V(-0.5)) * V(std::numbers::inv_sqrtpi_v<T> / std::numbers::sqrt2_v<T>);
      return multiply_add(x, density, multiply_add(erf_of(x * V(std::numbers::sqrt2_v<T> / 2)), V(0.5), V(0.5)));
    }
    if constexpr (Kind == gelu_tanh) {
      const V cubic = x * x * V(0.044715 * twice);
      return gate_slope(Sigmoid{}(x * (cubic + V(twice))), x * multiply_add(cubic, V(3), V(twice)));
    }
    if constexpr (Kind == hard_swish) return choose(x >= V(3), V(1), between(x, -3, 3, x * V(1.0 / 3) + V(0.5)));
    if constexpr (Kind == softplus) return Sigmoid{}(x);
    if constexpr (Kind == none) return V(1);
  }

  /// That of `x * sigmoid(u)`, from that sigmoid and from `x` times the slope of `u`.
  template <class V>
  TENSPAN_ANYWHERE static V gate_slope(V share, V stretch) {
    return share * multiply_add(stretch, V(1) - share, V(1));
  }

  /// `x * share`, for a share that is 0 at minus infinity, where the plain product would be NaN.
  template <class V>
  TENSPAN_ANYWHERE static V gated(V x, V share) {
    return larger(V(lowest<T>), x) * share;
  }

  template <class V>
  TENSPAN_ANYWHERE static V bounded(V x, T low, T high) {
    return smaller(V(high), larger(V(low), x));
  }

  template <class V>
  TENSPAN_ANYWHERE static V saturated(V x) {
    return bounded(x, -ExponentialConstants<T>::negligible, 0);
  }

  template <class V>
  TENSPAN_ANYWHERE static V erf_of(V x) {
    if constexpr (is_batch<V> && std::same_as<T, double>) {
      return each_lane(Erf{}, x);
    } else {
      return Erf{}(x);
    }
  }
};

/// Calls `visit` with the `Activate` that a setting stands for.
template <class T, int Number = 0, class Visit>
TENSPAN_ANYWHERE void with_activation(const ActivationSetting& setting, const Visit& visit) {
  constexpr auto kind = static_cast<ActivationKind>(Number);
  if (setting.kind == kind) return visit(Activate<kind, T>(setting));
  if constexpr (kind != ActivationKind::softplus) with_activation<T, Number + 1>(setting, visit);
}

template <class T>
struct ActivateOne {
  template <class Function>
  TENSPAN_ANYWHERE void operator()(const Function& function) const {
    value = function(value);
  }

  T& value;
};

/// One value through an activation that is known only at run time.
template <class T>
TENSPAN_ANYWHERE T activated(const ActivationSetting& setting, T value) {
  with_activation<T>(setting, ActivateOne<T>{value});
  return value;
}

}  // namespace tenspan::detail::TENSPAN_TARGET
