namespace tenspan::detail::TENSPAN_TARGET {
namespace eight_bit {

/// Some columns of a strip, which fill so many registers. The last may reach past its end.
template <int Parts>
class StripColumns {
  using W = Batch<std::int32_t, Parts>;
  using V = Batch<float, Parts>;

 public:
  TENSPAN_INLINE StripColumns(const Strip& strip, std::int64_t first, const ColumnTerms& terms,
                              const IntegerResult& result)
      : strip_(strip), first_(first), terms_(terms), result_(result) {}

  template <class R>
  TENSPAN_INLINE void finish(const ActivationLoop<float>& activate) const {
    const std::int64_t output = strip_.first_output + first_;
    const W start = load<W>(terms_.totals.data() + output) * W(-strip_.zero_term);
    const std::int32_t* const sums = strip_.sums + first_;
    const std::int64_t stride = strip_.stride;
    const auto sum_at = [&](std::int64_t row) { return load<W>(sums + row * stride) + start; };
    if constexpr (std::same_as<R, std::int32_t>) {
      write<R>(sum_at);
    } else {
      const ActivationSetting& activation = result_.activation;
      const bool is_bound = activation.kind == ActivationKind::none || activation.kind == ActivationKind::clip;
      const V unit(is_bound ? result_.scale : 1);
      const V factors = V(result_.input_scale) * load<V>(terms_.scales.data() + output) / unit;
      const V bias = load<V>(terms_.bias.data() + output) / unit;
      const auto real_at = [&](std::int64_t row) { return multiply_add(reals_of(sum_at(row)), factors, bias); };
      if (is_bound) return write_within<R>(real_at, activation);
      V reals[strip_rows];
      for (std::int64_t row = 0; row < strip_.rows; ++row) reals[row] = real_at(row);
      activate.run(activation, reinterpret_cast<float*>(reals), strip_.rows * V::size, 1, 0);
      const V inverse(1 / result_.scale);
      write_within<R>([&](std::int64_t row) { return reals[row] * inverse; }, {});
    }
  }

 private:
  /// `real_at` counts in steps of the result's scale.
  template <class R>
  TENSPAN_INLINE void write_within(const auto& real_at, const ActivationSetting& bounds) const {
    const bool clips = bounds.kind == ActivationKind::clip;
    const float first = clips ? static_cast<float>(bounds.first) / result_.scale : -infinity<float>;
    const float second = clips ? static_cast<float>(bounds.second) / result_.scale : infinity<float>;
    const bool is_reversed = clips && result_.scale < 0;
    V low(is_reversed ? second : first);
    V high(is_reversed ? first : second);
    if constexpr (std::same_as<R, float>) {
      write<R>([&](std::int64_t row) { return smaller(high, larger(low, real_at(row))); });
    } else {
      const V least(lowest<R> - result_.zero_point);
      const V most(highest<R> - result_.zero_point);
      low = smaller(larger(low, least), most);
      high = smaller(larger(high, least), most);
      const W zero(result_.zero_point);
      write<R>([&](std::int64_t row) { return nearest_words(smaller(larger(real_at(row), low), high)) + zero; });
    }
  }

  template <class R>
  TENSPAN_INLINE void write(const auto& value_at) const {
    R* const target = reinterpret_cast<R*>(result_.volume.data) + strip_.first_output + first_;
    const std::int64_t* const places = strip_.places;
    const std::int64_t rows = strip_.rows;
    const std::int64_t count = strip_.outputs - first_;
    if (count >= V::size) {
      for (std::int64_t row = 0; row < rows; ++row) store_integers(target + places[row], value_at(row));
    } else if constexpr (Parts == 1) {
      for (std::int64_t row = 0; row < rows; ++row) {
        R lanes[static_cast<std::size_t>(V::size)];
        store_integers(lanes, value_at(row));
        for (std::int64_t lane = 0; lane < count && lane < V::size; ++lane) target[places[row] + lane] = lanes[lane];
      }
    }
  }

  const Strip& strip_;
  std::int64_t first_;
  const ColumnTerms& terms_;
  const IntegerResult& result_;
};

template <class R>
[[gnu::flatten]] void finish_as(const Strip& strip, const ColumnTerms& terms, const IntegerResult& result,
                                const ActivationLoop<float>& activate) {
  constexpr std::int64_t lanes = Words::size;
  std::int64_t first = 0;
  for (; first + 2 * lanes <= strip.outputs; first += 2 * lanes)
    StripColumns<2>(strip, first, terms, result).template finish<R>(activate);
  for (; first < strip.outputs; first += lanes)
    StripColumns<1>(strip, first, terms, result).template finish<R>(activate);
}

inline void finish(const Strip& strip, const ColumnTerms& terms, const IntegerResult& result,
                   const ActivationLoop<float>& activate) {
  if (result.dtype == DType::int32) return finish_as<std::int32_t>(strip, terms, result, activate);
  if (result.dtype == DType::float32) return finish_as<float>(strip, terms, result, activate);
  if (result.dtype == DType::int8) return finish_as<std::int8_t>(strip, terms, result, activate);
  finish_as<std::uint8_t>(strip, terms, result, activate);
}

inline void remove_zero_points(const Strip& strip, const ColumnTerms& terms, const std::int32_t* input_sums) {
  for (std::int64_t first = 0; first < strip.outputs; first += Words::size) {
    const auto zeros = load<Words>(terms.zero_points.data() + strip.first_output + first);
    for (std::int64_t row = 0; row < strip.rows; ++row) {
      std::int32_t* const sums = strip.sums + row * strip.stride + first;
      store(sums, load<Words>(sums) - zeros * Words(input_sums[row]));
    }
  }
}

}  // namespace eight_bit

constexpr FinishLoops fill(Target /*target*/, FinishLoops /*entry*/) {
  return {&eight_bit::finish, &eight_bit::remove_zero_points};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
