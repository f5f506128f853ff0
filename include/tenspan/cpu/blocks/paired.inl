// Winograd's inner product, for processors that add and multiply in separate units:
//
//   a0 w0 + a1 w1 = (a0 + w1) (a1 + w0) - a0 a1 - w0 w1
//
// The last two terms belong to a row and to a column, so a pair of inputs costs one multiplication. Of every eight
// inputs, 0 and 1 are such a pair, and so are 4 and 5, with a1 and w1 negated so that those terms do not pile up.
//
// It is as accurate as plain products only if all four numbers are of one size. So rows and columns are scaled by
// powers of two, and those that are too uneven for that are multiplied plainly.

namespace tenspan::detail::TENSPAN_TARGET::blockwise {

static_assert(lanes == paired_group && tile_vectors == 2);

/// Where it was measured to be faster than plain products: on AMD's Zen 3.
inline bool pairs_pay() { return __builtin_cpu_is("amdfam19h") != 0; }

/// The nearest power of two, or 1 for a size that is close to the ends of the range, or beyond them.
template <class V>
TENSPAN_INLINE V unit_near(V size) {
  const auto bits = to_bits(size * 1.41F);
  const V power = from_bits(bits & decltype(bits)(0x7f800000U));
  return choose(size > V(0x1p-60F) && size < V(0x1p60F), power, V(1));
}

/// Leaves room between its groups for those of the tile's other rows, and fills the last one up with zeros.
template <class T>
[[gnu::flatten]] BalancedRow balance_row(const T* row, std::int64_t count, T* groups) {
  const auto each_group = [&](const auto& use) {
    std::int64_t at = 0;
    for (; at + lanes <= count; at += lanes) use(at, load<Reals>(row + at));
    if (at < count) use(at, FirstLanes<T>(count - at).read(row + at));
  };
  Reals squares = 0;
  each_group([&](std::int64_t, Reals inputs) { squares = multiply_add(inputs, inputs, squares); });
  const T size = square_root(lane_sum(squares) / static_cast<T>(count));
  const T unit = unit_near(size);
  const Reals inverse = 1 / unit;
  Reals products = 0;
  Reals squared_products = 0;
  Reals sizeable = 0;
  each_group([&](std::int64_t at, Reals inputs) {
    const Reals scaled = inputs * inverse;
    store(groups + at * paired_rows, scaled);
    const Reals product = scaled * straddling<1>(scaled, scaled);
    products += product;
    squared_products = multiply_add(product, product, squared_products);
    sizeable += choose(magnitude(scaled) > 0x1p-4F, Reals(1), Reals(0));
  });
  const Lanes terms(products);
  const Lanes squared_terms(squared_products);
  const T pairs = static_cast<T>(count) / 4;
  return {
      unit, terms.values[0] - terms.values[4],
      size < 2 * unit && lane_sum(sizeable) > pairs && squared_terms.values[0] + squared_terms.values[4] < 16 * pairs};
}

/// What a tile needs to know of some rows of a panel, which it has in float and divided by their `units`.
struct BalancedColumns {
  Reals units[tile_vectors];
  Reals terms[tile_vectors];
  bool is_even = true;
};

template <int Bits>
TENSPAN_INLINE void choose_units(const BlockPanel& panel, const PanelStep& step, int part, BalancedColumns& columns) {
  Reals least = std::numeric_limits<float>::max();
  Reals most = 0;
  for (std::int64_t block = step.first / panel.block; block * panel.block < step.first + step.count; ++block) {
    const Reals scales = magnitude(BlockCursor(panel, block).scales(part));
    least = smaller(least, scales);
    most = larger(most, scales);
  }
  // A quantiser spreads a block's levels about this far.
  columns.units[part] = unit_near(most * (middle_level<Bits> / 3));
  if (any_lane(most > 16 * least)) columns.is_even = false;
}

TENSPAN_INLINE void add_up_pairs(const float* weights, std::int64_t count, int part, BalancedColumns& columns) {
  Reals products[2] = {0, 0};
  Reals squares[2] = {0, 0};
  for (std::int64_t at = 0; at < count; at += paired_group) {
    TENSPAN_UNROLL(2)
    for (std::int64_t pair = 0; pair < 2; ++pair) {
      const float* const source = weights + (at + 4 * pair) * panel_width + part * lanes;
      const Reals product = load<Reals>(source) * load<Reals>(source + panel_width);
      products[pair] += product;
      squares[pair] = multiply_add(product, product, squares[pair]);
    }
  }
  columns.terms[part] = products[0] - products[1];
  const Reals mean = (squares[0] + squares[1]) * (4 / static_cast<float>(count));
  if (any_lane(!(mean > 0x1p-8F && mean < 0x1p8F))) columns.is_even = false;
}

template <int Bits>
TENSPAN_INLINE void balance_columns(const BlockPanel& panel, const PanelStep& step, float* weights,
                                    BalancedColumns& columns) {
  float inverses[panel_width];
  for (int part = 0; part < tile_vectors; ++part) {
    choose_units<Bits>(panel, step, part, columns);
    store(inverses + part * lanes, 1 / columns.units[part]);
  }
  dequantise<Bits>(panel, step.first, step.count, inverses, weights);
  for (int part = 0; part < tile_vectors; ++part) add_up_pairs(weights, step.count, part, columns);
}

class PairedTile {
 public:
  TENSPAN_INLINE PairedTile() {
    each([](Reals& sum, int, int) { sum = 0; });
  }

  TENSPAN_INLINE void add_one(const float* group, const float* weights, int input) {
    const Reals factors[] = {load_once(weights + input * panel_width),
                             load_once(weights + input * panel_width + lanes)};
    each([&](Reals& sum, int row, int part) {
      sum = multiply_add(Reals(group[paired_group * row + input]), factors[part], sum);
    });
  }

  /// `Sign` is that of the second input and its weight.
  template <int Sign>
  TENSPAN_INLINE void add_pair(const float* group, const float* weights, int input) {
    const float* const source = weights + input * panel_width;
    const Reals firsts[] = {load_once(source), load_once(source + lanes)};
    const Reals seconds[] = {load_once(source + panel_width), load_once(source + panel_width + lanes)};
    each([&](Reals& sum, int row, int part) {
      const Reals a0 = group[paired_group * row + input];
      const Reals a1 = group[paired_group * row + input + 1];
      sum = Sign > 0 ? multiply_add(a0 + seconds[part], firsts[part] + a1, sum)
                     : multiply_add(a0 - seconds[part], firsts[part] - a1, sum);
    });
  }

  TENSPAN_INLINE void each(const auto& step) {
    TENSPAN_UNROLL(4)
    for (int row = 0; row < paired_rows; ++row) {
      TENSPAN_UNROLL(2)
      for (int part = 0; part < tile_vectors; ++part) {
        step(sums_[row][part], row, part);
        settle(sums_[row][part]);
      }
    }
  }

 private:
  Reals sums_[paired_rows][tile_vectors];
};

template <bool Pairs>
[[gnu::flatten, gnu::noinline]] void multiply_paired_tile(const PanelStep& step, const float* group,
                                                          const BalancedRow* balances, const float* weights,
                                                          const BalancedColumns& columns) {
  PairedTile tile;
  for (const float* const end = weights + step.count * panel_width; weights < end;
       weights += paired_group * panel_width) {
    TENSPAN_UNROLL(2)
    for (int input = 0; input < paired_group; input += 4) {
      if constexpr (Pairs) {
        input == 0 ? tile.add_pair<1>(group, weights, input) : tile.add_pair<-1>(group, weights, input);
      } else {
        tile.add_one(group, weights, input);
        tile.add_one(group, weights, input + 1);
      }
      tile.add_one(group, weights, input + 2);
      tile.add_one(group, weights, input + 3);
    }
    group += paired_group * paired_rows;
  }
  tile.each([&](Reals& sum, int row, int part) {
    if constexpr (Pairs) sum -= columns.terms[part] + balances[row].term;
    const auto start = load<Reals>(step.start + row * step.start_stride + part * lanes);
    sum = multiply_add(sum, columns.units[part] * balances[row].unit, start);
  });
  tile.each([result = step.result, stride = step.result_stride](Reals& sum, int row, int part) {
    store(result + row * stride + part * lanes, sum);
  });
}

template <int Bits>
void multiply_paired(const BlockPanel& panel, PanelStep step, const float* groups, const BalancedRow* balances,
                     float* weights) {
  step.count = round_up(step.count, paired_group);
  BalancedColumns columns;
  balance_columns<Bits>(panel, step, weights, columns);
  for (; step.rows > 0; step.rows -= paired_rows, balances += paired_rows, groups += paired_rows * step.count) {
    const bool pairs = columns.is_even && std::all_of(balances, balances + paired_rows,
                                                      [](const BalancedRow& row) { return row.is_even; });
    (pairs ? &multiply_paired_tile<true> : &multiply_paired_tile<false>)(step, groups, balances, weights, columns);
    step.start += paired_rows * step.start_stride;
    step.result += paired_rows * step.result_stride;
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET::blockwise
