// Runs a statement for each `part` of a batch. Leaving the loop out for one part saves much compile time.
#define TENSPAN_FOR_PARTS(...)                            \
  if constexpr (Parts == 1) {                             \
    constexpr int part = 0;                               \
    __VA_ARGS__;                                          \
  } else {                                                \
    TENSPAN_UNROLL(8)                                     \
    for (int part = 0; part < Parts; ++part) __VA_ARGS__; \
  }

// GCC's pragma passes over a friend that is defined in its class, which would then look for its registers on the stack.
#define TENSPAN_FRIEND TENSPAN_IN_TARGET TENSPAN_ANYWHERE friend

// Returns a `Result` whose every register is the expression, in which `part` is the register's index.
#define TENSPAN_EACH_PART(Result, ...)                \
  Result result;                                      \
  TENSPAN_FOR_PARTS(result.parts[part] = __VA_ARGS__) \
  return result

namespace tenspan::detail::TENSPAN_TARGET {

/// A type that SIMD registers can hold.
template <class T>
concept Batchable = Integer<T> || OneOf<T, float, double>;

/// The outcome of comparing two batches, lane by lane.
template <class T, int Parts = 1>
struct Mask {
  using value_type = T;
  using Condition = Mask;

  TENSPAN_FRIEND Mask operator&&(Mask a, Mask b) { TENSPAN_EACH_PART(Mask, a.parts[part] && b.parts[part]); }
  TENSPAN_FRIEND Mask operator||(Mask a, Mask b) { TENSPAN_EACH_PART(Mask, a.parts[part] || b.parts[part]); }
  TENSPAN_FRIEND Mask operator!(Mask a) { TENSPAN_EACH_PART(Mask, !a.parts[part]); }
  TENSPAN_FRIEND Mask operator&(Mask a, Mask b) { return a && b; }
  TENSPAN_FRIEND Mask operator|(Mask a, Mask b) { return a || b; }
  TENSPAN_FRIEND Mask operator^(Mask a, Mask b) { return (a || b) && !(a && b); }
  TENSPAN_FRIEND Mask operator~(Mask a) { return !a; }

  TENSPAN_HOST_DEVICE explicit operator bool() const {
    static_assert(never<T>,
                  "a generic callable gets SIMD batches, on which it cannot branch: use where(condition, a, b), or "
                  "give its parameters types to get scalars");
    return false;
  }

  RegisterMask<T> parts[static_cast<std::size_t>(Parts)];
};

// `Lookup` brings the public namespace into argument-dependent lookup, so that a user's plain `exp(x)` finds ours.
template <class T, int Parts = 1, class Lookup = Cpu>
struct Batch;

/// Applies a scalar function to each lane.
template <class Function, class T, int Parts, std::same_as<Batch<T, Parts>>... More>
TENSPAN_HOST_DEVICE Batch<T, Parts> each_lane(Function function, Batch<T, Parts> first, More... more);

/// Several values of one type in SIMD registers, with the arithmetic of a tensor's elements. A batch of several
/// `Parts` interleaves their instructions, which hides the latency of a long formula.
template <class T, int Parts, class Lookup>
struct Batch {
  using value_type = T;
  using Condition = Mask<T, Parts>;
  static constexpr int size = Parts * register_lanes<T>;

  Batch() = default;

  /// The same number in every lane. An integer that `T` cannot hold throws ValueError, or in a kernel wraps.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  TENSPAN_ANYWHERE Batch(Number number) {
    static_assert(std::floating_point<T> || std::integral<Number>,
                  "a floating-point scalar does not mix with integer elements: convert the tensor with astype");
    if constexpr (TENSPAN_HOST_PASS && std::integral<T> && std::integral<Number>) {
      if (std::cmp_not_equal(static_cast<T>(number), +number))
        fail<ValueError>("map: the scalar {} does not fit in {}", +number, dtype_of<T>);
    }
    TENSPAN_FOR_PARTS(parts[part] = Register<T>(static_cast<T>(number)))
  }

  // clang-format off
  TENSPAN_FRIEND Batch operator+(Batch a, Batch b) { TENSPAN_EACH_PART(Batch, plus(a.parts[part], b.parts[part])); }
  TENSPAN_FRIEND Batch operator-(Batch a, Batch b) { TENSPAN_EACH_PART(Batch, minus(a.parts[part], b.parts[part])); }
  TENSPAN_FRIEND Batch operator*(Batch a, Batch b) { TENSPAN_EACH_PART(Batch, times(a.parts[part], b.parts[part])); }
  TENSPAN_FRIEND Batch operator&(Batch a, Batch b) { TENSPAN_EACH_PART(Batch, a.parts[part] & b.parts[part]); }
  TENSPAN_FRIEND Batch operator|(Batch a, Batch b) { TENSPAN_EACH_PART(Batch, a.parts[part] | b.parts[part]); }
  TENSPAN_FRIEND Batch operator^(Batch a, Batch b) { TENSPAN_EACH_PART(Batch, a.parts[part] ^ b.parts[part]); }
  TENSPAN_FRIEND Batch operator-(Batch a) { TENSPAN_EACH_PART(Batch, negated(a.parts[part])); }
  TENSPAN_FRIEND Condition operator==(Batch a, Batch b) { TENSPAN_EACH_PART(Condition, a.parts[part] == b.parts[part]); }
  TENSPAN_FRIEND Condition operator<(Batch a, Batch b) { TENSPAN_EACH_PART(Condition, a.parts[part] < b.parts[part]); }
  TENSPAN_FRIEND Condition operator<=(Batch a, Batch b) { TENSPAN_EACH_PART(Condition, a.parts[part] <= b.parts[part]); }
  // clang-format on
  TENSPAN_FRIEND Condition operator!=(Batch a, Batch b) {
    TENSPAN_EACH_PART(Condition, differs(a.parts[part], b.parts[part]));
  }
  TENSPAN_FRIEND Condition operator>(Batch a, Batch b) { return b < a; }
  TENSPAN_FRIEND Condition operator>=(Batch a, Batch b) { return b <= a; }
  TENSPAN_FRIEND Batch operator+(Batch a) { return a; }
  TENSPAN_FRIEND Batch operator~(Batch a) { return a ^ Batch(static_cast<T>(~T(0))); }

  TENSPAN_FRIEND Batch operator/(Batch a, Batch b) {
    if constexpr (std::integral<T>) {
      return each_lane([](T x, T y) { return quotient(x, y); }, a, b);
    } else {
      TENSPAN_EACH_PART(Batch, quotient(a.parts[part], b.parts[part]));
    }
  }
  TENSPAN_IN_TARGET TENSPAN_HOST_DEVICE friend Batch operator%(Batch a, Batch b) {
    return each_lane([](T x, T y) { return truncated_remainder(x, y); }, a, b);
  }
  TENSPAN_IN_TARGET TENSPAN_HOST_DEVICE friend Batch operator<<(Batch a, Batch b) {
    return each_lane([](T x, T y) { return shifted_left(x, y); }, a, b);
  }
  TENSPAN_IN_TARGET TENSPAN_HOST_DEVICE friend Batch operator>>(Batch a, Batch b) {
    return each_lane([](T x, T y) { return shifted_right(x, y); }, a, b);
  }

  TENSPAN_ANYWHERE Batch& operator+=(Batch other) { return *this = *this + other; }
  TENSPAN_ANYWHERE Batch& operator-=(Batch other) { return *this = *this - other; }
  TENSPAN_ANYWHERE Batch& operator*=(Batch other) { return *this = *this * other; }
  TENSPAN_ANYWHERE Batch& operator/=(Batch other) { return *this = *this / other; }
  TENSPAN_ANYWHERE Batch& operator%=(Batch other) { return *this = *this % other; }
  TENSPAN_ANYWHERE Batch& operator&=(Batch other) { return *this = *this & other; }
  TENSPAN_ANYWHERE Batch& operator|=(Batch other) { return *this = *this | other; }
  TENSPAN_ANYWHERE Batch& operator^=(Batch other) { return *this = *this ^ other; }
  TENSPAN_ANYWHERE Batch& operator<<=(Batch other) { return *this = *this << other; }
  TENSPAN_ANYWHERE Batch& operator>>=(Batch other) { return *this = *this >> other; }

  Register<T> parts[static_cast<std::size_t>(Parts)];
};

template <class V>
inline constexpr bool is_batch = false;
template <class T, int Parts>
inline constexpr bool is_batch<Batch<T, Parts>> = true;

template <class V>
inline constexpr bool is_mask = false;
template <class T, int Parts>
inline constexpr bool is_mask<Mask<T, Parts>> = true;

/// A batch of `T` where there is one; else `T` itself, as a vector of one lane.
template <class T, int Parts = 1>
using Vector = std::conditional_t<Batchable<T>, Batch<T, Parts>, T>;

/// The number of lanes of a batch or a scalar.
template <class V>
inline constexpr int lanes_of = 1;
template <class T, int Parts>
inline constexpr int lanes_of<Batch<T, Parts>> = Batch<T, Parts>::size;

// Lifts a primitive from registers to batches.
#define TENSPAN_LIFT(name)                                                            \
  template <class T, int Parts, std::same_as<Batch<T, Parts>>... More>                \
  TENSPAN_INLINE Batch<T, Parts> name(Batch<T, Parts> first, More... more) {          \
    TENSPAN_EACH_PART(decltype(first), name(first.parts[part], more.parts[part]...)); \
  }

TENSPAN_LIFT(multiply_add)
TENSPAN_LIFT(multiply_subtract)
TENSPAN_LIFT(subtract_product)
TENSPAN_LIFT(smaller)
TENSPAN_LIFT(larger)
TENSPAN_LIFT(magnitude)
TENSPAN_LIFT(square_root)
TENSPAN_LIFT(nearest_whole)
TENSPAN_LIFT(whole_below)
#undef TENSPAN_LIFT

template <class T, int Parts>
TENSPAN_ANYWHERE Batch<T, Parts> choose(Mask<T, Parts> condition, Batch<T, Parts> a, Batch<T, Parts> b) {
  TENSPAN_EACH_PART(decltype(a), choose(condition.parts[part], a.parts[part], b.parts[part]));
}

template <class T, int Parts>
TENSPAN_ANYWHERE bool any_lane(Mask<T, Parts> condition) {
  RegisterMask<T> joined = condition.parts[0];
  TENSPAN_UNROLL(8)
  for (int part = 1; part < Parts; ++part) joined = joined || condition.parts[part];
  return any_lane(joined);
}

template <class T, int Parts, class Bits = Batch<unsigned_t<sizeof(T)>, Parts>>
TENSPAN_INLINE Bits to_bits(Batch<T, Parts> a) {
  TENSPAN_EACH_PART(Bits, to_bits(a.parts[part]));
}

template <class T, int Parts, class Floats = Batch<float_like_t<T>, Parts>>
TENSPAN_INLINE Floats from_bits(Batch<T, Parts> bits) {
  TENSPAN_EACH_PART(Floats, from_bits(bits.parts[part]));
}

template <int Count, class T, int Parts>
TENSPAN_INLINE Batch<T, Parts> bits_left(Batch<T, Parts> bits) {
  TENSPAN_EACH_PART(decltype(bits), bits_left<Count>(bits.parts[part]));
}

template <int Count, class T, int Parts>
TENSPAN_INLINE Batch<T, Parts> bits_right(Batch<T, Parts> bits) {
  TENSPAN_EACH_PART(decltype(bits), bits_right<Count>(bits.parts[part]));
}

/// Applies a function to each part as a batch of its own, or to a scalar. A rare path then stays small.
template <class V, class Function>
TENSPAN_ANYWHERE V each_part(V value, Function function) {
  if constexpr (is_batch<V>) {
    TENSPAN_UNROLL(8)
    for (auto& part : value.parts) {
      Batch<lane_t<V>> single;
      single.parts[0] = part;
      part = function(single).parts[0];
    }
    return value;
  } else {
    return function(value);
  }
}

/// Reads a batch or a scalar, converting from the stored type.
template <class V, class Stored>
TENSPAN_ANYWHERE V load(const Stored* source) {
  if constexpr (is_batch<V>) {
    using T = lane_t<V>;
    constexpr int Parts = V::size / register_lanes<T>;  // NOLINT(readability-identifier-naming)
    TENSPAN_EACH_PART(V, load_register<T>(source + part * register_lanes<T>));
  } else if constexpr (std::same_as<Stored, bool>) {
    return static_cast<V>(value_of(source));
  } else {
    return static_cast<V>(static_cast<compute_t<Stored>>(*source));
  }
}

/// Writes a scalar, converting to the stored type.
template <class Stored, Element V>
TENSPAN_ANYWHERE void store(Stored* target, V value) {
  *target = static_cast<Stored>(value);
}

/// Writes a batch, converting to the stored type.
template <class Stored, class T, int Parts>
TENSPAN_ANYWHERE void store(Stored* target, Batch<T, Parts> value) {
  TENSPAN_FOR_PARTS(store_register(target + part * register_lanes<T>, value.parts[part]))
}

/// Writes a mask as bools.
template <class T, int Parts>
TENSPAN_INLINE void store(bool* target, Mask<T, Parts> value) {
  store(target, choose(value, Batch<T, Parts>(1), Batch<T, Parts>(0)));
}

/// `load` of a register that several instructions use. GCC would have each of them read the memory again.
template <class T>
TENSPAN_INLINE Batch<T> load_once(const T* source) {
  auto loaded = load<Batch<T>>(source);
#if TENSPAN_SIMD && TENSPAN_X86 && !defined(__CUDACC__)
  asm("" : "+v"(loaded.parts[0].data));
#endif
  return loaded;
}

/// The lanes of a batch or a scalar as an array.
template <class V>
struct Lanes {
  TENSPAN_ANYWHERE explicit Lanes(V batch) { store(values, batch); }
  lane_t<V> values[static_cast<std::size_t>(lanes_of<V>)];
};

template <class Function, class T, int Parts, std::same_as<Batch<T, Parts>>... More>
TENSPAN_HOST_DEVICE Batch<T, Parts> each_lane(Function function, Batch<T, Parts> first, More... more) {
  return [&](auto result, const auto&... others) {
    for (int lane = 0; lane < first.size; ++lane) {
      result.values[lane] = function(result.values[lane], others.values[lane]...);
    }
    return load<Batch<T, Parts>>(result.values);
  }(Lanes(first), Lanes(more)...);
}

template <class T, int Parts, class Exact, class... Arguments>
TENSPAN_INLINE Batch<T, Parts> patched(Batch<T, Parts> fast, Mask<T, Parts> unusual, Exact exact,
                                       Arguments... arguments) {
  if (!any_lane(unusual)) [[likely]] {
    return fast;
  }
  const auto redo = [&](T value, T flag, auto... scalars) { return flag != 0 ? exact(scalars...) : value; };
  return each_lane(redo, fast, choose(unusual, Batch<T, Parts>(1), Batch<T, Parts>(0)), arguments...);
}

/// 0, 1, 2 and so on.
template <class V>
TENSPAN_INLINE V lane_numbers() {
  return []<int... Lane>(std::integer_sequence<int, Lane...>) {
    static constexpr lane_t<V> numbers[] = {Lane...};
    return load<V>(numbers);
  }(std::make_integer_sequence<int, lanes_of<V>>{});
}

template <int Distance>
constexpr int neighbour_at(int lane) {
  return lane ^ Distance;
}

/// Combines the parts of a batch into one. `combine` takes batches of one part.
template <class T, int Parts, class Combine>
TENSPAN_INLINE Batch<T> fold_parts(Batch<T, Parts> value, Combine combine) {
  Batch<T> result;
  result.parts[0] = value.parts[0];
  TENSPAN_UNROLL(8)
  for (int part = 1; part < Parts; ++part) {
    Batch<T> next;
    next.parts[0] = value.parts[part];
    result = combine(result, next);
  }
  return result;
}

/// Combines all lanes of a batch or a scalar into one value, pairwise. `combine` takes batches of one part.
template <int Distance = 1, class V, class Combine>
TENSPAN_INLINE lane_t<V> fold_lanes(V value, Combine combine) {
  if constexpr (lanes_of<V> > register_lanes<lane_t<V>> && is_batch<V>) {
    return fold_lanes(fold_parts(value, combine), combine);
  } else if constexpr (Distance < lanes_of<V>) {
    V other;
    other.parts[0] = picked<&neighbour_at<Distance>, 0>(value.parts, lane_sequence<lane_t<V>>{});
    return fold_lanes<2 * Distance>(combine(value, other), combine);
  } else {
    return Lanes(value).values[0];
  }
}

}  // namespace tenspan::detail::TENSPAN_TARGET

#undef TENSPAN_EACH_PART
#undef TENSPAN_FOR_PARTS
