namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
struct SlopeRun {
  template <class Function>
  TENSPAN_HOST_DEVICE void operator()(const Function function) const {
    using V = Batch<T>;
    const SlopeRun own = *this;
    std::int64_t at = 0;
    for (; at + V::size <= own.count; at += V::size)
      store(own.result + at, function.carry_back(load<V>(own.input + at), load<V>(own.gradient + at)));
    for (; at < own.count; ++at) own.result[at] = function.carry_back(own.input[at], own.gradient[at]);
  }

  const T* input;
  const T* gradient;
  T* result;
  std::int64_t count;
};

template <class T>
void carry_back_run(const ActivationSetting& activation, const T* input, const T* gradient, T* result,
                    std::int64_t count) {
  with_activation<T>(activation, SlopeRun<T>{input, gradient, result, count});
}

template <class T>
constexpr SlopeLoop<T> fill(Target /*target*/, SlopeLoop<T> /*entry*/) {
  return {&carry_back_run<T>};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
