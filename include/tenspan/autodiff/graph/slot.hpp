#pragma once

#include <cstdint>
#include <memory>

#include "tenspan/autodiff/graph/write_log.hpp"
#include "tenspan/core/erased_tensor.hpp"
#include "tenspan/sparse/layouts.hpp"

namespace tenspan::detail::autodiff {

/// Whether nothing owns some of its elements or indices, so that they may be gone before the backward pass.
inline bool is_borrowed(const AnyTensor& tensor) {
  const auto lacks_owner = [](const ErasedTensor& part) { return !part.memory && part.layout.size() > 0; };
  if (ErasedTensor::storage_of(tensor).is_dense) return lacks_owner(ErasedTensor::of(tensor));
  const ErasedSparse& sparse = ErasedSparse::of(tensor);
  return lacks_owner(sparse.values) || lacks_owner(sparse.major) || lacks_owner(sparse.minor);
}

/// What a recorded op remembers of an input or an output: always its shape, type and place, and its elements only if
/// they are saved. A tensor has room for twelve axes, and copying that would be most of the cost of recording.
class Slot {
 public:
  /// A scalar that is not saved.
  Slot() = default;

  template <class T, class S>
  Slot(const Tensor<T, Dense<S>>& tensor, bool saves)
      : storage_(&storage_info<Dense<S>>), device_(tensor.device()), dtype_(dtype_of<T>) {
    describe(tensor.layout(), tensor.memory(), tensor.data(), saves);
  }

  Slot(const AnyTensor& tensor, bool saves)
      : storage_(&ErasedTensor::storage_of(tensor)), device_(tensor.device()), dtype_(tensor.dtype()) {
    if (storage_->is_dense) {
      const ErasedTensor dense = ErasedTensor::of(tensor);
      describe(dense.layout, dense.memory, dense.data, saves);
    } else {
      whole_ = std::make_unique<AnyTensor>(tensor);
      is_saved_ = true;
    }
  }

  [[nodiscard]] Shape shape() const { return whole_ != nullptr ? whole_->shape() : listed<Shape>(extents_); }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] const StorageInfo& storage() const { return *storage_; }
  [[nodiscard]] bool is_saved() const { return is_saved_; }

  /// Whether it is a matrix whose columns are contiguous, and whose rows are not.
  [[nodiscard]] bool is_column_major() const { return rank_ == 2 && strides_[0] == 1 && strides_[1] > 1; }

  /// Read-only. It has elements only if they are saved.
  [[nodiscard]] AnyTensor tensor() const {
    if (whole_ != nullptr) return *whole_;
    const Layout layout("backward", listed<Shape>(extents_), listed<Strides>(strides_));
    return ErasedTensor{memory_, data_, layout, dtype_, device_, true}.to_any(*storage_);
  }

  [[nodiscard]] bool was_written_since(std::uint64_t time) const {
    if (!is_saved_) return false;
    const AnyTensor saved = tensor();
    if (storage_->is_dense) return WriteLog::was_written(ErasedTensor::raw_view(saved), time);
    const ErasedSparse& sparse = ErasedSparse::of(saved);
    const auto was_written = [&](const ErasedTensor& part) {
      return WriteLog::was_written({part.data, &part.layout, static_cast<std::int64_t>(size_of(part.dtype))}, time);
    };
    return was_written(sparse.values) || was_written(sparse.major) || was_written(sparse.minor);
  }

  /// Nothing may be asked of it after this.
  void release() {
    memory_ = {};
    whole_.reset();
  }

 private:
  static constexpr std::int64_t usual_rank = 4;

  void describe(const Layout& layout, const Memory& memory, const void* data, bool saves) {
    is_saved_ = saves;
    if (saves) memory_ = memory;
    if (saves) data_ = data;
    if (layout.rank() > usual_rank) {
      whole_ =
          std::make_unique<AnyTensor>(ErasedTensor{memory_, data_, layout, dtype_, device_, true}.to_any(*storage_));
      return;
    }
    rank_ = static_cast<std::uint8_t>(layout.rank());
    for (std::int64_t axis = 0; axis < usual_rank; ++axis) {
      extents_[axis] = axis < rank_ ? layout.shape()[axis] : 0;
      strides_[axis] = axis < rank_ ? layout.strides()[axis] : 0;
    }
  }

  template <class Numbers>
  Numbers listed(const std::int64_t* values) const {
    Numbers numbers;
    for (std::int64_t axis = 0; axis < rank_; ++axis) numbers.push_back(values[axis]);
    return numbers;
  }

  Memory memory_;
  const void* data_ = nullptr;
  /// A sparse tensor, or one of unusually many axes.
  std::unique_ptr<AnyTensor> whole_;
  const StorageInfo* storage_ = &storage_info<Dense<Host>>;
  std::int64_t extents_[usual_rank]{};
  std::int64_t strides_[usual_rank]{};
  int device_ = 0;
  DType dtype_ = DType::float32;
  std::uint8_t rank_ = 0;
  bool is_saved_ = false;
};

}  // namespace tenspan::detail::autodiff
