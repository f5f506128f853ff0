#include <span>
#include <utility>
#include <vector>

#include "options.hpp"
#include "table.hpp"

namespace tenspan::detail::inline TENSPAN_BUILD::standard {

namespace {

template <class T>
Array<T> sliced(const Inputs<T>& in) {
  const std::vector<std::int64_t>& starts = in.attribute("starts").integers();
  const std::vector<std::int64_t>& ends = one_for_each(in, "ends", starts.size());
  const Axes axes = in.has("axes") ? Axes(one_for_each(in, "axes", starts.size())) : all_axes(std::ssize(starts));
  Array<T> view = in.viewed(0);
  static_cast<void>(AxisSet("Slice", axes, view.rank()));
  for (std::int64_t entry = 0; entry < axes.size(); ++entry) {
    const std::int64_t step = in.has("steps") ? one_for_each(in, "steps", starts.size())[entry] : 1;
    view = view.slice_axis(axes[entry], range(starts[entry], ends[entry], step));
  }
  return view;
}

template <class T>
std::vector<Array<T>> pieces(const Inputs<T>& in) {
  if (in.has("split") == in.has("num_outputs")) fail<ValueError>("Split: give either 'split' or 'num_outputs'");
  const Array<T> whole = in.viewed(0);
  const std::int64_t extent = whole.extent(in.axis());
  const std::int64_t count = in.has("split") ? std::ssize(in.attribute("split").integers()) : in.integer("num_outputs");
  if (count < 1 || count > most_outputs)
    fail<ValueError>("Split: the number of outputs, {}, is not from 1 to {}", count, most_outputs);
  std::vector<Array<T>> parts;
  for (std::int64_t start = 0; std::ssize(parts) < count; start += parts.back().extent(in.axis())) {
    const std::int64_t left = extent - start;
    const std::int64_t length =
        in.has("split") ? in.attribute("split").integers()[parts.size()] : std::min(left, divide_up(extent, count));
    if (length < 0 || length > left || (std::ssize(parts) + 1 == count && length < left)) {
      fail<ShapeError>("Split: the lengths do not add up to the extent {}", extent);
    }
    parts.push_back(whole.slice_axis(in.axis(), range(start, start + length)));
  }
  return parts;
}

template <class T>
Array<T> with_border(const Inputs<T>& in) {
  const PadWidths widths = pad_widths(in);
  const PadMode mode = pad_mode(in);
  return mode == PadMode::constant && in.has(1) ? pad(in[0], widths, read_item(in[1]), in.out())
                                                : pad(in[0], widths, mode, in.out());
}

void add_views(const Table& table) {
  const auto add = [&](std::string_view signature, std::string_view documentation, auto function) {
    table.add<all_types, Sharing::bits>(signature, documentation, function);
  };
  add("Identity(data) -> view", "The same tensor", [](const auto& in) { return in.viewed(0); });
  add("StopGradient(data) -> view", "The same tensor, as `detach` gives it",
      [](const auto& in) { return in.viewed(0); });
  add("Transpose(data; perm?: ints) -> view", "`permute`, or else `transpose`", [](const auto& in) {
    return in.has("perm") ? in.viewed(0).permute(in.attribute("perm").integers()) : in.viewed(0).transpose();
  });
  add("Squeeze(data; axes?: ints) -> view", "`squeeze`", [](const auto& in) {
    return in.has("axes") ? in.viewed(0).squeeze(in.attribute("axes").integers()) : in.viewed(0).squeeze();
  });
  add("Unsqueeze(data; axes: ints) -> view", "`unsqueeze`",
      [](const auto& in) { return in.viewed(0).unsqueeze(in.attribute("axes").integers()); });
  add("Expand(data; shape: ints) -> view", "`broadcast_to` the shape that both broadcast to",
      [](const auto& in) { return in[0].broadcast_to(broadcast_shapes("Expand", in.shape(0), in.extents("shape"))); });
  add("Slice(data; starts: ints, ends: ints, axes?: ints, steps?: ints) -> view", "`slice_axis` for each entry",
      [](const auto& in) { return sliced(in); });
  add("Split(data; axis: int = 0, split?: ints, num_outputs?: int) -> views...",
      "Parts of the given lengths, or equal ones with the last shorter", [](const auto& in) { return pieces(in); });
  add("Flip(data; axes: ints = []) -> view", "`flip`", [](const auto& in) { return in.viewed(0).flip(in.axes()); });
  add("Diagonal(data; offset: int = 0, axis1: int = 0, axis2: int = 1) -> view", "`diagonal`", [](const auto& in) {
    return in.viewed(0).diagonal(in.integer("offset"), in.integer("axis1"), in.integer("axis2"));
  });
  add("SlidingWindow(data; window: ints, axes: ints = []) -> view", "`sliding_window_view`",
      [](const auto& in) { return in[0].sliding_window_view(in.extents("window"), in.axes()); });
}

void add_copies(const Table& table) {
  const auto add = [&](std::string_view signature, std::string_view documentation, auto function) {
    table.add<all_types, Sharing::bits>(signature, documentation, function);
  };
  add("Clone(data) -> copy", "`clone`", TENSPAN_UNARY(copy));
  add("Reshape(data; shape: ints) -> reshaped", "`reshape`: a view if it can be",
      [](const auto& in) { return reshape(in.viewed(0), in.extents("shape")); });
  add("Concat(inputs...; axis: int) -> joined", "`concatenate`",
      [](const auto& in) { return concatenate(in.all(), in.axis(), in.out()); });
  add("Stack(inputs...; axis: int = 0) -> stacked", "`stack`",
      [](const auto& in) { return stack(in.all(), in.axis()); });
  add("Tile(data; repeats: ints) -> tiled", "`tile`",
      [](const auto& in) { return tile(in[0], in.extents("repeats")); });
  add("Roll(data; shifts: ints, axes: ints = []) -> rolled", "`roll`",
      [](const auto& in) { return roll(in[0], in.extents("shifts"), in.axes()); });
  add("Pad(data, constant_value?; pads: ints, mode: string = 'constant') -> padded",
      "`pad`, with all the widths before and then all those after", [](const auto& in) { return with_border(in); });
  add("Trilu(data; k: int = 0, upper: int = 1) -> triangle", "`triu`, or `tril`", [](const auto& in) {
    return in.flag("upper") ? triu(in[0], in.integer("k"), in.out()) : tril(in[0], in.integer("k"), in.out());
  });
}

}  // namespace

void add_rearranging(const Table& table) {
  add_views(table);
  add_copies(table);
}

}  // namespace tenspan::detail::inline TENSPAN_BUILD::standard
