namespace tenspan::detail::TENSPAN_TARGET {

/// The typed loops of argmax or argmin.
template <bool Largest, class T>
struct ArgLoops {
  using Rule = ArgExtreme<Largest, T>;
  using Value = comparable_t<T>;
  using V = Batch<Value>;

  /// The best so far; a negative position means that nothing has been seen.
  struct State {
    Value value;
    std::int64_t position;

    /// Candidates may come in any order: of equal ones, the earlier wins.
    void offer(const State& other) {
      if (position < 0 || Rule::beats(other.value, value) ||
          (other.position < position && !Rule::beats(value, other.value))) {
        *this = other;
      }
    }
  };

  static constexpr ReductionPass pass() {
    return {nullptr, sizeof(State), sizeof(std::int64_t), V::size, &start, &fold_runs, &fold_columns, &merge, &finish};
  }

  static void start(void* states, std::int64_t count) { std::fill_n(static_cast<State*>(states), count, State{0, -1}); }

  /// Tracking a position for every element would triple the work. So each lane notes only which stretch held its best,
  /// and one stretch is searched at the end.
  static void fold_runs(const void* /*reducer*/, const ReductionRuns& runs) {
    const auto* const data = static_cast<const T*>(runs.data);
    // Stretches are numbered in values of the element's own width.
    constexpr std::int64_t longest = (sizeof(Value) == 1 ? 127 : 32767) * stretch;
    for (std::int64_t first = 0; first < runs.length; first += longest) {
      const std::int64_t length = std::min(longest, runs.length - first);
      Leaders leaders[read_streams];
      const bool may_have_nan = length >= stretch && find_leaders(leaders, data + first, runs.stride, length);
      for (int run = 0; run < runs.used; ++run) {
        const T* const row = data + run * runs.stride + first;
        const State best =
            length < stretch || may_have_nan ? search_all(row, length) : search_leaders(leaders[run], row, length);
        auto& state = static_cast<State*>(runs.states)[runs.first_state + run * runs.state_step];
        state.offer({best.value, runs.position + run * runs.position_step + first + best.position});
      }
    }
  }

  /// Row numbers are held as values of the element's own width, in which even the narrowest can count a leaf's rows.
  static void fold_columns(const void* /*reducer*/, const ReductionBlock& given) {
    static_assert(reduction_leaf_rows <= 128);
    constexpr std::size_t widest = reduction_state_bytes / sizeof(State);
    Value best[widest];
    Value best_row[widest];
    const ReductionBlock block = given;
    for (std::int64_t row = 0; row < block.rows; ++row) {
      const T* data = static_cast<const T*>(block.data) + row * block.row_stride;
      for_each_vector<V>(block.columns, [&]<class W>(W, std::int64_t column) {
        const W value = load<W>(data + column);
        const W held = row == 0 ? value : load<W>(best + column);
        const W held_row = row == 0 ? W(0) : load<W>(best_row + column);
        const auto better = Rule::beats(value, held);
        store(best + column, choose(better, value, held));
        store(best_row + column, choose(better, W(static_cast<Value>(row)), held_row));
      });
    }
    if (block.rows > 0) offer_columns(block, best, best_row);
  }

  static void merge(void* states, const void* later, std::int64_t count) {
    for (std::int64_t index = 0; index < count; ++index) {
      static_cast<State*>(states)[index].offer(static_cast<const State*>(later)[index]);
    }
  }

  static void finish(const void* /*reducer*/, const void* states, const void* /*centers*/, std::int64_t count,
                     std::int64_t /*reduced*/, void* results, std::int64_t stride) {
    for (std::int64_t index = 0; index < count; ++index) {
      static_cast<std::int64_t*>(results)[index * stride] = static_cast<const State*>(states)[index].position;
    }
  }

 private:
  static constexpr std::int64_t stretch = 4 * V::size;

  /// Each lane's best value, and the number of the first stretch that had it.
  struct Leaders {
    V values;
    V stretches;
  };

  TENSPAN_INLINE static V better_of(V a, V b) { return Largest ? larger(a, b) : smaller(a, b); }

  /// A block's states have all seen the same rows. If those are none, as where the axis is short, nothing is compared.
  static void offer_columns(const ReductionBlock& block, const Value* best, const Value* best_row) {
    auto* const states = static_cast<State*>(block.states);
    const auto found = [&, first = block.position](std::int64_t column) {
      return State{best[column], first + static_cast<std::int64_t>(best_row[column])};
    };
    const std::int64_t columns = block.columns;
    if (columns > 0 && states[0].position < 0) {
      for (std::int64_t column = 0; column < columns; ++column) states[column] = found(column);
    } else {
      for (std::int64_t column = 0; column < columns; ++column) states[column].offer(found(column));
    }
  }

  /// The last stretch ends with the run, and may overlap the one before.
  static std::int64_t stretch_start(std::int64_t number, std::int64_t length) {
    return std::min(number * stretch, length - stretch);
  }

  /// Says whether the leaders are void because there may be a NaN. A sum finds that out on otherwise idle adders.
  static bool find_leaders(Leaders (&results)[read_streams], const T* data, std::int64_t stride, std::int64_t length) {
    Leaders leaders[read_streams];
    each_stream([&](int run) { leaders[run] = {load<V>(data + run * stride), V(0)}; });
    V sum(0);
    V number(0);
    for (std::int64_t next = 0; next < length; next += stretch, number += V(1)) {
      const T* const start = data + std::min(next, length - stretch);
      each_stream([&](int run) {
        const auto values = load<Batch<Value, 4>>(start + run * stride);
        const V best = fold_parts(values, &better_of);
        if constexpr (FloatLanes<V>) sum += fold_parts(values, Add{});
        Leaders& leader = leaders[run];
        leader.stretches = choose(Largest ? best > leader.values : best < leader.values, number, leader.stretches);
        leader.values = better_of(leader.values, best);
      });
    }
    each_stream([&](int run) { results[run] = leaders[run]; });
    return any_lane(is_nan(sum));
  }

  static State search_leaders(const Leaders& leaders, const T* row, std::int64_t length) {
    const auto smallest = [](V a, V b) { return smaller(a, b); };
    const V none(std::numeric_limits<Value>::max());
    const Value best = fold_lanes(leaders.values, &better_of);
    const Value number = fold_lanes(choose(leaders.values == V(best), leaders.stretches, none), smallest);
    const std::int64_t start = stretch_start(static_cast<std::int64_t>(number), length);
    V vector = none;
    TENSPAN_UNROLL(4)
    for (int part = 3; part >= 0; --part) {
      vector = choose(load<V>(row + start + part * V::size) == V(best), V(part), vector);
    }
    const Value part = fold_lanes(vector, smallest);
    const Value lane = fold_lanes(choose(vector == V(part), lane_numbers<V>(), none), smallest);
    return {best, start + static_cast<std::int64_t>(part) * V::size + static_cast<std::int64_t>(lane)};
  }

  static State search_all(const T* row, std::int64_t length) {
    State best{load<Value>(row), 0};
    for (std::int64_t index = 1; index < length; ++index) {
      if (const auto value = load<Value>(row + index); Rule::beats(value, best.value)) best = {value, index};
    }
    return best;
  }
};

template <class T, bool Largest>
constexpr ReductionPasses passes_of(const ArgExtreme<Largest, T>* /*reducer*/) {
  return {{ArgLoops<Largest, T>::pass()}, 1};
}

template <int Number, class T>
constexpr ListedReduction<Number, T> fill(Target /*target*/, ListedReduction<Number, T> /*entry*/) {
  return {passes_of<T>(static_cast<const type_at<Number, ListedReducers<T>>*>(nullptr))};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
