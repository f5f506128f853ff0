namespace tenspan::detail::TENSPAN_TARGET {

/// Reads a row in steps of `Width` elements. A constant is read from `Width` copies of itself without moving on, so
/// that one loop serves every mix of arrays and constants.
template <class T, int Width>
class RowReader {
 public:
  TENSPAN_INLINE RowReader(const Row& row, std::size_t operand, std::byte* copies)
      : data_(reinterpret_cast<const T*>(row.data[operand])) {
    if (((row.constants >> operand) & 1U) == 0) return;
    T* const repeated = reinterpret_cast<T*>(copies);
    for (int lane = 0; lane < Width; ++lane) repeated[lane] = *data_;
    data_ = repeated;
    step_ = 0;
  }

  [[nodiscard]] TENSPAN_INLINE const T* at(std::int64_t index) const { return data_ + index * step_; }

 private:
  const T* data_;
  std::int64_t step_ = 1;
};

template <class Out, class Result>
TENSPAN_INLINE void store_result(Out* target, Result result, bool streaming) {
  if constexpr (is_batch<Result> && std::same_as<Out, lane_t<Result>>) {
    if (streaming) {
      constexpr int lanes = register_lanes<Out>;
      TENSPAN_UNROLL(8)
      for (int part = 0; part < Result::size / lanes; ++part) {
        stream_bytes(reinterpret_cast<std::byte*>(target + part * lanes), result.parts[part]);
      }
      return;
    }
  }
  store(target, result);
}

/// The last batch ends with the row and may overlap the one before. It is computed first and put aside, since an output
/// that is also an input has changed by the end. One loop does both jobs, so that the function is compiled once.
template <class V, class Function, class Out, class... Readers>
TENSPAN_INLINE void apply_to_batches(const Function& function, Out* target, const Row& row, Readers... readers) {
  const std::int64_t last = row.count - V::size;
  StackBuffer<V::size * sizeof(Out)> aside;
  for (bool is_last = true;; is_last = false) {
    Out* place = is_last ? reinterpret_cast<Out*>(aside.bytes) : target;
    const std::int64_t end = is_last ? last + 1 : last;
    const bool streaming = !is_last && row.streaming;
    for (std::int64_t index = is_last ? last : 0; index < end; index += V::size, place += V::size) {
      store_result(place, function(load<V>(readers.at(index))...), streaming);
    }
    if (!is_last) break;
  }
  std::memcpy(static_cast<void*>(target + last), aside.bytes, sizeof(Out) * V::size);
}

/// Starts the next batch, and finishes the one that was started before.
template <class V, class Function, class Started, class In>
TENSPAN_INLINE V next_stage(const Function& function, Started& started, const In* next) {
  const Started before = started;
  started = function.start(load<V>(next));
  return function.finish(before);
}

/// `apply_to_batches` for a `Staged` function, which reads each batch before it writes the one before.
template <class V, std::derived_from<Staged> Function, class Out, class Reader>
TENSPAN_INLINE void apply_in_stages(const Function& function, Out* target, const Row& row, Reader reader) {
  const bool streaming = row.streaming;
  const std::int64_t last = row.count - V::size;
  auto started = function.start(load<V>(reader.at(0)));
  std::int64_t index = 0;
  for (; index + V::size <= last; index += V::size) {
    store_result(target + index, next_stage<V>(function, started, reader.at(index + V::size)), streaming);
  }
  if (index < last) store_result(target + index, next_stage<V>(function, started, reader.at(last)), streaming);
  store(target + last, function.finish(started));
}

template <class Function, class Out, class... In>
TENSPAN_INLINE void apply_to_block(const Function& function, Out* target, std::int64_t length, const In*... sources) {
  TENSPAN_INDEPENDENT_ITERATIONS
  for (std::int64_t index = 0; index < length; ++index)
    store(target + index, function(load<compute_t<In>>(sources + index)...));
}

template <class T>
TENSPAN_INLINE Batch<T> magnitudes_of(const std::complex<T>* values) {
  const auto low = load<Batch<T>>(reinterpret_cast<const T*>(values));
  const auto high = load<Batch<T>>(reinterpret_cast<const T*>(values) + Batch<T>::size);
  Batch<T> reals;
  Batch<T> imaginaries;
  reals.parts[0] = every_other_lane<0, T>(low.parts[0], high.parts[0]);
  imaginaries.parts[0] = every_other_lane<1, T>(low.parts[0], high.parts[0]);
  return Hypot{}(reals, imaginaries);
}

/// The magnitudes of a spectrum would otherwise cost more than its transform. The last few are padded, so that none
/// depends on its place.
template <std::floating_point T>
TENSPAN_INLINE void apply_to_block(const Absolute& /*function*/, T* target, std::int64_t length,
                                   const std::complex<T>* source) {
  constexpr int lanes = Batch<T>::size;
  for (; length >= lanes; length -= lanes, source += lanes, target += lanes) store(target, magnitudes_of(source));
  if (length == 0) return;
  std::complex<T> last[static_cast<std::size_t>(lanes)];
  for (std::int64_t lane = 0; lane < lanes; ++lane) last[lane] = source[std::min(lane, length - 1)];
  FirstLanes<T>(length).write(target, magnitudes_of(last));
}

/// Blocks of a fixed length, free of dependences, are what compilers vectorise even at -O2.
template <int Width, class Function, class Out, class... In>
TENSPAN_INLINE void apply_to_scalars(const Function& function, Out* target, std::int64_t count,
                                     RowReader<In, Width>... readers) {
  std::int64_t start = 0;
  for (; start + Width <= count; start += Width) apply_to_block(function, target + start, Width, readers.at(start)...);
  apply_to_block(function, target + start, count - start, readers.at(start)...);
}

/// The typed row loop of one function on one list of element types.
template <class Function, class Out, class First, class... More>
struct ElementwiseLoop {
  static constexpr bool batched = takes_batches<Function, First, More...>() && !std::derived_from<Function, PerElement>;
  static constexpr bool interleaved = std::derived_from<Function, Interleaved>;
  using V = Vector<compute_t<First>, interleaved ? register_count / 8 : 1>;
  static constexpr int width = batched ? lanes_of<V> : 64;

  static constexpr RowLoop described() { return {&run, nullptr, batched ? width : 1, interleaved ? 4 : 1}; }

  static void run(const void* function, const Row& row) {
    run_typed<First, More...>(*static_cast<const Function*>(function), row, std::index_sequence_for<First, More...>{});
  }

 private:
  template <class... In, std::size_t... Index>
  [[gnu::noinline]] static void run_typed(const Function& function, const Row& row,
                                          std::index_sequence<Index...> /*inputs*/) {
    StackBuffer<width * std::max({sizeof(In)...})> copies[sizeof...(In)];
    auto* target = reinterpret_cast<Out*>(row.data[0]);
    if constexpr (batched && std::derived_from<Function, Staged>) {
      apply_in_stages<V>(function, target, row, RowReader<In, width>(row, Index + 1, copies[Index].bytes)...);
    } else if constexpr (batched) {
      apply_to_batches<V>(function, target, row, RowReader<In, width>(row, Index + 1, copies[Index].bytes)...);
    } else {
      apply_to_scalars<width>(function, target, row.count,
                              RowReader<In, width>(row, Index + 1, copies[Index].bytes)...);
    }
  }
};

template <int Number, class Out, class... In>
constexpr ListedRowLoop<Number, Out, In...> fill(Target /*target*/, ListedRowLoop<Number, Out, In...> entry) {
  using Function = type_at<Number, ListedFunctions<last_t<In...>>>;
  entry.loop = ElementwiseLoop<Function, Out, In...>::described();
  return entry;
}

}  // namespace tenspan::detail::TENSPAN_TARGET
