namespace tenspan::detail::TENSPAN_TARGET {

template <class Reducer>
concept Centered = requires { typename Reducer::Center; };

/// Calls `step(run)` for each stream, unrolled so that arrays indexed by it stay in registers.
template <class Step>
TENSPAN_INLINE void each_stream(Step step) {
  TENSPAN_UNROLL(4)
  for (int run = 0; run < read_streams; ++run) step(run);
}

/// The typed loops of a reducer on elements of type `T`.
template <class Reducer, class T>
struct FoldLoops {
  using Input = typename Reducer::Input;
  using State = typename Reducer::State;
  using Result = typename Reducer::Result;
  template <class V>
  using StateOf = std::conditional_t<is_batch<V>, V, State>;

  static constexpr ReductionPass pass(const Reducer* reducer) {
    return {reducer,       sizeof(State), sizeof(Result), lanes_of<Vector<Input>>, &start, &fold_runs,
            &fold_columns, &merge,        &finish};
  }

  /// Folds `Count` vectors that lie `stride` apart, pairwise.
  template <int Count, class V>
  TENSPAN_INLINE static StateOf<V> fold_tree(const Reducer& reducer, const T* data, std::int64_t stride, V center) {
    if constexpr (Count == 1) {
      return reducer.prepare(load<V>(data), center);
    } else {
      return Reducer::combine(fold_tree<Count / 2>(reducer, data, stride, center),
                              fold_tree<Count / 2>(reducer, data + Count / 2 * stride, stride, center));
    }
  }

  static void start(void* states, std::int64_t count) {
    using V = Vector<State>;
    for (std::int64_t index = 0; index < count; index += lanes_of<V>)
      store(static_cast<State*>(states) + index, V(Reducer::identity()));
  }

  /// No running total takes more than a few dozen terms.
  static void fold_runs(const void* erased, const ReductionRuns& runs) {
    using V = Vector<Input>;
    constexpr std::int64_t lanes = lanes_of<V>;
    const auto reducer = *static_cast<const Reducer*>(erased);
    const auto* const data = static_cast<const T*>(runs.data);
    const std::int64_t length = runs.length;
    const std::int64_t stride = runs.stride;
    V centers[read_streams];
    StateOf<V> totals[read_streams];
    each_stream([&](int run) {
      centers[run] = V(center_at<Input>(runs.centers, runs.first_state + run * runs.state_step));
      totals[run] = StateOf<V>(Reducer::identity());
    });
    std::int64_t index = 0;
    while (index + 2 * lanes <= length) {
      StateOf<V> subtotals[read_streams];
      each_stream([&](int run) { subtotals[run] = StateOf<V>(Reducer::identity()); });
      for (const std::int64_t last = std::min(length - 2 * lanes, index + 62 * lanes); index <= last;
           index += 2 * lanes) {
        each_stream([&](int run) {
          subtotals[run] =
              Reducer::combine(subtotals[run], fold_tree<2>(reducer, data + run * stride + index, lanes, centers[run]));
        });
      }
      each_stream([&](int run) { totals[run] = Reducer::combine(totals[run], subtotals[run]); });
    }
    StateOf<V> results[read_streams];
    each_stream([&](int run) { results[run] = totals[run]; });
    for (int run = 0; run < runs.used; ++run) finish_run(reducer, runs, run, index, results[run]);
  }

  static void fold_columns(const void* erased, const ReductionBlock& block) {
    const auto reducer = *static_cast<const Reducer*>(erased);
    const std::int64_t sets = block.rows / read_streams;
    for (std::int64_t row = 0; row < sets; ++row) fold_some_rows<read_streams>(reducer, block, row, sets);
    for (std::int64_t row = sets * read_streams; row < block.rows; ++row) fold_some_rows<1>(reducer, block, row, 0);
  }

  static void merge(void* states, const void* later, std::int64_t count) {
    for_each_vector<Vector<State>>(count, [&]<class V>(V, std::int64_t index) {
      State* const state = static_cast<State*>(states) + index;
      store(state, Reducer::combine(load<V>(state), load<V>(static_cast<const State*>(later) + index)));
    });
  }

  static void finish(const void* erased, const void* states, const void* centers, std::int64_t count,
                     std::int64_t reduced, void* results, std::int64_t stride) {
    const auto reducer = *static_cast<const Reducer*>(erased);
    for (std::int64_t index = 0; index < count; ++index) {
      static_cast<Result*>(results)[index * stride] =
          reducer.finish(static_cast<const State*>(states)[index], center_at<Input>(centers, index), reduced);
    }
  }

 private:
  template <class V>
  TENSPAN_INLINE static V center_at(const void* centers, std::int64_t index) {
    if constexpr (Centered<Reducer>) return load<V>(static_cast<const Input*>(centers) + index);
    return V(0);
  }

  /// Folds a run's vector of totals, and its elements from `index` on, into its state.
  template <class Totals>
  TENSPAN_INLINE static void finish_run(const Reducer& reducer, const ReductionRuns& runs, int run, std::int64_t index,
                                        Totals totals) {
    using V = Vector<Input>;
    const T* const data = static_cast<const T*>(runs.data) + run * runs.stride;
    const std::int64_t state = runs.first_state + run * runs.state_step;
    const auto center = center_at<Input>(runs.centers, state);
    if (index + lanes_of<V> <= runs.length) {
      totals = Reducer::combine(totals, fold_tree<1>(reducer, data + index, 0, V(center)));
      index += lanes_of<V>;
    }
    State total = fold_lanes(totals, [](auto a, auto b) { return Reducer::combine(a, b); });
    for (; index < runs.length; ++index) {
      total = Reducer::combine(total, fold_tree<1>(reducer, data + index, 0, center));
    }
    static_cast<State*>(runs.states)[state] = Reducer::combine(static_cast<State*>(runs.states)[state], total);
  }

  template <int Count>
  TENSPAN_INLINE static void fold_some_rows(const Reducer& reducer, const ReductionBlock block, std::int64_t row,
                                            std::int64_t step) {
    const T* const data = static_cast<const T*>(block.data) + row * block.row_stride;
    for_each_vector<Vector<Input>>(block.columns, [&]<class V>(V, std::int64_t column) {
      State* const state = static_cast<State*>(block.states) + column;
      const auto folded =
          fold_tree<Count>(reducer, data + column, step * block.row_stride, center_at<V>(block.centers, column));
      store(state, Reducer::combine(load<StateOf<V>>(state), folded));
    });
  }
};

template <class Reducer>
inline constexpr Reducer stateless{};

template <class T, class Reducer>
constexpr ReductionPasses passes_of(const Reducer* reducer) {
  ReductionPasses passes{};
  if constexpr (Centered<Reducer>) passes = passes_of<T>(&stateless<typename Reducer::Center>);
  passes.each[passes.count++] = FoldLoops<Reducer, T>::pass(reducer);
  return passes;
}

}  // namespace tenspan::detail::TENSPAN_TARGET
