// The lines of a compressed matrix times a contiguous vector.

namespace tenspan::detail::TENSPAN_TARGET {

/// An entry's dense row is asked for this many entries early.
inline constexpr std::int64_t row_lead = 40;

/// How many entries `prefetch_entries` asks for.
inline constexpr std::int64_t prefetched_entries = 32;

/// Whether a matrix is too large for the level 2 cache to keep it from one product to the next.
template <class T, class Index>
bool is_streamed(const CompressedSpan<T, Index>& matrix) {
  return matrix.lines.entries > 1 << 18;
}

/// Asks for later entries. The scattered reads of the vector hide their order from the processor.
template <class T, class Index>
TENSPAN_INLINE void prefetch_entries(const CompressedSpan<T, Index>& matrix, std::int64_t entry) {
  constexpr std::int64_t lead = 256;
  prefetch_run(matrix.indices, entry + lead, prefetched_entries);
  prefetch_run(matrix.values, entry + lead, prefetched_entries);
}

template <class T, class Index>
TENSPAN_INLINE compute_t<T> dot_by_scalars(const CompressedSpan<T, Index>& matrix, const T* vector, std::int64_t begin,
                                           std::int64_t end) {
  using Sum = compute_t<T>;
  const auto add_term = [&](Sum sum, std::int64_t entry) {
    return multiply_add(load<Sum>(matrix.values + entry), load<Sum>(vector + matrix.indices[entry]), sum);
  };
  Sum even(0);
  Sum odd(0);
  for (; begin + 2 <= end; begin += 2) {
    even = add_term(even, begin);
    odd = add_term(odd, begin + 1);
  }
  return plus(begin < end ? add_term(even, begin) : even, odd);
}

#if TENSPAN_SIMD

/// Takes four entries at a time, which beats the processors' gathers. The last four may reach into the next line and
/// are masked, which saves a branch that short lines would mispredict.
template <class Index>
TENSPAN_INLINE float dot_by_fours(const CompressedSpan<float, Index>& matrix, const float* vector, std::int64_t begin,
                                  std::int64_t end) {
  using Four = builtin_t<float, 4>;
  const auto terms = [&](std::int64_t entry) {
    const Index* const at = matrix.indices + entry;
    return reinterpret_cast<const UntypedVector<float, 4>*>(matrix.values + entry)->value *
           Four{vector[at[0]], vector[at[1]], vector[at[2]], vector[at[3]]};
  };
  Four sums{};
  for (; end - begin > prefetched_entries; begin += prefetched_entries) {
    prefetch_entries(matrix, begin + prefetched_entries);
    TENSPAN_UNROLL(4)
    for (std::int64_t entry = begin; entry < begin + prefetched_entries; entry += 8)
      sums += terms(entry) + terms(entry + 4);
  }
  for (; begin + 4 < end; begin += 4) sums += terms(begin);
  const Four last = terms(begin);  // nvcc crashes on a choice between vectors whose type is still dependent.
  sums += builtin_t<int, 4>{0, 1, 2, 3} < static_cast<int>(end - begin) ? last : Four{};
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

#endif

template <class T, class Index>
TENSPAN_INLINE compute_t<T> dot_line(const CompressedSpan<T, Index>& matrix, const T* vector, std::int64_t begin,
                                     std::int64_t end) {
#if TENSPAN_SIMD
  if constexpr (std::same_as<T, float>) {
    if (end + 4 <= matrix.lines.entries) return dot_by_fours(matrix, vector, begin, end);
  }
#endif
  return dot_by_scalars(matrix, vector, begin, end);
}

template <class T, class Index, class Out>
[[gnu::noinline]] void dot_lines(const CompressedSpan<T, Index> matrix, const T* vector,
                                 const LineBlock<Index, Out> block) {
  const bool streamed = is_streamed(matrix);
  for (std::int64_t line = 0; line < block.count; ++line) {
    if (streamed) prefetch_entries(matrix, block.offsets[line]);
    store(block.result + line * block.stride, dot_line(matrix, vector, block.offsets[line], block.offsets[line + 1]));
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET
