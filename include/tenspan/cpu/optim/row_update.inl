// An optimizer's step on the CPU. Every element goes through the one SIMD loop, so its result does not depend on where
// it lies: those of narrow or strided rows, and the ends of other rows, are gathered for it.

namespace tenspan::detail::TENSPAN_TARGET {

template <class Rule, class T>
class RowUpdater {
 public:
  RowUpdater(const Rule& rule, const RowUpdate<T>& update) : rule_(rule), update_(update) {}

  /// Updates the elements at these positions of the gradient.
  void run(std::int64_t begin, std::int64_t end) {
    std::int64_t column = begin % update_.width;
    for (std::int64_t place = begin / update_.width; begin < end; ++place, column = 0) {
      if (update_.rows != nullptr && place + lead < update_.count) prefetch_row(update_.rows[place + lead]);
      const std::int64_t row = update_.row_at(place);
      const std::int64_t length = std::min(update_.width - column, end - begin);
      update_run(update_.weights + row * update_.row_stride + column * update_.column_stride, begin,
                 row * update_.width + column, length);
      begin += length;
    }
    flush();
  }

 private:
  using State = compute_t<T>;
  using V = Batch<State>;
  static constexpr std::int64_t capacity = 128;
  /// How many rows ahead one is asked for.
  static constexpr std::int64_t lead = 8;

  [[gnu::noinline]] static void update_vectors(Rule rule, RowUpdate<T> update, T* weights, std::int64_t position,
                                               std::int64_t state, std::int64_t count) {
    for (std::int64_t index = 0; index < count; index += V::size)
      apply_rule<V>(rule, update, weights + index, position + index, state + index);
  }

  TENSPAN_INLINE void prefetch_row(std::int64_t row) const {
    constexpr std::int64_t per_cache_line = 64 / sizeof(State);
    for (std::int64_t column = 0; column < std::min(update_.width, 8 * per_cache_line); column += per_cache_line) {
      prefetch(update_.weights, row * update_.row_stride + column * update_.column_stride);
      for (int part = 0; part < Rule::states; ++part) prefetch(update_.states[part], row * update_.width + column);
    }
  }

  TENSPAN_INLINE void update_run(T* weights, std::int64_t position, std::int64_t state, std::int64_t length) {
    const std::int64_t whole = update_.column_stride == 1 ? length / V::size * V::size : 0;
    if (whole > 0) update_vectors(rule_, update_, weights, position, state, whole);
    for (std::int64_t index = whole; index < length; ++index) {
      origins_[waiting_] = {weights + index * update_.column_stride, state + index};
      gradient_[waiting_] = update_.gradient[position + index];
      if (++waiting_ == capacity) flush();
    }
  }

  [[gnu::noinline]] void flush() {
    if (waiting_ == 0) return;
    const std::int64_t padded = round_up(waiting_, V::size);
    T weights[capacity];
    State states[most_states][capacity];
    std::fill(gradient_ + waiting_, gradient_ + padded, gradient_[0]);
    std::fill(origins_ + waiting_, origins_ + padded, origins_[0]);
    for (std::int64_t index = 0; index < padded; ++index) {
      weights[index] = *origins_[index].weight;
      for (int part = 0; part < Rule::states; ++part) states[part][index] = update_.states[part][origins_[index].state];
    }
    update_vectors(rule_, {weights, 0, 1, gradient_, nullptr, 1, padded, {states[0], states[1], states[2]}}, weights, 0,
                   0, padded);
    for (std::int64_t index = 0; index < waiting_; ++index) {
      *origins_[index].weight = weights[index];
      for (int part = 0; part < Rule::states; ++part) update_.states[part][origins_[index].state] = states[part][index];
    }
    waiting_ = 0;
  }

  struct Origin {
    T* weight;
    std::int64_t state;
  };

  Rule rule_;
  RowUpdate<T> update_;
  std::int64_t waiting_ = 0;
  Origin origins_[capacity];
  T gradient_[capacity];
};

template <class Rule, class T>
void update_range(const void* rule, const RowUpdate<T>& update, std::int64_t begin, std::int64_t end) {
  RowUpdater<Rule, T>(*static_cast<const Rule*>(rule), update).run(begin, end);
}

template <int Number, class T>
constexpr UpdateLoop<Number, T> fill(Target /*target*/, UpdateLoop<Number, T> /*entry*/) {
  return {&update_range<type_at<Number, ListedRules<compute_t<T>>>, T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
