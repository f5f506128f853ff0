#pragma once

// Packed 8-bit weights.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tenspan/cpu/copy/block_copy.hpp"
#include "tenspan/cpu/integer/couples.hpp"
#include "tenspan/cpu/memory/scratch.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/math/window.hpp"

namespace tenspan::detail {

/// Bytes of either sign by output, input and tap; or by image, channel and place.
struct ByteVolume {
  /// Inverting these bits makes a byte signed: an unsigned one comes out 128 less.
  [[nodiscard]] std::uint8_t flip() const { return is_signed ? 0 : 0x80; }
  [[nodiscard]] std::int8_t as_signed(std::uint8_t byte) const { return static_cast<std::int8_t>(byte ^ flip()); }

  Volume<const std::uint8_t> bits;
  bool is_signed;
};

/// Whether packed weights will serve more calls than one.
enum class Reuse : std::uint8_t { never, often };

/// Weights as the packing takes them. What is null is zero, or for the scales one.
struct ByteWeights {
  template <class T>
  struct PerOutput {
    [[nodiscard]] T at(std::int64_t output, T absent) const { return data != nullptr ? data[output * stride] : absent; }

    const T* data = nullptr;
    std::int64_t stride = 0;
  };

  /// As for the signed form of the weights.
  [[nodiscard]] std::int32_t zero_point(std::int64_t output) const {
    return values.as_signed(zero_points.at(output, 0));
  }

  FilterShape shape;
  ByteVolume values;
  PerOutput<std::uint8_t> zero_points = {};
  PerOutput<float> scales = {};
  PerOutput<float> bias = {};
};

/// What each output's sums need at the end. The loops read whole registers of these, so each has room to spare.
struct ColumnTerms {
  static constexpr std::int64_t spare = 64;

  explicit ColumnTerms(const ByteWeights& weights) {
    const std::int64_t count = weights.shape.groups * weights.shape.outputs;
    zero_points = totals = std::vector<std::int32_t>(static_cast<std::size_t>(count + spare));
    bias = scales = std::vector<float>(totals.size());
    for (std::int64_t output = 0; output < count; ++output) {
      const auto index = static_cast<std::size_t>(output);
      zero_points[index] = weights.zero_point(output);
      scales[index] = weights.scales.at(output, 1);
      bias[index] = weights.bias.at(output, 0);
      has_zero_points = has_zero_points || zero_points[index] != 0;
    }
  }

  /// The sum of an output's weights, less their zero points. The packing fills it in.
  std::vector<std::int32_t> totals;
  std::vector<std::int32_t> zero_points;
  std::vector<float> scales;
  std::vector<float> bias;
  bool has_zero_points = false;
};

/// Makes `words` rows of words from lines of bytes, in which it inverts the bits of `flip`. It adds each column's
/// terms to its total.
using Interleave = void (*)(std::int8_t* target, const std::uint8_t* lines, std::int64_t words, std::int64_t columns,
                            std::uint8_t flip, std::int32_t* totals);

struct FilterLoops {
  static constexpr Builds builds = hot_loops<float>;
  Interleave pairs;
  Interleave quads;
};

}  // namespace tenspan::detail

#define TENSPAN_HOT_LOOPS "tenspan/cpu/integer/filter.inl"
#include "tenspan/math/each_target.inl"

namespace tenspan::detail::inline TENSPAN_BUILD {

/// A filter's weights as signed bytes, in panels of neighbouring outputs. An output's weights are cut into *runs*,
/// whose inputs lie side by side: a row of the kernel with all its channels, or if that is dilated one tap.
class ByteFilter {
 public:
  struct Panel {
    std::int64_t group;
    std::int64_t first_output;
    std::int64_t outputs;
    /// With the zeros that fill its last register.
    std::int64_t columns;
    std::int64_t depth;
    /// Where its weights start, and its order.
    std::int64_t offset;
    std::int64_t order = 0;
  };

  ByteFilter(const char* op, const ByteWeights& weights, bool is_dilated, const ByteProducts& products,
             ColumnTerms& terms)
      : shape_(weights.shape),
        products_(&products),
        run_taps_(is_dilated ? 1 : shape_.kernel[2]),
        run_words_(divide_up(run_taps_ * shape_.inputs, products.terms)),
        weights_(op, cut_into_panels(op, terms.has_zero_points)) {
    const Workspace<std::uint8_t> lines(op, checked_size(op, {run_words_, products.terms, products.panel_columns}));
    for (const Panel& panel : panels_)
      panel.outputs > 0 ? pack_weights(panel, weights, lines.data(), terms) : pack_ones(panel, lines.data());
  }

  /// Puts the words in couples, unless so few find partners that pairs would be faster.
  [[nodiscard]] bool couple(const char* op) {
    if (depth() > INT32_MAX) return false;
    CoupledWeights coupled;
    std::int64_t spare_words = depth() * std::ssize(panels_) / 2;
    for (Panel& panel : panels_) {
      const std::int8_t* const plain = weights_.data() + std::exchange(panel.offset, std::ssize(coupled.weights));
      panel.order = std::ssize(coupled.order);
      couple_panel(plain, depth(), panel.columns, coupled);
      panel.depth = std::ssize(coupled.order) - panel.order;
      spare_words -= panel.depth - depth();
      if (spare_words < 0) return false;
    }
    weights_ = {op, std::ssize(coupled.weights)};
    std::ranges::copy(coupled.weights, weights_.data());
    order_.assign(coupled.order.begin(), coupled.order.end());
    return true;
  }

  [[nodiscard]] const ByteProducts& products() const { return *products_; }
  /// How many taps a run has, and how many words.
  [[nodiscard]] std::int64_t run_taps() const { return run_taps_; }
  [[nodiscard]] std::int64_t run_words() const { return run_words_; }
  [[nodiscard]] std::int64_t depth() const { return shape_.taps() / run_taps_ * run_words_; }

  /// If the weights have zero points, one more panel follows these. It has ones, and so gives the sums of the inputs.
  [[nodiscard]] std::int64_t panel_count() const { return shape_.groups * panels_in_group(); }
  [[nodiscard]] const Panel& panel(std::int64_t index) const { return panels_[static_cast<std::size_t>(index)]; }
  [[nodiscard]] std::int64_t bytes_of(const Panel& panel) const {
    return panel.depth * panel.columns * products_->terms;
  }

  void choose(const Panel& panel, WordProduct& work) const {
    work.weights = reinterpret_cast<const std::byte*>(weights_.data() + panel.offset);
    work.depth = panel.depth;
    work.columns = panel.columns;
    work.order = order_.data() + panel.order;
  }

  /// Adds one column's weights to a list by tap and then by input.
  void unpack(const Panel& panel, std::int64_t column, std::int32_t* list) const {
    const std::int64_t terms = products_->terms;
    const std::int64_t run_length = run_taps_ * shape_.inputs;
    for (std::int64_t step = 0; step < panel.depth; ++step) {
      const std::int64_t word = order_.empty() ? step : order_[static_cast<std::size_t>(panel.order + step)];
      const std::int8_t* const packed = weights_.data() + panel.offset + (step * panel.columns + column) * terms;
      const std::int64_t first = word % run_words_ * terms;
      for (std::int64_t term = 0; term < std::min(terms, run_length - first); ++term)
        list[word / run_words_ * run_length + first + term] += packed[term];
    }
  }

 private:
  [[nodiscard]] std::int64_t panels_in_group() const { return divide_up(shape_.outputs, products_->panel_columns); }

  /// Gives the bytes that they need.
  std::int64_t cut_into_panels(const char* op, bool with_ones) {
    const std::int64_t lanes = chosen<WordLoops>().lanes;
    std::int64_t bytes = 0;
    const auto add = [&](std::int64_t group, std::int64_t first, std::int64_t outputs) {
      panels_.push_back({group, first, outputs, round_up(std::max<std::int64_t>(outputs, 1), lanes), depth(), bytes});
      bytes = checked_add(op, bytes, checked_multiply(op, depth(), panels_.back().columns * products_->terms));
    };
    for (std::int64_t index = 0; index < panel_count(); ++index) {
      const std::int64_t group = index / panels_in_group();
      const std::int64_t first = index % panels_in_group() * products_->panel_columns;
      add(group, group * shape_.outputs + first, std::min(products_->panel_columns, shape_.outputs - first));
    }
    if (with_ones) add(0, 0, 0);
    return bytes;
  }

  /// Adds to `totals` the sum of each column. A run is first copied to `lines`, with a line for each term.
  void pack(const Panel& panel, const ByteVolume& values, std::int64_t outputs, std::uint8_t* lines,
            std::int32_t* totals) const {
    const std::int64_t run_bytes = run_words_ * products_->terms * panel.columns;
    const Interleave interleave = products_->terms == 2 ? chosen<FilterLoops>().pairs : chosen<FilterLoops>().quads;
    std::fill_n(lines, run_bytes, values.flip());
    for (std::int64_t tap = 0; tap < shape_.taps() && shape_.inputs > 0; ++tap) {
      const std::int64_t row = tap / shape_.kernel[2];
      const std::uint8_t* const first =
          values.bits.at(panel.first_output, 0, row / shape_.kernel[1], row % shape_.kernel[1], tap % shape_.kernel[2]);
      copy_matrix<std::uint8_t>({lines + tap % run_taps_ * shape_.inputs * panel.columns, panel.columns, 1},
                                {first, values.bits.channel_stride, values.bits.image_stride}, shape_.inputs, outputs);
      if ((tap + 1) % run_taps_ != 0) continue;
      interleave(weights_.data() + panel.offset + tap / run_taps_ * run_bytes, lines, run_words_, panel.columns,
                 values.flip(), totals);
    }
  }

  void pack_weights(const Panel& panel, const ByteWeights& weights, std::uint8_t* lines, ColumnTerms& terms) const {
    std::int32_t totals[ColumnTerms::spare]{};
    pack(panel, weights.values, panel.outputs, lines, totals);
    for (std::int64_t column = 0; column < panel.outputs; ++column) {
      const std::int64_t output = panel.first_output + column;
      terms.totals[static_cast<std::size_t>(output)] =
          static_cast<std::int32_t>(totals[column] - weights.zero_point(output) * shape_.taps() * shape_.inputs);
    }
  }

  void pack_ones(const Panel& panel, std::uint8_t* lines) const {
    const std::uint8_t one = 1;
    std::int32_t totals[ColumnTerms::spare]{};
    const ByteVolume ones{.bits = {&one, 0, 0, {}}, .is_signed = true};
    pack(panel, ones, 1, lines, totals);
  }

  FilterShape shape_;
  const ByteProducts* products_;
  std::int64_t run_taps_;
  std::int64_t run_words_;
  std::vector<Panel> panels_;
  std::vector<std::int32_t> order_;
  Scratch<std::int8_t> weights_;
};

/// Packs for the fastest products that the processor has. Finding couples repays only weights that are kept.
inline ByteFilter fastest_filter(const char* op, const ByteWeights& weights, bool is_dilated, Reuse reuse,
                                 ColumnTerms& terms) {
  const WordLoops& loops = chosen<WordLoops>();
  if (quad_products() != nullptr) return {op, weights, is_dilated, *quad_products(), terms};
  if (reuse == Reuse::often && loops.couples.multiply != nullptr) {
    ByteFilter filter(op, weights, is_dilated, loops.couples, terms);
    if (filter.couple(op)) return filter;
  }
  return {op, weights, is_dilated, loops.pairs, terms};
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD
