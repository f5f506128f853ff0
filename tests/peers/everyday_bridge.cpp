// NumPy's everyday functions by name, on the handles of bridge.cpp.

#include <complex>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tenspan/core/any_tensor.hpp"
#include "tenspan/fft.hpp"
#include "tenspan/linalg.hpp"
#include "tenspan/tenspan.hpp"

namespace ts = tenspan;

namespace {

/// As everyday_test.py declares it.
struct Call {
  template <class T>
  [[nodiscard]] ts::Tensor<const T> input(std::int64_t place) const {
    return inputs[place]->as<const T>();
  }
  [[nodiscard]] bool is(std::string_view wanted) const { return name == wanted; }
  [[nodiscard]] std::int64_t whole(std::int64_t place) const {
    return ts::detail::convert<std::int64_t>(numbers[place]);
  }

  /// The numbers from `first` on, as axes or a shape.
  [[nodiscard]] std::vector<std::int64_t> wholes(std::int64_t first) const {
    std::vector<std::int64_t> result;
    for (; first < number_count; ++first) result.push_back(whole(first));
    return result;
  }

  /// The inputs from `first` on.
  template <class T>
  [[nodiscard]] std::vector<ts::Tensor<const T>> list(std::int64_t first) const {
    std::vector<ts::Tensor<const T>> result;
    for (; first < input_count; ++first) result.push_back(input<T>(first));
    return result;
  }

  void give(const auto&... tensors) { ((results[result_count++] = new ts::AnyTensor(tensors)), ...); }

  const char* name;
  const ts::AnyTensor* inputs[4];
  std::int64_t input_count;
  double numbers[8];
  std::int64_t number_count;
  ts::AnyTensor* results[4];
  std::int64_t result_count;
};

template <class T>
void reduce_numbers(Call& call, const ts::Tensor<const T>& a) {
  const ts::Axes axes(call.wholes(1));
  if (call.is("nansum")) call.give(ts::nansum(a, axes));
  if (call.is("nanmean")) call.give(ts::nanmean(a, axes, ts::keepdims));
  if (call.is("nanvar")) call.give(ts::nanvar(a, axes, ts::ddof(call.numbers[0])));
  if (call.is("nanstd")) call.give(ts::nanstd(a, axes, ts::ddof(call.numbers[0])));
  if (call.is("average")) call.give(ts::average(a, call.input<double>(1), axes));
  const ts::CovarianceOptions options{.rowvar = call.numbers[0] != 0, .ddof = call.numbers[1]};
  if (call.is("cov")) call.give(call.input_count == 1 ? ts::cov(a, options) : ts::cov(a, call.input<T>(1)));
  if (call.is("corrcoef"))
    call.give(call.input_count == 1 ? ts::corrcoef(a, options) : ts::corrcoef(a, call.input<T>(1)));
}

template <class T>
void reduce_in_order(Call& call, const ts::Tensor<const T>& a) {
  const ts::Axes axes(call.wholes(1));
  if (call.is("nanmin")) call.give(ts::nanmin(a, axes));
  if (call.is("nanmax")) call.give(ts::nanmax(a, axes));
  if (call.is("nanmedian")) call.give(ts::nanmedian(a, axes, ts::keepdims));
  if (call.is("nanquantile")) call.give(ts::nanquantile(a, {0, call.numbers[0], 1}, axes));
  if (call.is("ptp")) call.give(ts::ptp(a, axes));
}

template <class T>
void count(Call& call, const ts::Tensor<const T>& a) {
  const auto give = [&](const auto& found) { call.give(found.counts, found.edges, ts::density(found)); };
  const auto give_2d = [&](const auto& found) {
    call.give(found.counts, found.x_edges, found.y_edges, ts::density(found));
  };
  const ts::EvenBins bins =
      call.number_count == 3 ? ts::EvenBins(call.whole(0), call.numbers[1], call.numbers[2]) : call.whole(0);
  if (call.is("histogram")) give(ts::histogram(a, bins));
  if (call.is("histogram_weighted")) give(ts::histogram(a, call.input<double>(1), call.input<double>(2)));
  if (call.is("histogram2d")) give_2d(ts::histogram2d(a, call.input<T>(1), bins));
  if (call.is("histogram2d_weighted"))
    give_2d(ts::histogram2d(a, call.input<T>(1), bins, call.input<double>(2), call.input<double>(3)));
  if (call.is("digitize")) call.give(ts::digitize(a, call.input<T>(1), call.numbers[0] != 0));
}

template <class T>
void order(Call& call, const ts::Tensor<const T>& a) {
  if (call.is("partition")) call.give(ts::partition(a, call.whole(0), call.whole(1)));
  if (call.is("argpartition")) call.give(ts::argpartition(a, call.whole(0), call.whole(1)));
  if (call.is("lexsort"))
    call.give(call.input_count == 1 ? ts::lexsort(a, call.whole(0)) : ts::lexsort(a, call.input<double>(1)));
  if (call.is("isin")) call.give(ts::isin(a, call.input<T>(1)));
}

/// These only move elements, so one type tests them.
void arrange(Call& call, const ts::Tensor<const double>& a) {
  if (call.is("repeat"))
    call.give(call.number_count == 1 ? ts::repeat(a, call.whole(0)) : ts::repeat(a, call.whole(0), call.whole(1)));
  if (call.is("repeat_each")) call.give(ts::repeat(a, call.input<std::int32_t>(1), call.whole(0)));
  if (call.is("meshgrid")) {
    const auto [x, y, z] =
        ts::meshgrid(static_cast<ts::GridOrder>(call.whole(0)), a, call.input<double>(1), call.input<double>(2));
    call.give(x, y, z);
  }
  if (call.is("hstack")) call.give(ts::hstack(call.list<double>(0)));
  if (call.is("vstack")) call.give(ts::vstack(call.list<double>(0)));
  if (call.is("column_stack")) call.give(ts::column_stack(call.list<double>(0)));
  if (call.is("unstack")) call.give(ts::unstack(a, call.whole(0)).back());
  if (call.is("broadcast_arrays"))
    std::apply([&](const auto&... views) { call.give(views...); }, ts::broadcast_arrays(a, call.input<double>(1)));
  if (call.is("diag")) call.give(ts::diag(a, call.whole(0)));
  if (call.is("asfortranarray")) call.give(ts::asfortranarray(a));
  if (call.is("logspace"))
    call.give(ts::logspace<double>(call.numbers[0], call.numbers[1], call.whole(2), call.numbers[3]));
  if (call.is("take_at")) call.give(ts::take_at(a, call.list<std::int32_t>(1)));
}

/// They change the first input, and give it back.
void write(Call& call) {
  if (call.is("put_at"))
    ts::put_at(call.inputs[0]->as<double>(), call.list<std::int32_t>(2), call.input<double>(1));
  else if (call.is("add_at"))
    ts::add_at(call.inputs[0]->as<double>(), call.list<std::int32_t>(2), call.input<double>(1));
  else if (call.is("put_where"))
    ts::put_where(call.inputs[0]->as<double>(), call.input<bool>(2), call.input<double>(1));
  else if (call.is("fill_where"))
    ts::put_where(call.inputs[0]->as<double>(), call.input<bool>(1), call.numbers[0]);
  else
    return;
  call.give(*call.inputs[0]);
}

void locate(Call& call, const ts::Tensor<const std::int32_t>& a) {
  if (call.is("unravel_index")) call.give(ts::unravel_index(a, ts::Shape(call.wholes(0))));
  if (call.is("ravel_multi_index")) call.give(ts::ravel_multi_index(a, ts::Shape(call.wholes(0))));
  if (call.is("one_hot")) call.give(ts::one_hot(a, call.whole(0)));
}

template <class T>
void multiply(Call& call, const ts::Tensor<const T>& a) {
  if (call.is("trace")) call.give(ts::trace(a, call.whole(0), call.whole(1), call.whole(2)));
  if (call.is("cross")) call.give(ts::cross(a, call.input<T>(1)));
  if (call.is("kron")) call.give(ts::kron(a, call.input<T>(1)));
  if (call.is("vecdot")) call.give(ts::vecdot(a, call.input<T>(1), call.whole(0)));
  if (call.is("tensordot")) call.give(ts::tensordot(a, call.input<T>(1), call.whole(0)));
  if (call.is("tensordot_axes"))
    call.give(ts::tensordot(a, call.input<T>(1), {call.whole(0), call.whole(1)}, {call.whole(2), call.whole(3)}));
}

template <class T>
void sample(Call& call, const ts::Tensor<const T>& a) {
  if (call.is("nan_to_num")) call.give(ts::nan_to_num(a), ts::nan_to_num(a, {.nan = 1, .posinf = 2, .neginf = 3}));
  if (call.is("gradient"))
    call.give(call.input_count == 1 ? ts::gradient(a, call.numbers[1], call.whole(0))
                                    : ts::gradient(a, call.input<std::int64_t>(1), call.whole(0)));
  if (call.is("trapezoid"))
    call.give(call.input_count == 1 ? ts::trapezoid(a, call.numbers[1], call.whole(0))
                                    : ts::trapezoid(a, call.input<std::int64_t>(1), call.whole(0)));
  if (call.is("polyval")) call.give(ts::polyval(a, call.input<T>(1)));
}

template <class T>
void measure(Call& call, const ts::Tensor<const T>& a) {
  if (call.is("interp"))
    call.give(ts::interp(a, call.input<T>(1), call.input<T>(2)),
              ts::interp(a, call.input<T>(1), call.input<T>(2), {.left = -7, .right = 7}));
  if (call.is("polyfit")) call.give(ts::polyfit(a, call.input<T>(1), call.whole(0)));
  if (call.is("cdist")) call.give(ts::cdist(a, call.input<T>(1), static_cast<ts::Metric>(call.whole(0))));
  if constexpr (std::floating_point<T>) {
    if (call.is("logaddexp")) call.give(ts::logaddexp(a, call.input<T>(1)));
    if (call.is("nextafter")) call.give(ts::nextafter(a, call.input<T>(1)));
    if (call.is("signbit")) call.give(ts::signbit(a));
    if (call.is("erfc")) call.give(ts::erfc(a));
    if (call.is("erfinv")) call.give(ts::erfinv(a));
    if (call.is("lgamma")) call.give(ts::lgamma(a));
  }
}

/// The numbers are the norm, and then a length and an axis for each transformed axis.
template <class T>
void transform_lines(Call& call, const ts::Tensor<const T>& a) {
  ts::fft::Options options{.norm = static_cast<ts::fft::Norm>(call.whole(0))};
  if (call.number_count > 1) options = {call.whole(1), call.whole(2), options.norm};
  if (call.is("fft")) call.give(ts::fft::fft(a, options));
  if (call.is("ifft")) call.give(ts::fft::ifft(a, options));
  if (call.is("irfft")) call.give(ts::fft::irfft(a, options));
  if (call.is("hfft")) call.give(ts::fft::hfft(a, options));
  if constexpr (std::is_arithmetic_v<T>) {
    if (call.is("rfft")) call.give(ts::fft::rfft(a, options));
    if (call.is("ihfft")) call.give(ts::fft::ihfft(a, options));
  }
}

/// The same for two axes, or for all.
template <class T>
void transform_axes(Call& call, const ts::Tensor<const T>& a) {
  ts::fft::AxesOptions options{.norm = static_cast<ts::fft::Norm>(call.whole(0))};
  if (call.number_count > 1) options = {{call.whole(1), call.whole(3)}, {call.whole(2), call.whole(4)}, options.norm};
  if (call.is("fft2")) call.give(ts::fft::fft2(a, options));
  if (call.is("ifft2")) call.give(ts::fft::ifft2(a, options));
  if (call.is("irfft2")) call.give(ts::fft::irfft2(a, options));
  if (call.is("fftn")) call.give(ts::fft::fftn(a, options));
  if (call.is("ifftn")) call.give(ts::fft::ifftn(a, options));
  if (call.is("irfftn")) call.give(ts::fft::irfftn(a, options));
  if constexpr (std::is_arithmetic_v<T>) {
    if (call.is("rfft2")) call.give(ts::fft::rfft2(a, options));
    if (call.is("rfftn")) call.give(ts::fft::rfftn(a, options));
  }
}

template <class T>
void run_if_of_type(Call& call) {
  if (call.inputs[0]->dtype() != ts::dtype_of<T>) return;
  const auto a = call.input<T>(0);
  reduce_numbers(call, a);
  multiply(call, a);
  sample(call, a);
  if (std::string_view(call.name).find("fft") != std::string_view::npos)
    std::string_view(call.name).ends_with("fft") ? transform_lines(call, a) : transform_axes(call, a);
  if constexpr (std::is_arithmetic_v<T>) {
    reduce_in_order(call, a);
    count(call, a);
    order(call, a);
    measure(call, a);
  }
  if constexpr (std::same_as<T, double>) {
    arrange(call, a);
    write(call);
  }
  if constexpr (std::same_as<T, std::int32_t>) locate(call, a);
}

}  // namespace

/// Returns null, or the error's message.
extern "C" const char* run(Call* call) {
  static std::string message;
  try {
    run_if_of_type<double>(*call);
    run_if_of_type<float>(*call);
    run_if_of_type<std::int32_t>(*call);
    run_if_of_type<std::complex<double>>(*call);
    return nullptr;
  } catch (const ts::Error& error) {
    message = error.what();
    return message.c_str();
  }
}
