#pragma once

// The blocked driver round the microkernel. A block of the right operand is packed to stay in the level 2 cache, while
// a few rows of the left stay in level 1 and sweep across it. Each element of the result adds up its terms in an order
// that depends on the depth alone, so any split among threads gives the same bits.

#include <algorithm>
#include <cstdint>

#include "tenspan/core/platform.hpp"
#include "tenspan/cpu/block_copy.hpp"
#include "tenspan/cpu/gemm_tile.hpp"
#include "tenspan/cpu/scratch.hpp"

namespace tenspan::detail::inline TENSPAN_ISA {

/// `result = alpha * left * right + beta * result`, where the result is not read if beta is zero.
template <class T>
struct MatrixProduct {
  Strided<T> result;
  Strided<const T> left;
  Strided<const T> right;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  T alpha;
  T beta;

  [[nodiscard]] MatrixProduct transposed() const {
    return {result.transposed(), right.transposed(), left.transposed(), columns, rows, depth, alpha, beta};
  }

  /// The product that makes one rectangle of the result, cut short at the edges.
  [[nodiscard]] MatrixProduct part(std::int64_t row, std::int64_t column, std::int64_t height,
                                   std::int64_t width) const {
    return {result.from(row, column),
            left.from(row, 0),
            right.from(0, column),
            std::min(height, rows - row),
            std::min(width, columns - column),
            depth,
            alpha,
            beta};
  }

  /// Writes one element of the result from its sum of products.
  void finish(std::int64_t row, std::int64_t column, T sum) const {
    T& element = *result.at(row, column);
    element = beta == 0 ? times(alpha, sum) : multiply_add(alpha, sum, times(beta, element));
  }
};

template <class T>
class BlockedGemm {
 public:
  static constexpr std::int64_t panel_width = Batch<T, tile_vectors>::size;
  static constexpr std::int64_t chunk_rows = 8 * tile_rows;

  /// Chooses block sizes for products with these sizes and strides.
  explicit BlockedGemm(const MatrixProduct<T>& product)
      : block_depth_(divide_up(product.depth, divide_up(product.depth, deepest))),
        packs_left_(product.left.column_stride != 1),
        packs_right_(product.right.column_stride != 1 || !suits_direct_reads(product)) {
    const std::int64_t room = level2_cache_bytes() * 9 / 16 / (block_depth_ * size) / panel_width * panel_width;
    const std::int64_t blocks =
        divide_up(product.columns / panel_width * panel_width, std::clamp(room, panel_width, widest));
    block_columns_ = round_up(divide_up(product.columns, std::max<std::int64_t>(blocks, 1)), panel_width);
  }

  /// Runs a product that needs no packing, blocking or edge, and says whether it was one. It gives the same bits as
  /// `run`, without the set-up that shows in a small product's time.
  static bool try_direct(const MatrixProduct<T>& product) {
    const bool contiguous = product.left.column_stride == 1 && product.right.column_stride == 1;
    if (!contiguous || product.columns % panel_width != 0 || product.depth > deepest || !suits_direct_reads(product))
      return false;
    multiply_tile_rows<tile_vectors>(tiles_in_place(product), product.rows);
    return true;
  }

  /// The most columns that `run` takes.
  [[nodiscard]] std::int64_t block_columns() const { return block_columns_; }

  /// The elements of scratch memory that `run` needs.
  [[nodiscard]] std::int64_t scratch_size() const {
    return right_scratch_size() + (packs_left_ ? chunk_rows * block_depth_ : 0);
  }

  void run(const MatrixProduct<T>& product, T* scratch) const {
    for (std::int64_t first = 0; first < product.depth; first += block_depth_) {
      MatrixProduct<T> layer = product;
      layer.left = product.left.from(0, first);
      layer.right = product.right.from(first, 0);
      layer.depth = std::min(block_depth_, product.depth - first);
      layer.beta = first == 0 ? product.beta : T(1);
      run_layer(layer, scratch);
    }
  }

 private:
  static constexpr std::int64_t size = sizeof(T);
  static constexpr std::int64_t deepest = size > 4 ? 384 : 576;
  static constexpr std::int64_t widest = 1024;
  static constexpr int half_vectors = tile_vectors / 2;

  /// The whole panels of a product, read where they lie.
  static TileRow<T> tiles_in_place(const MatrixProduct<T>& product) {
    return {.left = product.left.data,
            .left_stride = product.left.row_stride,
            .right = product.right.data,
            .right_stride = product.right.row_stride,
            .panel_stride = panel_width,
            .result = product.result.data,
            .result_stride = product.result.row_stride,
            .depth = product.depth,
            .tiles = product.columns / panel_width,
            .alpha = product.alpha,
            .beta = product.beta,
            .prefetches = false};
  }

  /// Packing does not pay for an operand that fits in the level 1 cache, or that only one row of tiles reads.
  static bool suits_direct_reads(const MatrixProduct<T>& product) {
    constexpr std::int64_t small_bytes = 28 << 10;
    return std::abs(product.right.row_stride) <= small_bytes / size / product.depth || product.rows <= tile_rows;
  }

  [[nodiscard]] std::int64_t right_scratch_size() const {
    return block_depth_ * (packs_right_ ? block_columns_ : panel_width);
  }

  static void pack_panels(T* packed, const MatrixProduct<T>& layer, std::int64_t panels) {
    using V = Batch<T, tile_vectors>;
    const std::int64_t depth = layer.depth;
    if (layer.right.column_stride != 1) {
      for (std::int64_t panel = 0; panel < panels; ++panel) {
        copy_matrix<T>({packed + panel * depth * panel_width, panel_width, 1}, layer.right.from(0, panel * panel_width),
                       depth, panel_width);
      }
      return;
    }
    for (std::int64_t step = 0; step < depth; ++step) {
      const T* const row = layer.right.at(step, 0);
      for (std::int64_t panel = 0; panel < panels; ++panel) {
        store(packed + (panel * depth + step) * panel_width, load<V>(row + panel * panel_width));
      }
    }
  }

  /// Whether the columns that do not fill a panel are so few that dot products beat a tile that is mostly padding.
  static bool has_thin_edge(const MatrixProduct<T>& layer) {
    return layer.columns % panel_width <= panel_width / 5 && layer.depth >= 4 * Batch<T>::size;
  }

  /// Packs those columns: each by itself if they are thin, else as a panel that is padded with zeros.
  static void pack_edge(T* packed, const MatrixProduct<T>& layer, std::int64_t first) {
    const bool thin = has_thin_edge(layer);
    for (std::int64_t step = 0; !thin && step < layer.depth; ++step) {
      store(packed + step * panel_width, Batch<T, tile_vectors>(0));
    }
    const Strided<T> target = thin ? Strided<T>{packed, 1, layer.depth} : Strided<T>{packed, panel_width, 1};
    copy_matrix<T>(target, layer.right.from(0, first), layer.depth, layer.columns - first);
  }

  /// Makes a part of the result from dot products with the packed columns of a thin edge.
  static void run_thin_edge(const TileRow<T>& work, const T* edge, const MatrixProduct<T> part) {
    constexpr int together = 4;
    for (std::int64_t row = 0, count = 0; row < part.rows; row += count) {
      count = part.rows - row >= together ? together : 1;
      for (std::int64_t column = 0; column < part.columns; ++column) {
        T sums[together];
        dot_products<together, 1>(sums, work.left + row * work.left_stride, count > 1 ? work.left_stride : 0,
                                  edge + column * part.depth, part.depth);
        for (std::int64_t item = 0; item < count; ++item) part.finish(row + item, column, sums[item]);
      }
    }
  }

  /// Runs the edge panel through a buffer, so that no store passes the end of a row.
  static void run_edge(TileRow<T> work, const T* edge, Strided<T> result, std::int64_t rows, std::int64_t columns) {
    alignas(host_alignment) T buffer[chunk_rows * panel_width];
    if (work.beta != 0) {
      std::fill_n(buffer, rows * panel_width, T(0));
      copy_matrix<T>({buffer, panel_width, 1}, {result.data, result.row_stride, 1}, rows, columns);
    }
    work.right = edge;
    work.right_stride = work.result_stride = panel_width;
    work.result = buffer;
    work.tiles = 1;
    work.prefetches = false;
    if (columns > panel_width / 2) {
      multiply_tile_rows<tile_vectors>(work, rows);
    } else {
      multiply_tile_rows<half_vectors>(work, rows);
    }
    copy_matrix<T>(result, {buffer, panel_width, 1}, rows, columns);
  }

  void run_layer(const MatrixProduct<T>& layer, T* scratch) const {
    const std::int64_t panels = layer.columns / panel_width;
    const std::int64_t edge_start = panels * panel_width;
    T* const edge = scratch + (packs_right_ ? edge_start * layer.depth : 0);
    TileRow<T> work = tiles_in_place(layer);
    if (packs_right_) {
      pack_panels(scratch, layer, panels);
      work.right = scratch;
      work.right_stride = panel_width;
      work.panel_stride = panel_width * layer.depth;
      work.prefetches = true;
    }
    if (edge_start < layer.columns) pack_edge(edge, layer, edge_start);
    for (std::int64_t row = 0; row < layer.rows; row += chunk_rows) {
      const std::int64_t rows = std::min(chunk_rows, layer.rows - row);
      work.left = layer.left.at(row, 0);
      work.left_stride = layer.left.row_stride;
      work.result = layer.result.at(row, 0);
      if (packs_left_) {
        T* const packed = scratch + right_scratch_size();
        copy_matrix<T>({packed, layer.depth, 1}, layer.left.from(row, 0), rows, layer.depth);
        work.left = packed;
        work.left_stride = layer.depth;
      }
      multiply_tile_rows<tile_vectors>(work, rows);
      if (edge_start == layer.columns) continue;
      const MatrixProduct<T> rest = layer.part(row, edge_start, rows, panel_width);
      if (has_thin_edge(layer)) {
        run_thin_edge(work, edge, rest);
      } else {
        run_edge(work, edge, rest.result, rows, rest.columns);
      }
    }
  }

  std::int64_t block_depth_;
  std::int64_t block_columns_ = 0;
  bool packs_left_;
  bool packs_right_;
};

}  // namespace tenspan::detail::inline TENSPAN_ISA
