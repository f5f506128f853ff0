#pragma once

// The gradient for a convolution's weight, on the CPU. With the channels last, the inputs under a row of taps are
// neighbours. So the layers' microkernel takes them as its rows, the output channels as its columns, and sums over the
// places, with nothing unfolded.

#include <algorithm>
#include <cstdint>

#include "tenspan/cpu/layers/linear.hpp"
#include "tenspan/cpu/memory/workspace.hpp"
#include "tenspan/math/window.hpp"

namespace tenspan::detail::inline TENSPAN_LAYERS {

template <class T>
class CpuConvWeightGradient {
 public:
  /// The input and the gradient have elements.
  [[gnu::noinline]] CpuConvWeightGradient(const Window& window, const FilterShape& shape, const Volume<const T>& input,
                                          const Volume<const T>& gradient)
      : window_(window),
        shape_(shape),
        input_(input),
        gradient_(gradient),
        width_(std::min(panel_columns<T>(), round_up(shape.outputs, layer_lanes<T>()))),
        panels_(shape.groups * divide_up(shape.outputs, width_)),
        parts_(std::clamp<std::int64_t>(fewest_tasks / panels_, 1, window.batch)),
        lines_(std::clamp<std::int64_t>(places_at_once / window.axes[2].output, 1, window.axes[1].output)) {
    for (int axis = window_rank - 1; axis >= 0; --axis) {
      const WindowAxis& along = window.axes[axis];
      staged_strides_[axis] = staged_size_;
      staged_size_ *= along.position(along.output - 1, along.kernel - 1) + along.padding + 1;
    }
  }

  /// Fills a row-major weight.
  [[gnu::noinline]] void run(const char* op, T* result) const {
    const Team team(repays_threads(static_cast<double>(window_.batch * window_.places()) *
                                   static_cast<double>(panels_ * sums_size())));
    const std::int64_t members = std::min(team.size(), panels_ * parts_);
    const Workspace<T> shared_sums(op, parts_ > 1 ? sums_size() : 0, panels_ * parts_);
    const Workspace<T> own_sums(op, parts_ > 1 ? 0 : sums_size(), members);
    const Workspace<T> staged(op, staged_size_, members);
    const Workspace<T> slopes(op, slopes_size(), members);
    const Workspace<Tap> lines(op, lines_);
    for (std::int64_t line = 0; line < lines_; ++line)
      lines.data()[line] = {line * window_.axes[1].stride * staged_strides_[1], line * window_.axes[2].output * width_};
    team.run(panels_ * parts_, [&](std::int64_t task, std::int64_t member) {
      T* const sums = parts_ > 1 ? shared_sums.data(task) : own_sums.data(member);
      add_images({panel_at(task / parts_), staged.data(member), slopes.data(member), sums, lines.data()},
                 task % parts_);
      if (parts_ == 1) write(panel_at(task), sums, result);
    });
    for (std::int64_t panel = 0; panel < panels_ && parts_ > 1; ++panel) {
      T* const sums = shared_sums.data(panel * parts_);
      for (std::int64_t part = 1; part < parts_; ++part)
        std::transform(sums, sums + sums_size(), shared_sums.data(panel * parts_ + part), sums, Add{});
      write(panel_at(panel), sums, result);
    }
  }

 private:
  /// The images are shared out in as many parts as make so many tasks, whatever the number of threads.
  static constexpr std::int64_t fewest_tasks = 8;
  /// The gradients for so many places stay in the level 1 cache.
  static constexpr std::int64_t places_at_once = 128;

  /// Some output channels of one group.
  struct Panel {
    std::int64_t group;
    std::int64_t first;
    std::int64_t count;
  };

  struct Task {
    Panel panel;
    /// One image, padded, and the gradients for some of its lines. Both have their channels last.
    T* staged;
    T* slopes;
    /// `(taps, inputs, width)`.
    T* sums;
    const Tap* lines;
  };

  [[nodiscard]] std::int64_t sums_size() const { return shape_.taps() * shape_.inputs * width_; }
  [[nodiscard]] std::int64_t slopes_size() const { return lines_ * window_.axes[2].output * width_; }

  [[nodiscard]] Panel panel_at(std::int64_t index) const {
    const std::int64_t each = panels_ / shape_.groups;
    const std::int64_t first = index % each * width_;
    return {index / each, index / each * shape_.outputs + first, std::min(width_, shape_.outputs - first)};
  }

  void add_images(const Task& task, std::int64_t part) const {
    std::fill_n(task.staged, staged_size_, T(0));
    std::fill_n(task.slopes, slopes_size(), T(0));
    std::fill_n(task.sums, sums_size(), T(0));
    const auto& [deep, down, across] = window_.axes;
    for (std::int64_t image = part * window_.batch / parts_; image < (part + 1) * window_.batch / parts_; ++image) {
      stage(task, image);
      for (std::int64_t depth = 0; depth < deep.output; ++depth) {
        for (std::int64_t row = 0; row < down.output; row += lines_) {
          const std::int64_t lines = std::min(lines_, down.output - row);
          copy_planes<T>({task.slopes, 1, across.output * width_, width_},
                         {gradient_.at(image, task.panel.first, depth, row, 0), gradient_.channel_stride,
                          gradient_.strides[1], gradient_.strides[2]},
                         task.panel.count, lines, across.output);
          add_lines(task, depth * deep.stride * staged_strides_[0] + row * down.stride * staged_strides_[1], lines);
        }
      }
    }
  }

  /// How many of the inputs along an axis the windows reach.
  [[nodiscard]] std::int64_t reached(int axis) const {
    const WindowAxis& along = window_.axes[axis];
    return std::min(along.input, along.position(along.output - 1, along.kernel - 1) + 1);
  }

  void stage(const Task& task, std::int64_t image) const {
    if (reached(1) <= 0 || reached(2) <= 0) return;
    std::int64_t corner = 0;
    for (int axis = 0; axis < window_rank; ++axis) corner += window_.axes[axis].padding * staged_strides_[axis];
    for (std::int64_t depth = 0; depth < reached(0); ++depth) {
      copy_planes<T>({task.staged + corner + depth * staged_strides_[0], 1, staged_strides_[1], staged_strides_[2]},
                     {input_.at(image, task.panel.group * shape_.inputs, depth, 0, 0), input_.channel_stride,
                      input_.strides[1], input_.strides[2]},
                     shape_.inputs, reached(1), reached(2));
    }
  }

  /// Adds the terms of some lines, whose first window starts at `corner`.
  void add_lines(const Task& task, std::int64_t corner, std::int64_t lines) const {
    const WindowAxis& across = window_.axes[2];
    const std::int64_t together = across.dilation == 1 ? across.kernel : 1;
    for (std::int64_t tap = 0; tap < shape_.taps(); tap += together) {
      T* const sums = task.sums + tap * shape_.inputs * width_;
      run_tiles<T>({.scalars = task.staged + corner + offset_of(tap),
                    .row_stride = 1,
                    .scalar_step = across.stride * shape_.inputs,
                    .vectors = task.slopes,
                    .vector_step = width_,
                    .panel_stride = panel_columns<T>(),
                    .taps = task.lines,
                    .tap_count = lines,
                    .depth = across.output,
                    .start = sums,
                    .start_stride = width_,
                    .starts_by_row = false,
                    .result = sums,
                    .result_stride = width_},
                   together * shape_.inputs, task.panel.count);
    }
  }

  [[nodiscard]] std::int64_t offset_of(std::int64_t tap) const {
    std::int64_t offset = 0;
    for (int axis = window_rank - 1; axis >= 0; tap /= shape_.kernel[axis--])
      offset += tap % shape_.kernel[axis] * window_.axes[axis].dilation * staged_strides_[axis];
    return offset;
  }

  void write(const Panel& panel, const T* sums, T* result) const {
    const std::int64_t taps = shape_.taps();
    const std::int64_t depth = taps * shape_.inputs;
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      copy_matrix<T>({result + panel.first * depth + tap, taps, depth},
                     {sums + tap * shape_.inputs * width_, width_, 1}, shape_.inputs, panel.count);
    }
  }

  Window window_;
  FilterShape shape_;
  Volume<const T> input_;
  Volume<const T> gradient_;
  std::int64_t width_;
  std::int64_t panels_;
  std::int64_t parts_;
  std::int64_t lines_;
  std::int64_t staged_strides_[window_rank]{};
  std::int64_t staged_size_ = shape_.inputs;
};

TENSPAN_LAYER_INSTANCE(class CpuConvWeightGradient<float>);
TENSPAN_LAYER_INSTANCE(class CpuConvWeightGradient<double>);

}  // namespace tenspan::detail::inline TENSPAN_LAYERS
