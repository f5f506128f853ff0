namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
struct ActivateRun {
  template <class Function>
  TENSPAN_HOST_DEVICE void operator()(const Function function) const {
    using V = Batch<T>;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (T *at = values + row * stride, *const end = at + count; at < end; at += V::size)
        store(at, function(load<V>(at)));
    }
  }

  T* values;
  std::int64_t count;
  std::int64_t rows;
  std::int64_t stride;
};

template <class T>
void activate_rows(const ActivationSetting& activation, T* values, std::int64_t count, std::int64_t rows,
                   std::int64_t stride) {
  with_activation<T>(activation, ActivateRun<T>{values, count, rows, stride});
}

template <class T>
constexpr ActivationLoop<T> fill(Target /*target*/, ActivationLoop<T> /*entry*/) {
  return {&activate_rows<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
