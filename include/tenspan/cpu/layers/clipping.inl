namespace tenspan::detail::TENSPAN_TARGET {

/// Clips the registers that `each(step)` hands to its step.
template <class T>
TENSPAN_INLINE void clip_each(const Clipping<T>& clipping, const auto& each) {
  using V = Batch<T>;
  if (!clipping.has_low) return;
  each([&](V& sum, auto...) { sum = larger(V(clipping.low), sum); });
  if (clipping.has_high) each([&](V& sum, auto...) { sum = smaller(V(clipping.high), sum); });
}

}  // namespace tenspan::detail::TENSPAN_TARGET
