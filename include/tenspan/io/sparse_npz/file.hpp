#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>

#include "tenspan/io/arrays/convert_elements.hpp"
#include "tenspan/io/npz.hpp"

namespace tenspan::detail {

/// The members of a sparse matrix's .npz file, each checked on its own.
class SparseNpzFile {
 public:
  SparseNpzFile(const std::filesystem::path& path, const io::NpzLimits& limits)
      : file_("load_sparse_npz", path, limits) {
    if (!has("format"))
      refuse("it has no member 'format', so it holds no sparse matrix; for dense arrays use load_npz");
    format_ = file_.read_word("format");
    const Tensor<std::int64_t> extents = indices<std::int64_t>("shape");
    if (extents.size() != 2)
      fail<ShapeError>("{}: it holds an array of {} axes, not a matrix", context(), extents.size());
    shape_ = {extents(0), extents(1)};
    if (shape_[0] < 0 || shape_[1] < 0) refuse("the shape {} has a negative extent", shape_);
  }

  [[nodiscard]] const std::string& context() const { return file_.file().context(); }
  /// SciPy's name for the layout.
  [[nodiscard]] const std::string& format() const { return format_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] bool has(std::string_view name) const { return file_.contains(name); }

  [[nodiscard]] ValueKind value_kind() const {
    return is_whole(file_.info("data").dtype) ? ValueKind::whole : ValueKind::real;
  }

  /// Throws TypeError if `T` cannot hold one of them.
  template <class T>
  [[nodiscard]] Tensor<T> values(std::int64_t rank) const {
    return converted_elements<T, TypeError>(file_.context_of("data"), member("data", rank));
  }

  template <class Index>
  [[nodiscard]] Tensor<Index> indices(const char* name, std::int64_t rank = 1) const {
    const AnyTensor loaded = member(name, rank);
    if (!is_whole(loaded.dtype())) refuse("the member '{}' holds {}, not integers", name, loaded.dtype());
    return converted_elements<Index, FileError>(file_.context_of(name), loaded);
  }

  /// Throws FileError unless there are `count` indices, each from 0 and below `extent`.
  template <class Index>
  void check_indices(const char* name, const Tensor<Index>& given, std::int64_t count, std::int64_t extent) const {
    if (given.size() != count) refuse("the member '{}' has {} indices for {} values", name, given.size(), count);
    for (std::int64_t place = 0; place < count; ++place) {
      const Index index = given(place);
      if (index < 0 || index >= extent)
        refuse("the member '{}' has the index {}, outside the shape {}", name, index, shape_);
    }
  }

  /// Where each of `lines` rows or columns begins, and where the last ends, which is within `count` values.
  template <class Index>
  [[nodiscard]] Tensor<Index> offsets(std::int64_t lines, std::int64_t count) const {
    Tensor<Index> given = indices<Index>("indptr");
    if (given.size() - 1 != lines) refuse("the member 'indptr' has {} offsets, for the shape {}", given.size(), shape_);
    if (given(0) != 0 || given(lines) > count || !std::is_sorted(given.data(), given.data() + given.size()))
      refuse("the offsets in 'indptr' do not rise from 0 to at most the {} values", count);
    return given;
  }

  template <class... Values>
  [[noreturn]] void refuse(const char* pattern, const Values&... values) const {
    fail<FileError>("{}: {}", context(), fill_in(pattern, values...));
  }

 private:
  static bool is_whole(DType dtype) {
    return visit_dtype(dtype, []<class T>(std::type_identity<T>) { return Exact<T>; });
  }

  [[nodiscard]] AnyTensor member(const char* name, std::int64_t rank) const {
    if (!has(name)) refuse("it has no member '{}'", name);
    AnyTensor loaded = file_.load(name);
    if (std::ssize(loaded.shape()) != rank)
      refuse("the member '{}' has shape {}, not {} axes", name, loaded.shape(), rank);
    return loaded;
  }

  io::NpzFile file_;
  std::string format_;
  Shape shape_;
};

}  // namespace tenspan::detail
