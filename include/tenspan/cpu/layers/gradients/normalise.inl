// A row's statistics are found again, and its gradient is finished while it is in the cache.

namespace tenspan::detail::TENSPAN_TARGET {

/// The sum of some terms, and that of each times its normalised element.
template <class V>
struct Moments {
  V plain;
  V tilted;
};

/// Adds up the moments of `term(lanes, at, normalised)` over a run of a row.
template <class T, class Term>
TENSPAN_INLINE Moments<T> moments_of(const RowScaling<T> scaling, std::int64_t at, std::int64_t end, const Term term) {
  const auto add = [&]<class V>(Moments<V>& total) {
    const V normalised = scaling.template at<V>(at);
    const V value = term(at, normalised);
    total = {total.plain + value, multiply_add(value, normalised, total.tilted)};
  };
  Moments<Batch<T>> wide{0, 0};
  for (; at + Batch<T>::size <= end; at += Batch<T>::size) add(wide);
  Moments<T> total{fold_lanes(wide.plain, Add{}), fold_lanes(wide.tilted, Add{})};
  for (; at < end; ++at) add(total);
  return total;
}

/// The moments of the gradient for a row's normalised elements. On the way it adds to the other two gradients.
template <class T>
TENSPAN_INLINE Moments<T> row_moments(const RowNormGradient<T> own, const RowScaling<T>& scaling) {
  if (own.rows.run == 1) {
    return moments_of(scaling, 0, own.rows.length, [=]<class V>(std::int64_t at, V normalised) {
      const V slope = load<V>(own.gradient + at);
      store(own.of_weight + at, multiply_add(slope, normalised, load<V>(own.of_weight + at)));
      store(own.of_bias + at, load<V>(own.of_bias + at) + slope);
      return slope * load<V>(own.rows.weight + at);
    });
  }
  Moments<T> total{0, 0};
  for (std::int64_t channel = 0, run = own.rows.run; channel * run < own.rows.length; ++channel) {
    const Moments<T> part = moments_of(scaling, channel * run, (channel + 1) * run,
                                       [=]<class V>(std::int64_t at, V) { return load<V>(own.gradient + at); });
    own.of_weight[channel] += part.tilted;
    own.of_bias[channel] += part.plain;
    total = {total.plain + own.rows.weight[channel] * part.plain,
             total.tilted + own.rows.weight[channel] * part.tilted};
  }
  return total;
}

/// All the pointers are at the row's own elements.
template <class T>
TENSPAN_INLINE void carry_back_row(const RowNormGradient<T> own) {
  const RowNormalisation<T> row = own.rows;
  const RowScaling<T> scaling(row, row.input, row.output);
  const Moments<T> moments = row_moments(own, scaling);
  const T shift = row.centers ? moments.plain / static_cast<T>(row.length) : 0;
  const T tilt = moments.tilted / static_cast<T>(row.length);
  const T scale = scaling.scale * scaling.magnification;
  const auto finish = [=]<class V>(V weight, std::int64_t at) {
    const V along = multiply_add(scaling.template at<V>(at), V(tilt), V(shift));
    store(row.output + at, multiply_subtract(load<V>(own.gradient + at), weight, along) * V(scale));
  };
  if (row.run == 1)
    return for_each_vector<Batch<T>>(row.length,
                                     [=]<class V>(V, std::int64_t at) { finish(load<V>(row.weight + at), at); });
  for (std::int64_t first = 0; first < row.length; first += row.run) {
    for_each_vector<Batch<T>>(row.run, [=, weight = row.weight[first / row.run]]<class V>(V, std::int64_t at) {
      finish(V(weight), first + at);
    });
  }
}

template <class T>
void carry_back_rows(const RowNormGradient<T>& given, std::int64_t begin, std::int64_t end) {
  for (std::int64_t row = begin; row < end; ++row) {
    const std::int64_t start = row * given.rows.length;
    const std::int64_t first_weight = row % given.rows.groups * (given.rows.length / given.rows.run);
    RowNormGradient<T> own{given.rows, given.gradient + start, given.of_weight + first_weight,
                           given.of_bias + first_weight};
    own.rows.input += start;
    own.rows.output += start;
    own.rows.weight += first_weight;
    carry_back_row(own);
  }
}

template <class T>
constexpr NormGradientLoop<T> fill(Target /*target*/, NormGradientLoop<T> /*entry*/) {
  return {&carry_back_rows<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
