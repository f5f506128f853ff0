#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tenspan/core/any_tensor.hpp"
#include "tenspan/core/error.hpp"

namespace tenspan {

/// A `std::map` of tensors by name, whose `at` throws a library error that lists the names it has.
class NamedTensors : public std::map<std::string, AnyTensor, std::less<>> {
 public:
  using map::map;

  /// The tensor of that name. Throws IndexError if there is none.
  [[nodiscard]] const AnyTensor& at(std::string_view name) const { return find_or_fail(*this, name); }
  AnyTensor& at(std::string_view name) { return find_or_fail(*this, name); }

 private:
  template <class Self>
  static auto find_or_fail(Self& self, std::string_view name) -> decltype((self.begin()->second)) {
    const auto found = self.find(name);
    if (found == self.end())
      detail::fail<IndexError>("at: no tensor is named '{}' among [{}]", name, self.some_names());
    return found->second;
  }

  [[nodiscard, gnu::cold]] std::string some_names() const {
    constexpr std::size_t longest = 400;
    std::string names;
    for (const auto& [name, tensor] : *this) {
      if (names.size() > longest) return names.append(", ...");
      names.append(names.empty() ? "" : ", ").append(name);
    }
    return names;
  }
};

}  // namespace tenspan
