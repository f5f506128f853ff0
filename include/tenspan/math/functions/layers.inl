// The elementwise parts of layers and losses.

namespace tenspan::detail::TENSPAN_TARGET {

/// `a * b`, but zero where `a` is, even beside an infinite `b`.
struct Weigh : OnRealFloats {
  TENSPAN_CALL(V, V a, V b) { return choose(a == V(0), V(0), a * b); }
};

struct LogisticLoss : OnRealFloats, Interleaved {
  TENSPAN_CALL(V, V logit, V label) {
    const V chance = larger(V(0), label);
    const V wrong_share = choose(logit < V(0), chance, V(1) - chance);
    return Weigh{}(wrong_share, magnitude(logit)) + Log1p{}(exponential(-magnitude(logit)));
  }
};

struct LogisticGradient : OnRealFloats, Interleaved {
  TENSPAN_CALL(V, V logit, V label) { return Sigmoid{}(logit)-larger(V(0), label); }
};

struct ParametricRelu : OnRealFloats {
  TENSPAN_CALL(V, V x, V slope) { return choose(x < V(0), choose(slope == V(0), slope, x * slope), x); }
};

struct Normalised : OnRealFloats {
  TENSPAN_CALL(V, V x, V center, V offset, V scale, V weight, V bias) {
    // Halves cannot overflow when they are subtracted.
    const V half = x * V(0.5) - center * V(0.5) - offset * V(0.5);
    return multiply_add(half * scale * V(2), weight, bias);
  }
};

/// A hidden key's score is minus infinity, whatever it was.
struct AddMaskTerm : OnRealFloats {
  TENSPAN_CALL(V, V score, V term) {
    const V hidden(-infinity<lane_t<V>>);
    return choose(either(term == hidden, score == hidden), hidden, score + term);
  }
};

template <class T>
struct HideUnseen {
  template <class V, class Flag>
  TENSPAN_ANYWHERE V operator()(V score, Flag seen) const {
    return choose(truth(seen), score, V(-infinity<T>));
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
