// Spectra and their windows. ONNX has a last axis of 1 for real numbers and of 2 for complex ones, which is how the
// registry's complex elements lie in memory.

#include <cmath>
#include <numbers>

#include "../lowering.hpp"

namespace tenspan::detail::runner {
namespace {

/// A gradient cannot pass through a view of another type, so a recorded value is converted by arithmetic.
Value complex_from_pairs(const Value& pairs) {
  const DType complex = pairs.dtype() == DType::float32 ? DType::complex64 : DType::complex128;
  if (pairs.base != nullptr) {
    const Value unit = complex_from_pairs(pairs.tracer->reals({0, 1}, {2}, pairs.dtype()));
    return pairs.at(-1, 0).cast(complex) + pairs.at(-1, 1).cast(complex) * unit;
  }
  const bool is_whole = pairs.tensor.layout.is_contiguous() && pairs.place.offset % to_int64(size_of(complex)) == 0;
  Value result = is_whole ? pairs : pairs.apply("Clone");
  result.tensor.dtype = complex;
  result.tensor.layout = Layout("onnx", pairs.shape().part(0, pairs.rank() - 1));
  return result;
}

/// For an operator's new result.
Value pairs_from_complex(Value values) {
  if (values.base != nullptr)
    return concatenate({values.apply("Real").unsqueeze(-1), values.apply("Imag").unsqueeze(-1)}, -1);
  values.tensor.layout = Layout("onnx", values.shape().joined({2}));
  values.tensor.dtype = values.dtype() == DType::complex64 ? DType::float32 : DType::float64;
  return values;
}

/// Checks a signal, and gives it in the type that its transform works in.
Value signal_of(const Value& given) {
  if (!is_real_float(given.dtype())) fail<TypeError>("the input is {}, not of floats", given.dtype());
  if (given.rank() < 2 || given.extent(-1) < 1 || given.extent(-1) > 2)
    fail<ShapeError>("the input has shape {}, not (..., length, 1 or 2)", given.shape());
  return given.cast(working_type(given.dtype()));
}

/// The transform of a signal along an axis before its last. Half of a real one's spectrum is the mirror image of the
/// other, exactly so if it is made that way.
Value transformed_signal(const Value& signal, std::int64_t axis, std::int64_t length, bool inverse, bool one_sided) {
  const bool is_real = signal.extent(-1) == 1;
  const Attributes settings{{"axes", listed({axis})}, {"shape", Shape{length}}};
  const Value values = is_real ? signal.squeeze(-1) : complex_from_pairs(signal);
  if (inverse && one_sided) {
    const DType complex = signal.dtype() == DType::float32 ? DType::complex64 : DType::complex128;
    return values.cast(complex).apply("Irfft", settings).unsqueeze(-1);
  }
  const bool is_halved = is_real && !inverse;
  Value spectrum = pairs_from_complex(values.apply(is_halved ? "Rfft" : inverse ? "Ifft" : "Fft", settings));
  if (one_sided) return spectrum.slice(axis, 0, length / 2 + 1);
  if (!is_halved) return spectrum;
  const Value mirrored = spectrum.slice(axis, (length - 1) / 2, 0, -1);
  return concatenate({spectrum, mirrored * signal.tracer->reals({1, -1}, {2}, signal.dtype())}, axis);
}

Value fourier_transform(Lowering& node) {
  const Value signal = signal_of(node[0]);
  const std::int64_t usual_axis = node.has("axis") ? node.integer("axis") : node.opset() < 20 ? 1 : -2;
  const std::int64_t axis = signal.axis(node.has(2) ? node[2].integer() : usual_axis);
  if (axis == signal.rank() - 1) fail<IndexError>("the last axis holds the parts of a number, and has no transform");
  const bool inverse = node.flag("inverse");
  const bool one_sided = node.flag("onesided");
  const std::int64_t extent = signal.extent(axis);
  const std::int64_t length = node.has(1)            ? node[1].integer()
                              : inverse && one_sided ? checked_multiply("length", extent - 1, 2)
                                                     : extent;
  if (length < 1) fail<ValueError>("a transform cannot have the length {}", length);
  return transformed_signal(signal, axis, length, inverse, one_sided).cast(node[0].dtype());
}

/// Exporters also give a real signal as `(batch, length)`.
Value short_time_transform(Lowering& node) {
  const Value signal = signal_of(node[0].rank() == 2 ? node[0].unsqueeze(2) : node[0]);
  if (signal.rank() != 3) fail<ShapeError>("the signal has shape {}, not (batch, length, 1 or 2)", signal.shape());
  const std::int64_t step = node[1].integer();
  const std::int64_t length = node.has(3) ? node[3].integer() : node.has(2) ? node[2].size() : signal.extent(1);
  if (step < 1 || length < 1 || length > signal.extent(1))
    fail<ShapeError>("frames of {} that are {} apart do not fit a signal of {}", length, step, signal.extent(1));
  if (node.has(2) && node[2].shape() != Shape{length})
    fail<ShapeError>("the window has shape {}, not ({},)", node[2].shape(), length);
  Value frames =
      signal.view({sliding_window_layout(signal.tensor.layout, {length}, {1})}).slice(1, 0, INT64_MAX, step).swap(2, 3);
  if (node.has(2)) frames = frames * node[2].cast(signal.dtype()).unsqueeze(1);
  return transformed_signal(frames, 2, length, false, node.flag("onesided")).cast(node[0].dtype());
}

/// The whole numbers below `count`, in double.
Value counted_reals(Tracer& tracer, const char* name, std::int64_t count) {
  if (count < 0) fail<ValueError>("the {} {} is negative", name, count);
  return tracer.counting(count).cast(DType::float64);
}

/// Hamming's has the exact coefficients that cancel its first side lobe, where NumPy's has them rounded.
Value cosine_window(Lowering& node) {
  const std::int64_t size = node[0].integer();
  const Value places = counted_reals(node.tracer(), "size", size);
  const std::int64_t period = node.flag("periodic") ? size : size - 1;
  const Value angles =
      period > 0 ? places * (2 * std::numbers::pi / static_cast<double>(period)) : places + std::numbers::pi;
  const bool is_blackman = node.type() == "BlackmanWindow";
  const double level = node.type() == "HammingWindow" ? 25.0 / 46 : 0.5;
  const Value window = angles.map("Cos") * (level - 1) + level;
  return (is_blackman ? window + ((angles * 2).map("Cos") + -1) * 0.08 : window).cast(node.dtype("output_datatype"));
}

/// Each filter is a triangle that rises from one edge to the next, and falls to the one after.
Value mel_filters(Lowering& node) {
  Tracer& tracer = node.tracer();
  const std::int64_t filters = node[0].integer();
  const std::int64_t length = node[1].integer();
  const double rate = node[2].real();
  const double lowest = node[3].real();
  const double highest = node[4].real();
  if (filters < 0 || length < 0 || !(rate > 0 && lowest >= 0 && lowest <= highest && std::isfinite(highest)))
    fail<ValueError>("there cannot be {} filters from {} to {} Hz for a length of {} at a rate of {}", filters, lowest,
                     highest, length, rate);
  const std::int64_t count = checked_add("filters", filters, 2);
  const double first = std::log1p(lowest / 700);
  const double step = (std::log1p(highest / 700) - first) / static_cast<double>(count);
  const Value hertz = (counted_reals(tracer, "count", count) * step + first).map("Expm1") * 700;
  const Value edges = (hertz * (static_cast<double>(length) + 1) / hertz.scalar(rate)).map("Floor");
  const Value left = edges.slice(0, 0, filters);
  const Value centre = edges.slice(0, 1, filters + 1);
  const Value right = edges.slice(0, 2, count);
  const Value bins = counted_reals(tracer, "length", length / 2 + 1).unsqueeze(1);
  const Value slopes =
      where(bins.with("Less", centre), (bins - left) / (centre - left), (right - bins) / (right - centre));
  return where(bins.with("Equal", centre), bins.scalar(1), slopes.with("Max", bins.scalar(0)))
      .cast(node.dtype("output_datatype"));
}

const char* unless_output_type_exists(const Node& node) {
  return dtype_for(node.attributes.at("output_datatype").integer()) ? nullptr : "the element type of its output";
}

}  // namespace

#define TENSPAN_TAPERS(name) \
  {17, name "(size; output_datatype: int = 1, periodic: int = 1) -> y", cosine_window, {}, unless_output_type_exists}

Rules signal_rules() {
  return {
      {17, "DFT(x, length?, axis?; axis?: int, inverse: int = 0, onesided: int = 0) -> y", fourier_transform,
       "axis<20"},
      {17, "STFT(signal, step, window?, length?; onesided: int = 1) -> y", short_time_transform},
      TENSPAN_TAPERS("BlackmanWindow"),
      TENSPAN_TAPERS("HammingWindow"),
      TENSPAN_TAPERS("HannWindow"),
      {17,
       "MelWeightMatrix(filters, length, rate, lowest, highest; output_datatype: int = 1) -> y",
       mel_filters,
       {},
       unless_output_type_exists},
  };
}

#undef TENSPAN_TAPERS

}  // namespace tenspan::detail::runner
