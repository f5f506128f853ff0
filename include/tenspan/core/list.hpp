#pragma once

#include <cstddef>
#include <initializer_list>

namespace tenspan::detail {

/// A borrowed, read-only array. `std::span` would do, but each of its instantiations shows in a user's compile time.
template <class T>
class List {
 public:
  List() = default;
  List(const T* items, std::size_t count) : items_(items), count_(count) {}
  List(std::initializer_list<T> items) : List(items.begin(), items.size()) {}
  template <std::size_t Count>
  List(const T (&items)[Count]) : List(items, Count) {}
  template <class Container>
    requires requires(const Container& items) { items.data(); }
  List(const Container& items) : List(items.data(), items.size()) {}

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] const T* begin() const { return items_; }
  [[nodiscard]] const T* end() const { return items_ + count_; }
  const T& operator[](std::size_t index) const { return items_[index]; }

 private:
  const T* items_ = nullptr;
  std::size_t count_ = 0;
};

}  // namespace tenspan::detail
