#pragma once

// Batches of sequences of different lengths, padded to the longest or packed with no padding.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "tenspan/ops/create.hpp"
#include "tenspan/ops/index.hpp"
#include "tenspan/ops/views.hpp"

namespace tenspan {
namespace nn {

/// The number of steps of each sequence in a batch. They are on the host, wherever the sequences are.
using Lengths = std::span<const std::int64_t>;

/// Sequences with no padding, as PyTorch packs them.
template <class T, Space S = Host>
struct PackedSequences {
  /// `(sum of the lengths, ...)`: step after step, and within each the longest sequence first.
  Tensor<T, Dense<S>> data;
  /// In the batch's own order.
  std::vector<std::int64_t> lengths;
};

/// The settings of `pack_sequences`.
struct PackOptions {
  /// Whether the padded batch is `(batch, steps, ...)`, and not `(steps, batch, ...)`.
  bool batch_first = false;
};

/// The settings of `unpack_sequences`.
struct UnpackOptions {
  /// As for packing.
  bool batch_first = false;
  /// The fewest steps to pad to.
  std::int64_t steps = 0;
};

}  // namespace nn

namespace detail::inline TENSPAN_BUILD {

inline void check_lengths(const char* op, nn::Lengths lengths, std::int64_t batch, std::int64_t steps) {
  if (std::ssize(lengths) != batch)
    fail<ShapeError>("{}: there are {} lengths for a batch of {}", op, lengths.size(), batch);
  for (const std::int64_t length : lengths) {
    if (length < 0 || length > steps) fail<ValueError>("{}: the length {} is not from 0 to {}", op, length, steps);
  }
}

/// For each packed row, its place among the rows of the padded batch.
template <class S>
Tensor<std::int64_t, Dense<S>> packed_places(nn::Lengths lengths, std::int64_t steps, bool batch_first, int device) {
  std::vector<std::int64_t> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::int64_t row) { return std::pair(-lengths[row], row); });
  std::vector<std::int64_t> places;
  for (std::int64_t step = 0; !order.empty() && step < lengths[order[0]]; ++step) {
    for (const std::int64_t row : order) {
      if (step >= lengths[row]) break;
      places.push_back(batch_first ? row * steps + step : step * std::ssize(order) + row);
    }
  }
  return to<S>(TensorSpan<const std::int64_t>(places.data(), {places.size()}), on_device(device));
}

}  // namespace detail::inline TENSPAN_BUILD

namespace nn::inline TENSPAN_BUILD {

/// Drops the padding of a batch.
template <DenseOperand A>
PackedSequences<element_t<A>, space_t<A>> pack_sequences(const A& padded, Lengths lengths,
                                                         const PackOptions& options = {}) {
  constexpr const char* op = "pack_sequences";
  const bool batch_first = options.batch_first;
  if (padded.rank() < 2)
    detail::fail<ShapeError>("{}: the shape {} has no axes of steps and batch", op, padded.shape());
  const std::int64_t steps = padded.extent(batch_first ? 1 : 0);
  detail::check_lengths(op, lengths, padded.extent(batch_first ? 0 : 1), steps);
  const auto rows = detail::reshaped(op, padded, padded.shape().without(0).with(0, steps * std::ssize(lengths)));
  return {take(rows, detail::packed_places<space_t<A>>(lengths, steps, batch_first, padded.device()), 0),
          {lengths.begin(), lengths.end()}};
}

/// Pads them again with zeros, to the longest's length at least.
template <class T, class S>
Tensor<T, Dense<S>> unpack_sequences(const PackedSequences<T, S>& packed, const UnpackOptions& options = {}) {
  constexpr const char* op = "unpack_sequences";
  auto [batch_first, steps] = options;
  const auto& [data, lengths] = packed;
  const std::int64_t batch = std::ssize(lengths);
  if (data.rank() == 0) detail::fail<ShapeError>("{}: the data has no axis of rows", op);
  detail::check_lengths(op, lengths, batch, data.extent(0));
  std::int64_t total = 0;
  for (const std::int64_t length : lengths) {
    total = detail::checked_add(op, total, length);
    steps = std::max(steps, length);
  }
  if (total != data.extent(0))
    detail::fail<ShapeError>("{}: the lengths add up to {}, but the data has shape {}", op, total, data.shape());
  const Shape each = data.shape().without(0);
  auto padded =
      zeros<T, S>((batch_first ? Shape{batch, steps} : Shape{steps, batch}).joined(each), on_device(data.device()));
  const auto rows = padded.view(data.shape().with(0, steps * batch));
  const auto places = detail::packed_places<S>(lengths, steps, batch_first, data.device());
  Shape column{total};
  while (column.size() < data.rank()) column.push_back(1);
  scatter(rows, places.view(column).broadcast_to(data.shape()), data, 0, into(rows));
  return padded;
}

}  // namespace nn::inline TENSPAN_BUILD
}  // namespace tenspan
