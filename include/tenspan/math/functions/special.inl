// The special functions that statistics needs, and those that look at what kind of float a value is.

namespace tenspan::detail::TENSPAN_TARGET {

struct ReplaceNonFinite : OnFloats {
  TENSPAN_CALL(V, V value) {
    if constexpr (Complex<V>) {
      return {(*this)(value.real()), (*this)(value.imag())};
    } else {
      using T = lane_t<V>;
      const V raised = choose(value == V(-infinity<T>), V(static_cast<T>(below)), value);
      const V finite = choose(value == V(infinity<T>), V(static_cast<T>(above)), raised);
      return choose(is_nan(value), V(static_cast<T>(missing)), finite);
    }
  }

  double missing;
  double above;
  double below;
};

struct SignBit : OnRealFloats, PerElement {
  TENSPAN_CALL(condition_t<V>, V x) { return with_sign_of(x, V(1)) < V(0); }
};

struct NextAfter : OnWideFloats {
  TENSPAN_SCALAR_CALL(V, V from, V towards) { return std::nextafter(from, towards); }
};

struct LogAddExp : OnRealFloats, Interleaved {
  TENSPAN_CALL(V, V a, V b) {
    // Equal infinities have no difference.
    const V gap = choose(a == b, V(0), magnitude(a - b));
    return larger(a, b) + Log1p{}(exponential(-gap));
  }
};

struct Erfc : OnRealFloats {
  TENSPAN_SCALAR_CALL(V, V x) { return std::erfc(x); }
};

struct LogGamma : OnRealFloats {
  TENSPAN_SCALAR_CALL(V, V x) {
#if TENSPAN_LINUX && defined(__GLIBC__) && !defined(__CUDA_ARCH__)
    // The standard function writes the sign to a global, over which threads would race.
    int sign = 0;
    return static_cast<V>(::lgamma_r(x, &sign));
#else
    return std::lgamma(x);
#endif
  }
};

/// erfinv(x) / x is smooth in w = -log(1 - x^2), and for a large w in its root. Each piece is a Chebyshev fit.
struct InverseErf : OnRealFloats {
  TENSPAN_CALL(V, V x) {
    const V w = -logarithm<BaseE>((V(1) - x) * (V(1) + x));
    V ratio = near_zero(w - V(2));
    if (any_lane(w > V(4))) ratio = choose(w > V(4), choose(w == V(infinity<lane_t<V>>), w, in_tail(w)), ratio);
    return x * ratio;
  }

  template <class V>
  TENSPAN_ANYWHERE static V near_zero(V t) {
    if constexpr (std::same_as<lane_t<V>, float>) {
      return polynomial(t, 1.37721521F, 0.249768069F, -1.96813307e-3F, -1.69215468e-3F, 2.15917133e-4F, 7.59425816e-6F,
                        -4.86048094e-6F, 3.07913889e-7F, 6.53832529e-8F, -1.0230471e-8F);
    } else {
      return polynomial(t, 1.37721521151481848, 0.249768068870750822, -1.96814354178162989e-3, -1.69214836977108072e-3,
                        2.15937789281512103e-4, 7.58155037500395646e-6, -4.87447070648783443e-6, 3.16942887299118505e-7,
                        6.90621608618651597e-8, -1.28960492609824215e-8, -2.56339315436986236e-10,
                        2.93921773239456777e-10, -2.12291896957013843e-11, -4.33212353810054071e-12,
                        8.43678887338104377e-13, 1.74613712717305776e-14, -1.93599449146635719e-14,
                        1.24054634271246635e-15, 2.58875408198084811e-16, -3.50737386037212701e-17);
    }
  }

  template <class V>
  TENSPAN_ANYWHERE static V in_tail(V w) {
    const V root = square_root(w);
    if constexpr (std::same_as<lane_t<V>, float>) {
      return polynomial(root - V(3), 2.8329768F, 1.00167495F, 9.44568724e-3F, -7.63724519e-3F, 5.68184915e-3F,
                        -3.59533437e-3F, 1.50281388e-3F, -6.65084132e-5F, -3.28583675e-4F, 1.26512143e-4F,
                        2.87726637e-6F);
    } else {
      const V nearer =
          polynomial(root - V(2.75), 2.58329380845829859, 0.995085690241479362, 0.017953959851187021,
                     -0.0160172983969929336, 0.0115016606401551546, -5.62324667859180026e-3, 9.56761048338419788e-4,
                     9.18502486617586914e-4, -7.69456950242734135e-4, 1.57087581359149207e-4, 1.20139388100498767e-4,
                     -9.54948607222230583e-5, 1.44946385778638482e-5, 1.60824141004912687e-5, -1.05598499014391827e-5,
                     1.02330118837882701e-6, 2.00161475015870642e-6, -1.12562783243758403e-6, -2.31496517743867411e-8,
                     2.4844596086273327e-7, -4.68710375110705706e-8, -2.06920832473004525e-8);
      const V farther = polynomial(
          root - V(4.8125), 4.66047170352382291, 1.01032767362837065, -3.48195803226913513e-7, -2.79588856346557223e-4,
          9.70849306619282911e-5, -2.56038465695192385e-5, 6.10181673266261095e-6, -1.45302576307856497e-6,
          4.11579745686023109e-7, -1.66564146078686513e-7, 8.70917020151832803e-8, -4.63597683269762005e-8,
          2.19584660810452374e-8, -8.56323443005202504e-9, 2.45759389642444775e-9, -3.72426681593401711e-10,
          -7.6879182339182535e-11, 1.0746771915901623e-10, -6.14869554946329781e-11, 1.28288347900817448e-11,
          3.47558979948243292e-12, -1.49476781134891996e-12);
      return choose(root < V(3.5), nearer, farther);
    }
  }
};

}  // namespace tenspan::detail::TENSPAN_TARGET
