#pragma once

// Chooses the method for an integer convolution. A matrix product is one whose kernel is a single tap.

#include <cstdint>
#include <mutex>
#include <optional>

#include "tenspan/cpu/integer/depthwise.hpp"
#include "tenspan/cpu/integer/direct.hpp"
#include "tenspan/cpu/integer/winograd.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD {

class IntegerConv {
 public:
  struct Settings {
    /// Along the kernel's last axis.
    bool is_dilated = false;
    Reuse reuse = Reuse::often;
    bool may_transform = false;
  };

  /// A filter with no inputs has one tap, whatever the window.
  IntegerConv(const char* op, const ByteWeights& weights, const Settings& settings)
      : shape_(weights.shape), terms_(weights), may_transform_(settings.may_transform && quad_products() == nullptr) {
    if (shape_.groups > 1 && shape_.inputs == 1 && shape_.outputs == 1) {
      depthwise_.emplace(op, weights, terms_);
    } else {
      filter_ = fastest_filter(op, weights, settings.is_dilated, settings.reuse, terms_);
    }
  }

  /// The result has elements.
  void run(const char* op, Window window, const ByteImages& input, const IntegerResult& result) const {
    for (WindowAxis& axis : window.axes) {
      if (shape_.inputs == 0) axis = {0, axis.output};
    }
    const IntegerJob job{op, window, shape_, input, terms_, result};
    if (depthwise_) depthwise_->run(job);
    if (!filter_) return;
    if (may_transform_ && WinogradIntegerConv::suits(window, shape_)) {
      std::call_once(transformed_, [&, &filter = *filter_] { winograd_ = WinogradIntegerConv::from(job, filter); });
      if (winograd_) return winograd_->run(job);
    }
    DirectIntegerConv(job, *filter_).run();
  }

 private:
  FilterShape shape_;
  ColumnTerms terms_;
  bool may_transform_;
  std::optional<DepthwiseIntegerConv> depthwise_;
  std::optional<ByteFilter> filter_;
  /// Its weights are eight times as large, so they wait for an image that has a use for them.
  mutable std::once_flag transformed_;
  mutable std::optional<WinogradIntegerConv> winograd_;
};

}  // namespace tenspan::detail::inline TENSPAN_BUILD
