namespace tenspan::detail::TENSPAN_TARGET {

template <class T>
struct WinogradTransforms : WinogradPoints {
  using V = Batch<T>;
  using Plan = WinogradPlan<T>;
  using Tiles = WinogradTiles;

  /// Six inputs to their six values, in place.
  TENSPAN_INLINE static void of_inputs(V (&x)[side]) {
    const V both(near * near * far * far);
    const V either(near * near + far * far);
    const V near_even = subtract_product(V(far * far), x[2], x[4]);
    const V near_odd = subtract_product(V(far * far), x[1], x[3]);
    const V far_even = subtract_product(V(near * near), x[2], x[4]);
    const V far_odd = subtract_product(V(near * near), x[1], x[3]);
    x[0] = multiply_add(both, x[0], subtract_product(either, x[2], x[4]));
    x[5] = multiply_add(both, x[1], subtract_product(either, x[3], x[5]));
    x[1] = multiply_add(V(near), near_odd, near_even);
    x[2] = subtract_product(V(near), near_odd, near_even);
    x[3] = multiply_add(V(far), far_odd, far_even);
    x[4] = subtract_product(V(far), far_odd, far_even);
  }

  /// Six products to the outputs, which take the first four places.
  TENSPAN_INLINE static void of_products(V (&x)[side]) {
    const V near_even = x[1] + x[2];
    const V near_odd = x[1] - x[2];
    const V far_even = x[3] + x[4];
    const V far_odd = x[3] - x[4];
    x[0] = x[0] + near_even + far_even;
    x[1] = multiply_add(V(near), near_odd, V(far) * far_odd);
    x[2] = multiply_add(V(near * near), near_even, V(far * far) * far_even);
    x[3] = multiply_add(V(near * near * near), near_odd, multiply_add(V(far * far * far), far_odd, x[5]));
  }

  /// Runs a transform down the columns of a tile, and then along the first `Kept` rows of that.
  template <int Kept>
  TENSPAN_INLINE static void transform(const T* from, std::int64_t row_stride, std::int64_t column_stride,
                                       const auto& line, const auto& write) {
    V halfway[static_cast<std::size_t>(Kept)][side];
    for (int column = 0; column < side; ++column, from += column_stride) {
      V x[side];
      TENSPAN_UNROLL(6)
      for (int row = 0; row < side; ++row) x[row] = load<V>(from + row * row_stride);
      line(x);
      TENSPAN_UNROLL(6)
      for (int row = 0; row < Kept; ++row) halfway[row][column] = x[row];
    }
    for (int row = 0; row < Kept; ++row) {
      V x[side];
      TENSPAN_UNROLL(6)
      for (int column = 0; column < side; ++column) x[column] = halfway[row][column];
      line(x);
      TENSPAN_UNROLL(6)
      for (int column = 0; column < Kept; ++column) write(row, column, x[column]);
    }
  }

  [[gnu::flatten]] static void transform_inputs(const Plan& plan, const T* staged, Tiles tiles, T* values) {
    const std::int64_t channels = plan.channels;
    const std::int64_t stride = plan.value_stride;
    for (std::int64_t tile = 0; tile < tiles.count; ++tile) {
      const WinogradInputs<T> inputs = plan.inputs_of(staged, tiles, tile);
      for (std::int64_t lane = 0; lane < channels; lane += V::size) {
        T* const to = values + tile * channels + lane;
        store(to + points * stride, MarginLoops<T>::least_of(inputs, lane));
        transform<side>(
            inputs.corner + lane, inputs.row_stride, channels, [](V(&x)[side]) { of_inputs(x); },
            [&](int row, int column, V value) { store(to + (row * side + column) * stride, value); });
      }
    }
  }

  [[gnu::flatten]] static void transform_products(const Plan& plan, const T* products, Tiles tiles, const T* bias,
                                                  std::int64_t width, T* results) {
    const std::int64_t row_stride = tiles.pitch() * width;
    for (std::int64_t tile = 0; tile < tiles.count; ++tile) {
      T* const corner = results + tiles.corner(tile, tiles.pitch()) * width;
      for (std::int64_t lane = 0; lane < width; lane += V::size) {
        const V added = load<V>(bias + lane);
        transform<outputs>(
            products + tile * width + lane, side * plan.product_stride, plan.product_stride,
            [](V(&x)[side]) { of_products(x); },
            [&](int row, int column, V sum) { store(corner + row * row_stride + column * width + lane, sum + added); });
      }
    }
  }
};

template <class T>
constexpr WinogradLoops<T> fill(Target /*target*/, WinogradLoops<T> /*entry*/) {
  return {&WinogradTransforms<T>::transform_inputs, &WinogradTransforms<T>::transform_products,
          &MarginLoops<T>::write_all, &MarginLoops<T>::suffice};
}

}  // namespace tenspan::detail::TENSPAN_TARGET
