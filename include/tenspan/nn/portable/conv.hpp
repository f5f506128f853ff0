#pragma once

// Groups of few channels are convolved directly. Others are unfolded, some places at a time, for a matrix product.

#include <algorithm>
#include <cstdint>

#include "tenspan/nn/portable/linear.hpp"
#include "tenspan/nn/portable/window.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

template <class T>
struct ConvOutput {
  TENSPAN_ANYWHERE void write(const Place& place, std::int64_t channel, T sum) const {
    place.in(volume, channel) = activated(activation, sum + bias[channel]);
  }

  Volume<T> volume;
  const T* bias;
  ActivationSetting activation;
};

template <class T>
struct ConvolveOne {
  struct Total {
    TENSPAN_HOST_DEVICE void add(T element) { value = multiply_add(element, *weights++, value); }

    const T* weights;
    T value;
  };

  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const Place place(window, order.place(index));
    const std::int64_t channel = order.channel(index);
    Total total{weights + channel * shape.inputs * shape.taps(), 0};
    for (std::int64_t own = 0; own < shape.inputs; ++own)
      place.fold(window, input, channel / shape.outputs * shape.inputs + own, T(0), total);
    output.write(place, channel, total.value);
  }

  Window window;
  FilterShape shape;
  OutputOrder order;
  const T* weights;
  Volume<const T> input;
  ConvOutput<T> output;
};

/// Fills `(channels * taps, count)` for the places from `first` on.
template <class T>
struct UnfoldOne {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t tap = index / count % window.taps();
    const std::int64_t line = tap / window.axes[2].kernel;
    columns[index] = Place(window, first + index % count)
                         .read(window, input, index / count / window.taps(), line / window.axes[1].kernel,
                               line % window.axes[1].kernel, tap % window.axes[2].kernel, T(0));
  }

  Window window;
  std::int64_t first;
  std::int64_t count;
  Volume<const T> input;
  T* columns;
};

/// Writes `(channels, order.places)` to the places from `first` on.
template <class T>
struct FinishOne {
  TENSPAN_HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t channel = order.channel(index);
    const std::int64_t place = order.place(index);
    output.write(Place(window, first + place), channel, sums[channel * order.places + place]);
  }

  Window window;
  std::int64_t first;
  OutputOrder order;
  const T* sums;
  ConvOutput<T> output;
};

template <class T, class S>
class PortableConv {
 public:
  PortableConv(const char* op, const FilterShape& shape, const TensorSpan<const T, S>& weight,
               const TensorSpan<const T, S>& bias, bool /*may_transform*/)
      : shape_(shape),
        weights_(cloned(op, weight).view({shape.groups, shape.outputs, shape.inputs * shape.taps()})),
        bias_(bias_or_zeros(op, bias, shape.groups * shape.outputs, weight.device())) {}

  void run(const char* op, const Window& window, const TensorSpan<const T, S>& input, const TensorSpan<T, S>& output,
           const ActivationSetting& activation) const {
    const ConvOutput<T> target{volume_of(output), bias_.data(), activation};
    OutputOrder order{bias_.size(), window.batch * window.places(), output.stride(1) == 1};
    if (shape_.outputs < fewest_for_product || shape_.inputs == 0) {
      return each_index_kernel(Backend{}, output.device(), output.size(),
                               ConvolveOne<T>{window, shape_, order, weights_.data(), volume_of(input), target});
    }
    const std::int64_t places = order.places;
    const std::int64_t depth = weights_.extent(2);
    const std::int64_t most = std::max(most_unfolded / shape_.groups / std::max(depth, shape_.outputs), fewest_places);
    for (std::int64_t first = 0; first < places; first += most) {
      order.places = std::min(most, places - first);
      const Temporary<T, S> columns(op, {shape_.groups, depth, order.places}, output.device());
      const Temporary<T, S> sums(op, {shape_.groups, shape_.outputs, order.places}, output.device());
      each_index_kernel(Backend{}, output.device(), columns.span().size(),
                        UnfoldOne<T>{window, first, order.places, volume_of(input), columns.span().data()});
      multiply_matrices(op, weights_, columns.span(), into(sums.span()));
      each_index_kernel(Backend{}, output.device(), sums.span().size(),
                        FinishOne<T>{window, first, order, sums.span().data(), target});
    }
  }

 private:
  using Backend = typename S::backend;
  static constexpr std::int64_t fewest_for_product = 8;
  /// These elements fit in a large GPU's level 2 cache.
  static constexpr std::int64_t most_unfolded = 1 << 22;
  static constexpr std::int64_t fewest_places = 256;

  FilterShape shape_;
  Tensor<T, Dense<S>> weights_;
  Tensor<T, Dense<S>> bias_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
